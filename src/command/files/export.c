/* `export`: the fabric in other programs' formats. */

#include "plan/export.h"
#include "base/parse.h"
#include "command/diagnose/finding_metrics.h"
#include "command/files/export_report.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/age.h"
#include "job/choose.h"
#include "job/gaps.h"
#include "job/generated.h"
#include "job/read/read_nodes.h"
#include "job/read/sweep.h"
#include "live/agents.h"
#include "store/export/dot.h"
#include "store/export/ibnetdiscover.h"
#include "store/export/prometheus.h"
#include "store/export/slurm.h"

static void
write_metrics(struct fabric *fabric, const struct fabric_scope *scope, FILE *out)
{
	prometheus_write(fabric, scope, fabric_now(fabric), out);
}

static const struct export_format {
	const char *word;
	bool needs_counters, is_csv;
	/* A format has one of these two, except the report, which is made of other answers. */
	void (*write)(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
	void (*stream)(struct fabric *fabric, const struct fabric_scope *scope, FILE *out);
} formats[] = {
	{ "ibnetdiscover", .write = ibnetdiscover_write },
	{ "dot", .write = dot_write },
	{ "prometheus", .needs_counters = true, .stream = write_metrics },
	{ "slurm", .write = slurm_write_conf },
	{ "slurm-yaml", .write = slurm_write_yaml },
	{ "plan", .is_csv = true, .write = plan_write },
	{ .word = "report" },
};

static const char *
format_word(size_t index)
{
	return index < COUNT(formats) ? formats[index].word : NULL;
}

struct exporting {
	const struct export_format *format;
	struct node_progress counters;
	struct export_checks checks;
};

static void
free_exporting(void *state)
{
	struct exporting *exporting = state;

	job_free(exporting->checks.problems);
	free(exporting);
}

/* Such a port's counters can still be read, and tell how often it fell. */
static bool
is_down_at_switch(const struct port *port)
{
	return is_switch(port->node) && port_field(port, PORT_INFO_STATE) == PORT_DOWN;
}

static void
want_counters(void *context, struct node *node, struct need *need)
{
	struct job *job = context;
	const struct fabric_scope *scope = session_scope(job->session);

	each_port (port, node)
		if ((port->peer || is_down_at_switch(port)) && scope_has_port(scope, port))
			counters_want(job->fabric, port, need);
}

static void
report_unread(struct job *job)
{
	port_list ports = { 0 };

	choose_ends(job, NULL, &ports);
	sweep_report_unread(job, &ports);
	vec_free(&ports);
}

static void
write_whole(void *context, FILE *out)
{
	struct job *job = context;
	const struct exporting *exporting = job->state;
	const struct export_format *format = exporting->format;
	struct text text = { 0 };

	/* Findings take two readings, and a live fabric is read once. */
	if (format->stream == write_metrics && job->fabric->past)
		finding_metrics_write(job, out);
	if (format->stream) {
		format->stream(job->fabric, session_scope(job->session), out);
		return;
	}
	if (format->write)
		format->write(job->fabric, session_scope(job->session), &text);
	else
		export_report_write(job, &exporting->checks, &text);
	fwrite(text_string(&text), 1, text.length, out);
	text_free(&text);
}

static enum run
run_export(struct job *job)
{
	size_t chosen;

	if (!parse_word(job_argument(job, 0), format_word, &chosen,
			arena_printf(&job->report.arena,
				     "there is no format \"%.40s\"; choose from",
				     job_argument(job, 0)),
			&job->err))
		return RUN_FAILED;

	enum run result = job_await_topology(job);
	const struct export_format *format = &formats[chosen];

	if (result != RUN_DONE)
		return result;

	struct exporting *exporting = job_state(job, sizeof *exporting, free_exporting);

	exporting->format = format;
	exporting->counters.all_at_once = true;
	if (format->needs_counters)
		result = read_nodes(job, &exporting->counters, &job->fabric->nodes, want_counters,
				    job, "counters");
	if (!format->write && !format->stream)
		result = export_report_check(job, &exporting->checks);
	if (result != RUN_DONE)
		return result;
	job_report_gaps(job);
	result = job_add_generated(job, write_whole, "exporting");
	if (result != RUN_DONE)
		return result;
	job->report.text_is_csv = format->is_csv;
	if (format->needs_counters) {
		report_unread(job);
		age_limit_verdict(job);
	}
	return RUN_DONE;
}

const struct command export_command = {
	.name = "export",
	.usage = "FORMAT",
	.summary = "the fabric for other programs, or as a report",
	.details = "FORMAT is ibnetdiscover, dot, prometheus, slurm (topology.conf), slurm-yaml "
		   "(topology.yaml), plan (the cables, for `verify`), or report (Markdown).",
	.least_arguments = 1,
	.most_arguments = 1,
	.if_too_many = " (for a file, redirect the output, or in the explorer press w)",
	.arguments = { { COMPLETE_WORDS, format_word } },
	.needs = NEEDS_NOTHING,
	.follows_scope = true,
	.run = run_export,
};
