#include "job/read/read_registers.h"

#include "fabric/port.h"

enum run
read_registers(struct job *job, struct node_progress *progress, const node_list *nodes,
	       want_fn *want, void *context, const char *what)
{
	progress->all_at_once = true;

	enum run result = read_nodes(job, progress, nodes, want, context, what);

	/* Batch use waits for the whole queue, whose length tells more than the count of nodes. */
	if (result == RUN_WAITING && !job_is_watched(job)) {
		job->progress[0] = '\0';
		job->need.waiting = MAX(job->need.waiting, ask_status(job->fabric)->queued);
	}
	return result;
}

void
report_unread_registers(struct job *job, const unread_list *list)
{
	struct text what = { 0 };

	vec_each (unread, list) {
		text_clear(&what);
		unread_describe(&what, unread);
		report_note(&job->report, "No %s. %s", what.data, unread->trouble.reason);
		job->report.partial |= unread->trouble.is_partial;
	}
	text_free(&what);
}

struct deep_context {
	struct fabric *fabric;
	const struct fabric_scope *scope;
	enum cable_detail detail;
};

static void
want_everything(void *context, struct node *node, struct need *need)
{
	const struct deep_context *deep = context;

	if (!scope_has_node(deep->scope, node))
		return;
	firmware_want(deep->fabric, node, need);
	each_port (port, node)
		if (scope_has_port(deep->scope, port))
			cable_want(deep->fabric, port, deep->detail, need);
	device_want(deep->fabric, node, true, need);
}

enum run
read_deep(struct job *job, struct deep_reading *deep, const struct fabric_scope *scope,
	  enum cable_detail detail)
{
	if (deep->is_done || !job_option(job, "deep"))
		return RUN_DONE;

	struct deep_context context = { job->fabric, scope, detail };
	enum run result = read_registers(job, &deep->progress, &job->fabric->nodes, want_everything,
					 &context, "registers");

	if (result != RUN_DONE)
		return result;
	each_node (node, job->fabric) {
		if (!scope_has_node(scope, node))
			continue;
		each_port (port, node)
			if (port_is_up(port) && scope_has_port(scope, port))
				unread_add_cable(&deep->unread, job->fabric, port, detail);
		unread_add_device(&deep->unread, job->fabric, node, true);
	}
	deep->is_done = true;
	return RUN_DONE;
}

void
findings_skip_unread(struct findings *findings, const unread_list *list)
{
	vec_each (unread, list) {
		struct text what = { 0 };

		unread_describe(&what, unread);
		findings_skip(findings, arena_take(&findings->arena, &what),
			      unread->trouble.is_partial, "%s", unread->trouble.reason);
	}
}
