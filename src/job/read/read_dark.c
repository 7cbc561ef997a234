#include "job/read/read_dark.h"

#include "fabric/dark.h"
#include "live/agents.h"

struct asking {
	struct fabric *fabric;
	struct dark_reading *reading;
	const struct fabric_scope *scope;
};

static void
want_dark_ports(void *context, struct node *node, struct need *need)
{
	const struct asking *asking = context;
	/* Silence is reported for the switch's linked ports, so only the waiting is passed on. */
	struct need own = { .priority = need->priority };

	each_port (port, node) {
		if (!scope_has_node(asking->scope, node) && !scope_depends_on(asking->scope, port))
			continue;
		if (port_is_dark(port) && !counters_trouble(asking->fabric, port))
			counters_want(asking->fabric, port, &own);
		asking->reading->found_used |= dark_history(port) == HISTORY_USED;
	}
	need->waiting += own.waiting;
}

static enum run
read_within(struct job *job, struct node_progress *progress, struct asking asking)
{
	return read_nodes(job, progress, &job->fabric->nodes, want_dark_ports, &asking,
			  "ports without a link");
}

enum run
read_dark_ports(struct job *job, struct dark_reading *reading, const struct fabric_scope *scope)
{
	if (!fabric_can_ask(job->fabric))
		return RUN_DONE;

	enum run result = read_within(job, &reading->in_scope,
				      (struct asking){ job->fabric, reading, scope });

	if (result != RUN_DONE || !scope || !reading->found_used)
		return result;
	return read_within(job, &reading->elsewhere, (struct asking){ job->fabric, reading, NULL });
}
