/* `export`: the fabric in other programs' formats. */

#include "plan/export.h"
#include "base/parse.h"
#include "command/files/export_report.h"
#include "job/sweep.h"
#include "live/agents.h"
#include "store/export/dot.h"
#include "store/export/ibnetdiscover.h"
#include "store/export/prometheus.h"
#include "store/export/slurm.h"

static const struct {
	const char *word;
	bool needs_counters;
	/* NULL for the report. */
	void (*write)(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
} formats[] = {
	{ "ibnetdiscover", .write = ibnetdiscover_write },
	{ "dot", .write = dot_write },
	{ "prometheus", .needs_counters = true, .write = prometheus_write },
	{ "slurm", .write = slurm_write_conf },
	{ "slurm-yaml", .write = slurm_write_yaml },
	{ "plan", .write = plan_write },
	{ .word = "report" },
};

static const char *
format_word(size_t index)
{
	return index < COUNT(formats) ? formats[index].word : NULL;
}

static enum run
read_counters(struct job *job)
{
	port_list ports = { 0 };

	choose_ends(job, NULL, &ports);
	vec_each (port, &ports)
		counters_want(job->fabric, *port, &job->need);
	if (!job->need.waiting)
		sweep_report_unread(job, &ports);
	vec_free(&ports);
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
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

	if (result == RUN_DONE && formats[chosen].needs_counters)
		result = read_counters(job);
	if (result != RUN_DONE)
		return result;
	if (!formats[chosen].write)
		return export_report(job);
	formats[chosen].write(job->fabric, session_scope(job->session),
			      report_verbatim(&job->report));
	job_report_gaps(job);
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
	.arguments = { { COMPLETE_WORDS, format_word } },
	.needs = NEEDS_NOTHING,
	.run = run_export,
};
