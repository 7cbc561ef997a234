/* `show`: choosing the attribute and the port, and reading its blocks. */
#include "command/browse/show.h"

#include <strings.h>

#include "base/parse.h"
#include "command/physical/devices.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "mad/pma.h"

/* Those that are not shown as their fields. */
static const struct {
	const struct attribute *attribute;
	void (*show)(struct showing *showing);
} tables[] = {
	{ &linear_forwarding_table, show_lft },
	{ &random_forwarding_table, show_rft },
	{ &multicast_forwarding_table, show_mft },
	{ &vl_arbitration_table, show_arbitration },
	{ &sl_to_vl_table, show_sl_to_vl },
	{ &pkey_table, show_pkeys },
	{ &guid_info, show_guids },
};

/* The rows that have a word, in their order for `show all`; NULL past the last. */
static const struct readable *
shown_at(size_t index)
{
	const struct readable *row;

	for (unsigned order = 1; order <= UINT8_MAX + 1; order++)
		for (size_t i = 0; (row = readable_at(i)); i++)
			if (row->word && row->show_order == (uint8_t)order && !index--)
				return row;
	return NULL;
}

static const char *
shown_word(size_t index)
{
	if (shown_at(index))
		return shown_at(index)->word;
	if (shown_at(index - 1))
		return "qos";
	return shown_at(index - 2) ? "all" : NULL;
}

/* `row` is NULL for all. */
static bool
find_row(struct job *job, const char *word, const struct readable **row)
{
	size_t unused;

	for (size_t i = 0; (*row = shown_at(i)); i++)
		if (!strcasecmp(word, (*row)->word) || !strcasecmp(word, (*row)->attribute->name) ||
		    ((*row)->alias && !strcasecmp(word, (*row)->alias)))
			return true;
	return !strcasecmp(word, "all") ||
	       parse_word(word, shown_word, &unused,
			  arena_printf(&job->report.arena,
				       "there is no attribute \"%.40s\"; choose from", word),
			  &job->err);
}

/* Returns NULL if every block came, or is still to come. */
static const char *
explain_missing(struct showing *showing, bool *refused)
{
	struct job *job = showing->job;
	size_t held = 0;

	vec_each (block, &showing->blocks) {
		const struct record *record = record_attempt(*block);

		if (record && record->has_bytes)
			held++;
		if (!record || record->outcome != OUTCOME_REFUSED || record->is_queued)
			continue;
		*refused = true;
		return arena_printf(&job->report.arena, "%s %s (status 0x%04x).",
				    showing->attribute->name, record_failure(record),
				    record_status(record));
	}
	if (!fabric_can_ask(job->fabric) && !held &&
	    (showing->blocks.count || showing->attribute != &multicast_forwarding_table ||
	     switch_field(showing->port->node, SWITCH_INFO_MULTICAST_CAP) < 0))
		return arena_printf(&job->report.arena, "This file does not hold %s.",
				    showing->attribute->name);
	return NULL;
}

/* Returns NULL, or why there is nothing to show. */
static const char *
show_one(struct showing showing, const struct readable *row, bool among_others)
{
	struct job *job = showing.job;
	void (*show)(struct showing *) = show_fields;
	bool refused = false;

	showing.attribute = row->attribute;
	showing.key = among_others ? row->word : "entries";
	showing.heading = among_others ? row->attribute->name : NULL;
	if (row->attribute == &port_counters)
		return show_counters(&showing);
	for (size_t i = 0; i < COUNT(tables); i++)
		if (tables[i].attribute == row->attribute)
			show = tables[i].show;

	const char *why_not = blocks_list(job->fabric, showing.port, showing.attribute, &job->need,
					  &showing.blocks);

	vec_each (block, &showing.blocks)
		record_want(job->fabric, *block, &job->need);

	const char *missing = why_not ? NULL : explain_missing(&showing, &refused);

	/* A table that the node simply lacks is an empty one. */
	if (!(why_not || missing) || (showing.attribute->entries && (refused || !among_others))) {
		showing.why_empty = why_not ? why_not : missing;
		show(&showing);
		why_not = NULL;
	}
	vec_free(&showing.blocks);
	if (missing && (!among_others || (refused && showing.attribute->entries)))
		report_partial(&job->report, "%s", missing);
	return why_not;
}

static void
suggest_diags_command(struct job *job, const struct readable *row, const struct port *port)
{
	struct text line = { 0 };
	struct directed_route route;

	if (row->attribute == &port_counters) {
		text_printf(&line, "perfquery -x %d", MAX(port_lid(port), 0));
	} else if (row->diags_command && route_to(job->fabric, port, &route)) {
		text_printf(&line, "%s ", row->diags_command);
		route_format(&line, &route);
	}
	if (line.length && row->scope == SCOPE_PORT)
		text_printf(&line, " %u", port->number);
	job->diags_command = line.length ? arena_string(&job->report.arena, line.data) : NULL;
	text_free(&line);
}

static bool
has_data(const struct report *report)
{
	vec_each (section, &report->sections)
		if (section_is_for(*section, FOR_JSON))
			return true;
	return false;
}

/* `all` leaves out what does not apply; for one attribute, the reason is the answer. */
static void
show_chosen(struct showing showing, const struct readable *chosen)
{
	struct job *job = showing.job;
	const struct readable *row;

	for (size_t i = 0; (row = shown_at(i)); i++) {
		if (chosen && chosen != row &&
		    !(job_option(job, "related") && row->extends == chosen->attribute))
			continue;

		const char *why_not = show_one(showing, row, chosen != row);

		if (!why_not || chosen != row)
			continue;
		report_line(&job->report, TONE_PLAIN, "%s", why_not);
		report_only_for(&job->report, FOR_PANE);
		report_quiet_note(&job->report, "%s", why_not);
		job->report.partial |= row->attribute == &port_counters;
	}
	/* So that JSON has its "fields" whatever happened. */
	if (!has_data(&job->report)) {
		report_tree(&job->report);
		report_not_for(&job->report, FOR_PANE);
	}
}

static enum run
run_qos(struct job *job)
{
	struct target target;
	enum run result = job_target(job, job_argument(job, 1), job_argument(job, 2), &target);

	if (result != RUN_DONE)
		return result;

	struct port *port = target.port ? target.port : node_main_port(target.node);

	job->need.priority = PRIORITY_URGENT;
	job->reads_once = true;
	job->report.title = arena_printf(&job->report.arena, "qos of %s", port_phrase(port).text);
	suggest_diags_command(job, readable_of(&sl_to_vl_table), port);
	show_qos(job, port);
	return job_conclude(job);
}

static enum run
run_show(struct job *job)
{
	const struct readable *row = NULL;
	struct target target;

	if (!strcasecmp(job_argument(job, 0), "qos"))
		return run_qos(job);
	if (!find_row(job, job_argument(job, 0), &row))
		return RUN_FAILED;

	enum run result = job_target(job, job_argument(job, 1), job_argument(job, 2), &target);

	if (result != RUN_DONE)
		return result;
	if (row && row->scope == SCOPE_SWITCH && !is_switch(target.node)) {
		if (job->need.waiting)
			return RUN_WAITING;
		return job_fail(job, ERROR_INPUT, "%s is not a switch, so it has no %s",
				target.node->brief_name, row->attribute->name);
	}

	struct port *port = target.port ? target.port : node_main_port(target.node);

	job->need.priority = PRIORITY_URGENT;
	job->reads_once =
		!row || (row->attribute != &port_counters && row->attribute != &port_info);
	job->report.title =
		arena_printf(&job->report.arena, "%s of %s", row ? row->word : "all",
			     target.port ? port_phrase(port).text : target.node->brief_name);

	if (row)
		suggest_diags_command(job, row, port);
	/* The Node page. Outside a watch `show` sends no vendor MAD, and `devices` gives these. */
	if (job_is_watched(job) && row && row->attribute == &node_info &&
	    job_option(job, "related"))
		report_device(job, target.node);
	show_chosen((struct showing){ .job = job,
				      .port = port,
				      .port_was_chosen = job_argument(job, 2) && row },
		    row);
	/* The tables of `all` have different columns, so together they make no CSV. */
	if (!row)
		report_only_for_since(&job->report, 0, FOR_PEOPLE | FOR_JSON);
	return job_conclude(job);
}

const struct command show_command = {
	.name = "show",
	.usage = "ATTRIBUTE TARGET [PORT]",
	.summary = "one attribute or table, decoded",
	.details =
		"ATTRIBUTE is nodeinfo, nodedesc, switchinfo, portinfo, portinfoext, mepi, sminfo, "
		"ledinfo, counters, lft, rft, mft, vlarb, sl2vl, pkeys, guids or all; smpquery's "
		"short names work too. qos leads from each SL to its VL and its share of the link. "
		"PORT is 0 on a switch unless given. With a PORT, a forwarding table lists only "
		"what leaves by it.",
	.least_arguments = 2,
	.most_arguments = 3,
	.arguments = { { COMPLETE_WORDS, shown_word }, { COMPLETE_TARGET, NULL } },
	.options =
		(const struct command_option[]){
			{ "related",
			  0,
			  NULL,
			  "add the attributes that extend it, and detailed counters",
			  { 0 } },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.needs_only_targets = true,
	.live = true,
	.of_one_port = true,
	.run = run_show,
};
