#include "live/recheck.h"

#include <string.h>

#include "fabric/reach.h"
#include "live/discover.h"
#include "live/state.h"

struct held_answer {
	const struct recheck_ops *ops;
	void *subject;
	struct question question;
	struct answer answer;
	uint8_t data[SMP_DATA_SIZE];
};

void
recheck_route(struct fabric *fabric, struct port *last)
{
	for (struct port *port = last; port; port = upstream_port(fabric, port))
		port->needs_recheck = true;
}

/* The nearest to us, since a probe of any other would have to cross it. */
static struct port *
first_to_recheck(const struct fabric *fabric, struct port *last)
{
	struct port *first = NULL;

	for (struct port *port = last; port; port = upstream_port(fabric, port))
		if (port->needs_recheck)
			first = port;
	return first;
}

static void
hold(struct fabric *fabric, struct held_answer original)
{
	struct held_answer *held = xcalloc(1, sizeof *held);

	*held = original;
	held->answer.size = MIN(original.answer.size, sizeof held->data);
	held->answer.data = memcpy(held->data, original.answer.data, held->answer.size);
	vec_push(&live_state(fabric)->held_answers, held);
}

void
recheck_answer(struct fabric *fabric, const struct recheck_ops *ops, void *subject,
	       const struct question *question, const struct answer *answer)
{
	if (!ops->has_same_route(fabric, subject, question)) {
		ops->ask_again(fabric, subject);
		return;
	}

	struct port *unconfirmed = first_to_recheck(fabric, ops->last_hop(fabric, subject));

	if (answer->data && unconfirmed) {
		hold(fabric, (struct held_answer){ ops, subject, *question, *answer, { 0 } });
		discover_probe(fabric, unconfirmed);
	} else {
		ops->accept_answer(fabric, subject, question, answer);
	}
}

void
recheck_held_answers(struct fabric *fabric)
{
	/* Accepting one of them may end another probe, and so come back here. */
	__typeof__(live_state(fabric)->held_answers) answers = live_state(fabric)->held_answers;

	memset(&live_state(fabric)->held_answers, 0, sizeof live_state(fabric)->held_answers);
	vec_each (held, &answers) {
		recheck_answer(fabric, (*held)->ops, (*held)->subject, &(*held)->question,
			       &(*held)->answer);
		free(*held);
	}
	vec_free(&answers);
}
