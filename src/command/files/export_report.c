#include "command/files/export_report.h"

#include <inttypes.h>

#include "command/diagnose/problems.h"
#include "command/watch/incident_rows.h"
#include "fabric/past.h"
#include "fabric/port.h"
#include "print/markdown.h"
#include "shape/census.h"
#include "shape/host_ranges.h"
#include "shape/part.h"

extern const struct command overview_command, problems_command;

/* The answers are those of other commands, so that the page never says anything else than they. */
static struct job *
new_part(struct session *session, const struct command *command)
{
	struct invocation call = { .command = command };

	vec_push(&call.options, (struct given_option){ "all", "" });
	return job_new(session, &call);
}

static void
add_overview(struct text *out, struct session *session)
{
	struct job *overview = new_part(session, &overview_command);

	job_step(overview);
	text_add(out, "## Overview\n\n");
	markdown_add_report(out, &overview->report);
	job_free(overview);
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
	text_add(out, fabric_is_made_up(fabric) ? "the made-up fabric of the demo, as "
						: "the fabric as ");
	text_add(out, fabric_can_ask(fabric) ? "read through " : "saved in ");
	markdown_add_text(out, slash ? slash + 1 : fabric->origin);
	if (!fabric_can_ask(fabric))
		text_printf(out, " at %s",
			    fabric_now(fabric) ? format_date(fabric_now(fabric)).text
					       : "an unknown time");
	text_add(out, ".\n\n");
}

static bool
word_incidents(struct job *job, struct export_checks *checks)
{
	struct report report = { 0 };
	struct text section = { 0 };
	struct incidents incidents;
	bool ok = incident_rows_find(job->session, HISTORY_TO_MOMENT_SHOWN, &report, &incidents,
				     &job->err);

	if (ok && incidents.count) {
		incident_rows_add(
			job->session, &report, &incidents,
			(struct period){ fabric_now(job->fabric) - FALLS_REMEMBERED_US, INT64_MAX },
			NULL, "There were none.");
		text_add(&section, "## Incidents of the last 24 hours\n\n");
		markdown_add_report(&section, &report);
		checks->incidents = arena_take(&job->arena, &section);
	}
	report_free(&report);
	return ok;
}

enum run
export_report_check(struct job *job, struct export_checks *checks)
{
	if (!checks->problems)
		checks->problems = new_part(job->session, &problems_command);

	struct job *problems = checks->problems;
	enum run result = checks->have_ended ? RUN_DONE : job_step(problems);

	if (result == RUN_DONE && !checks->have_ended && !word_incidents(job, checks))
		return RUN_FAILED;
	checks->have_ended = result == RUN_DONE;
	job->need.waiting += problems->need.waiting;
	job->wake_at_us = problems->wake_at_us;
	job->err = problems->err;
	job->report.partial |= problems->report.partial;
	return result;
}

void
export_report_write(const struct job *job, const struct export_checks *checks, struct text *out)
{
	add_heading(out, job->fabric);
	if (job->session->settings.scope) {
		text_add(out, "It covers only ");
		markdown_add_text(out, job->session->settings.scope);
		text_add(out, ", with their cables and what lies between.\n\n");
	}
	add_overview(out, job->session);
	text_add(out, "## Findings\n\n");
	markdown_add_report(out, &checks->problems->report);
	if (checks->incidents)
		text_add(out, checks->incidents);
	add_unchecked(out, job, problems_so_far(checks->problems));
	text_add(out, "## Inventory\n\n");

	struct shape *shape = shape_hold_part(job->fabric, session_scope(job->session));

	add_switches(out, shape);
	add_hosts(out, shape);
	shape_release(shape);
}
