/*
 * A directed route names ports, not nodes: once a cable on it has moved, another node answers, and
 * only NodeInfo would show it. So after silence, or an answer that differs from the last, each
 * cable of the route counts as unconfirmed, and answers that cross such a cable are held until it
 * has been probed again.
 */
#pragma once

#include "fabric/fabric.h"

struct recheck_ops {
	/* The port through which the request would now leave the last node before its subject. */
	struct port *(*last_hop)(struct fabric *fabric, void *subject);
	/* Whether it would now be sent by the same route. */
	bool (*has_same_route)(struct fabric *fabric, void *subject,
			       const struct question *question);
	void (*accept_answer)(struct fabric *fabric, void *subject, const struct question *question,
			      const struct answer *answer);
	void (*ask_again)(struct fabric *fabric, void *subject);
};

/* Marks the cable in `last`, which may be NULL, and those before it. Sends nothing. */
void recheck_route(struct fabric *fabric, struct port *last);

/* Calls accept_answer() or ask_again(), at once or when the route's cables are confirmed. */
void recheck_answer(struct fabric *fabric, const struct recheck_ops *ops, void *subject,
		    const struct question *question, const struct answer *answer);

/* A probe of an unconfirmed cable has ended, so each held answer is looked at again. */
void recheck_held_answers(struct fabric *fabric);
