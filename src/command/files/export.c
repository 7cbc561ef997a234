/* `export`: the fabric in other programs' formats. */
#include <string.h>

#include "job/sweep.h"
#include "live/agents.h"
#include "store/export/dot.h"
#include "store/export/ibnetdiscover.h"
#include "store/export/prometheus.h"

static const struct {
	const char *word;
	bool needs_counters;
	void (*write)(struct fabric *fabric, struct text *out);
} formats[] = {
	{ "ibnetdiscover", false, ibnetdiscover_write },
	{ "dot", false, dot_write },
	{ "prometheus", true, prometheus_write },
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

	sweep_choose(job, NULL, &ports);
	vec_each (port, &ports)
		counters_want(job->fabric, *port, &job->need);
	if (!job->need.waiting)
		sweep_report_unread(job, &ports);
	vec_free(&ports);
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
}

static enum run
fail_format(struct job *job)
{
	struct text words = { 0 };

	for (size_t i = 0; i < COUNT(formats); i++)
		text_printf(&words, " %s", formats[i].word);
	error_set(&job->err, ERROR_INPUT, "there is no format \"%.40s\"; choose from:%s",
		  job_argument(job, 0), words.data);
	text_free(&words);
	return RUN_FAILED;
}

static enum run
run_export(struct job *job)
{
	size_t chosen = 0;

	while (chosen < COUNT(formats) && strcmp(formats[chosen].word, job_argument(job, 0)))
		chosen++;
	if (chosen == COUNT(formats))
		return fail_format(job);

	enum run result = job_await_topology(job);

	if (result == RUN_DONE && formats[chosen].needs_counters)
		result = read_counters(job);
	if (result != RUN_DONE)
		return result;
	formats[chosen].write(job->fabric, report_verbatim(&job->report));
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command export_command = {
	.name = "export",
	.usage = "FORMAT",
	.summary = "the fabric as ibnetdiscover, dot or prometheus text",
	.least_arguments = 1,
	.most_arguments = 1,
	.arguments = { { COMPLETE_WORDS, format_word } },
	.needs = NEEDS_NOTHING,
	.run = run_export,
};
