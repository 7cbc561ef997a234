/*
 * A directed route names ports, not nodes: once a cable on it has moved, another node answers, and
 * only NodeInfo would show it. So silence, or an answer that differs from the last, casts doubt on
 * each cable of the route, and answers that cross a doubted cable are held until it has been
 * probed.
 */
#pragma once

#include "fabric/fabric.h"

struct errand_ops {
	/* The port through which the request would now leave the last node before its subject. */
	struct port *(*way)(struct fabric *fabric, void *subject);
	/* Whether it would now be sent by the same route. */
	bool (*is_current)(struct fabric *fabric, void *subject, const struct question *question);
	void (*believe)(struct fabric *fabric, void *subject, const struct question *question,
			const struct answer *answer);
	void (*ask_again)(struct fabric *fabric, void *subject);
};

/* Doubts the cable in `last`, which may be NULL, and those before it. Sends nothing. */
void doubt_way(struct fabric *fabric, struct port *last);

/* Calls either believe() or ask_again(), at once or when the doubts on the way are settled. */
void doubt_weigh(struct fabric *fabric, const struct errand_ops *ops, void *subject,
		 const struct question *question, const struct answer *answer);

/* A probe of a doubted cable has ended, so what was held is weighed again. */
void doubt_review(struct fabric *fabric);
