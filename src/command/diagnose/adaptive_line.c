#include "command/diagnose/adaptive_line.h"

#include "job/cells.h"

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct adaptive *adaptive = table->context;

	(void)index;
	row_bool_if(row, adaptive->state != ADAPTIVE_UNKNOWN, adaptive->state == ADAPTIVE_ON);
}

void
report_adaptive(struct job *job, struct adaptive adaptive, const char *if_on,
		const char *if_unknown)
{
	static const struct column columns[] = { { "adaptive_routing", NULL, 0 } };
	struct report *report = &job->report;
	struct text line = { 0 };

	adaptive_describe(&line, &adaptive);
	if (adaptive.state == ADAPTIVE_ON && if_on)
		report_line(report, TONE_WARNING, "%s, so %s.", line.data, if_on);
	else if (adaptive.state == ADAPTIVE_UNKNOWN && if_unknown)
		report_line(report, TONE_DIM, "%s; %s.", line.data, if_unknown);

	report_facts(report, (struct table){ .key = "",
					     COLUMNS(columns),
					     .context = arena_copy(&report->arena, &adaptive,
								   sizeof adaptive),
					     .fill = fill });
	text_free(&line);
}
