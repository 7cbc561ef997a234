#include "live/recheck.h"

#include <string.h>

#include "fabric/reach.h"
#include "live/discover.h"

struct held_answer {
	const struct errand_ops *ops;
	void *subject;
	struct question question;
	struct answer answer;
	uint8_t data[SMP_DATA_SIZE];
};

void
doubt_way(struct fabric *fabric, struct port *last)
{
	for (struct port *port = last; port; port = upstream_port(fabric, port))
		port->doubted = true;
}

/* The nearest to us, since a probe of any other would have to cross it. */
static struct port *
first_doubted(const struct fabric *fabric, struct port *last)
{
	struct port *first = NULL;

	for (struct port *port = last; port; port = upstream_port(fabric, port))
		first = port->doubted ? port : first;
	return first;
}

static void
hold(struct fabric *fabric, struct held_answer original)
{
	struct held_answer *held = xcalloc(1, sizeof *held);

	*held = original;
	held->answer.size = MIN(original.answer.size, sizeof held->data);
	held->answer.data = memcpy(held->data, original.answer.data, held->answer.size);
	vec_push(&fabric->held_answers, held);
}

void
doubt_weigh(struct fabric *fabric, const struct errand_ops *ops, void *subject,
	    const struct question *question, const struct answer *answer)
{
	if (!ops->is_current(fabric, subject, question)) {
		ops->ask_again(fabric, subject);
		return;
	}

	struct port *doubted =
		answer->data ? first_doubted(fabric, ops->way(fabric, subject)) : NULL;

	if (doubted) {
		hold(fabric, (struct held_answer){ ops, subject, *question, *answer, { 0 } });
		discover_probe(fabric, doubted);
	} else {
		ops->believe(fabric, subject, question, answer);
	}
}

void
doubt_review(struct fabric *fabric)
{
	/* Believing one of them may end another probe, and so come back here. */
	__typeof__(fabric->held_answers) answers = fabric->held_answers;

	memset(&fabric->held_answers, 0, sizeof fabric->held_answers);
	vec_each (held, &answers) {
		doubt_weigh(fabric, (*held)->ops, (*held)->subject, &(*held)->question,
			    &(*held)->answer);
		free(*held);
	}
	vec_free(&answers);
}
