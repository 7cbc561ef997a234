#include "command/files/export_report.h"

#include <inttypes.h>

#include "command/diagnose/problems.h"
#include "fabric/port.h"
#include "print/markdown.h"
#include "shape/census.h"
#include "shape/host_ranges.h"
#include "shape/part.h"

extern const struct command overview_command, problems_command;

void
report_parts_free(struct report_parts *parts)
{
	for (size_t i = 0; i < PART_COUNT; i++)
		job_free(parts->jobs[i]);
}

static enum run
step_part(struct job *job, struct job **part, const struct command *command)
{
	struct settings *settings = &job->session->settings;
	enum format format = settings->format;

	if (!*part) {
		struct invocation call = { .command = command };

		vec_push(&call.options, (struct given_option){ "all", "" });
		/* The hundreds of ports of one note would fill pages, in one cell. */
		vec_push(&call.options, (struct given_option){ "brief-notes", "" });
		*part = job_new(job->session, &call, false);
	}
	settings->format = FORMAT_TEXT;

	enum run result = job_step(*part);

	settings->format = format;
	job->need.waiting += (*part)->need.waiting;
	job->wake_at_us = (*part)->wake_at_us;
	job->err = (*part)->err;
	return result;
}

static void
add_cell(struct text *out, const char *words)
{
	text_add(out, "| ");
	markdown_add_text(out, words ? words : "unknown");
	text_add_char(out, ' ');
}

static void
add_switches(struct text *out, const struct shape *shape)
{
	text_add(out, "### Switches\n\n| Name | Tier | Model | GUID | To hosts | Uplinks "
		      "|\n|---|---|---|---|--:|--:|\n");
	vec_each (each, &shape->switches) {
		const struct shape_switch *item = *each;

		add_cell(out, item->name);
		add_cell(out, tier_word(item->tier, 1));
		add_cell(out, item->box->product ? item->box->product : node_model(item->node));
		text_printf(out, "| 0x%016" PRIx64 " | %u | %u |\n", item->node->guid,
			    item->adapters, item->uplinks);
	}
}

/* One row for the hosts that have as many adapters of one model. */
static void
add_hosts(struct text *out, const struct shape *shape)
{
	bool *listed = xcalloc(shape->hosts.count, sizeof *listed);
	struct text ranges = { 0 };
	name_list names = { 0 };

	text_add(
		out,
		"\n### Hosts\n\n| Names | Hosts | Adapters of each | Model |\n|---|--:|--:|---|\n");
	for (size_t first = 0; first < shape->hosts.count; first++) {
		const port_list *adapters = &shape->hosts.items[first]->adapters;
		const char *model = adapters->count ? node_model(adapters->items[0]->node) : NULL;

		if (listed[first])
			continue;
		for (size_t i = first; i < shape->hosts.count; i++) {
			const port_list *its = &shape->hosts.items[i]->adapters;

			if (its->count != adapters->count ||
			    (its->count && node_model(its->items[0]->node) != model))
				continue;
			listed[i] = true;
			vec_push(&names, shape->hosts.items[i]->name);
		}
		host_ranges_add(&ranges, &names);
		add_cell(out, ranges.data);
		text_printf(out, "| %zu | %zu ", names.count, adapters->count);
		add_cell(out, model);
		text_add(out, "|\n");
		text_clear(&ranges);
		names.count = 0;
	}
	if (shape->unnamed.count)
		text_printf(out, "\nAdapters without a host name: %s.\n",
			    format_count(shape->unnamed.count).text);
	text_free(&ranges);
	vec_free(&names);
	free(listed);
}

static void
add_item(struct text *out, const char *what, const char *why)
{
	text_add(out, "- ");
	markdown_add_text(out, what);
	text_add(out, *why ? ": " : "");
	markdown_add_text(out, why);
	text_add_char(out, '\n');
}

static void
add_unchecked(struct text *out, const struct job *job, const struct findings *findings)
{
	text_add(out, "## Not checked\n\n");
	vec_each (skipped, &findings->not_run)
		add_item(out, skipped->check, skipped->reason);
	vec_each (note, &job->report.notes)
		add_item(out, *note, "");
	text_add(out, "- routing: `ibscope routes` audits the forwarding tables.\n"
		      "- cabling against a plan: `ibscope verify PLAN` compares them.\n\n");
}

static void
add_heading(struct text *out, const struct fabric *fabric)
{
	const char *slash = fabric_can_ask(fabric) ? NULL : strrchr(fabric->origin, '/');

	text_printf(out,
		    "# InfiniBand fabric report, %.10s\n\nWritten by ibscope " PACKAGE_VERSION
		    " at %s, from ",
		    format_date(system_clock()).text, format_date(system_clock()).text);
	text_add(out, fabric->source == SOURCE_DEMO || fabric->saved_from_demo
			      ? "the made-up fabric of the demo, as "
			      : "the fabric as ");
	text_add(out, fabric_can_ask(fabric) ? "read through " : "saved in ");
	markdown_add_text(out, slash ? slash + 1 : fabric->origin);
	if (!fabric_can_ask(fabric))
		text_printf(out, " at %s",
			    fabric_now(fabric) ? format_date(fabric_now(fabric)).text
					       : "an unknown time");
	text_add(out, ".\n\n");
}

enum run
report_parts_gather(struct job *job, struct report_parts *parts)
{
	static const struct command *const commands[PART_COUNT] = { &overview_command,
								    &problems_command };

	if (parts->finished == PART_COUNT) {
		job->report.partial |= parts->jobs[PART_PROBLEMS]->report.partial;
		return RUN_DONE;
	}

	enum run result = step_part(job, &parts->jobs[parts->finished], commands[parts->finished]);

	parts->finished += result == RUN_DONE;
	return result == RUN_DONE ? RUN_BUSY : result;
}

void
report_parts_write(const struct job *job, const struct report_parts *parts, struct text *out)
{
	struct report findings = parts->jobs[PART_PROBLEMS]->report;

	add_heading(out, job->fabric);
	if (job->session->settings.scope) {
		text_add(out, "It covers only ");
		markdown_add_text(out, job->session->settings.scope);
		text_add(out, ", with their cables and what lies between.\n\n");
	}
	text_add(out, "## Overview\n\n");
	markdown_add_report(out, &parts->jobs[PART_OVERVIEW]->report);
	/* The lines after the table say what was not run, which has a section of its own. */
	while (findings.sections.count && (*vec_last(&findings.sections))->tone == TONE_DIM)
		findings.sections.count--;
	text_add(out, "## Findings\n\n");
	markdown_add_report(out, &findings);
	add_unchecked(out, job, problems_so_far(parts->jobs[PART_PROBLEMS]));
	text_add(out, "## Inventory\n\n");

	struct shape *shape = shape_hold_part(job->fabric, session_scope(job->session));

	add_switches(out, shape);
	add_hosts(out, shape);
	shape_release(shape);
}
