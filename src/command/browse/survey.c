/* `survey`: the values of one field across the fabric, rarest first; or of all the settings. */
#include <strings.h>

#include "diagnose/survey_tally.h"
#include "fabric/names.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/read/read_nodes.h"
#include "job/read/read_registers.h"
#include "job/read/sweep.h"

enum { MOST_PLACES_NAMED = 3, VALUES_IN_SUMMARY = 20 };

/* What should be the same throughout a fabric. Some may go by the far end. */
static const struct {
	const char *word;
	bool is_by_far_end;
} settings[] = {
	{ "Firmware", false },	      { "Link", true },
	{ "NeighborMTU", false },     { "OperVLs", false },
	{ "HoqLife", true },	      { "VLStallCount", true },
	{ "PartEnforceInb", true },   { "PartEnforceOutb", true },
	{ "SMLid", false },	      { "GidPrefix", false },
	{ "SubnetTimeout", false },   { "ProtectBits", false },
	{ "MkeyLeasePeriod", false }, { "switchinfo.LifeTime", false },
};

struct survey {
	struct job *job;
	VEC(struct field_tally) tallies;
	node_list nodes;
	struct map chosen;
	struct node_progress progress;
	bool is_of_settings;
	size_t tallied;
	value_list values; /* those of the fields that differ come first */
	size_t differing_values;
	struct report notes; /* from choosing the nodes */
};

static void
free_survey(void *state)
{
	struct survey *survey = state;

	vec_each (tally, &survey->tallies)
		field_tally_free(tally);
	vec_free(&survey->tallies);
	vec_free(&survey->values);
	vec_free(&survey->nodes);
	map_free(&survey->chosen);
	report_free(&survey->notes);
	free(survey);
}

/* Made anew for each use, since the scope is worked out again when the fabric changes. */
static struct survey_source
source_of(struct job *job)
{
	return (struct survey_source){ job->fabric, session_scope(job->session), &job->arena };
}

static void
want_node(void *context, struct node *node, struct need *need)
{
	const struct survey *survey = context;
	struct survey_source source = source_of(survey->job);

	vec_each (tally, &survey->tallies)
		field_tally_want(tally, &source, node, need);
}

/* Keeps the values of one group together, since they are compared with each other. */
static int
compare_by_group(const void *a, const void *b)
{
	const struct value *first = *(struct value *const *)a, *second = *(struct value *const *)b;
	int order = strcmp(first->group, second->group);

	return order ? order : COMPARE(first->rank, second->rank);
}

static void
add_values(struct survey *survey, bool of_differing)
{
	vec_each (tally, &survey->tallies) {
		if (tally->has_odd_values != of_differing)
			continue;
		if (survey->is_of_settings)
			vec_sort(&tally->values, compare_by_group);
		vec_each (value, &tally->values)
			vec_push(&survey->values, *value);
	}
}

/* Returns whether all are counted. */
static bool
count_values(struct survey *survey)
{
	struct time_slice slice = slice_begin();
	struct survey_source source = source_of(survey->job);

	for (; survey->tallied < survey->tallies.count; survey->tallied++)
		if (!field_tally_advance(&survey->tallies.items[survey->tallied], &source,
					 &survey->nodes, slice))
			return false;
	add_values(survey, true);
	survey->differing_values = survey->values.count;
	add_values(survey, false);
	return true;
}

static struct jump
jump_to_place(const struct surveyed *surveyed, bool is_of_nodes, const struct port *port)
{
	struct jump place = is_of_nodes ? jump_to_node(port->node) : jump_to_port(port);

	place.attribute = surveyed->attribute;
	place.field = surveyed->field;
	return place;
}

/* CSV has only the text of the list, where short names tell nodes of the same description apart. */
static void
add_ends(struct row *row, const struct value *value)
{
	bool is_wanted = row_wants_next(row), is_of_nodes = value->tally->is_of_nodes;

	row_list(row);
	for (size_t i = 0; is_wanted && i < value->ports.count; i++) {
		const struct port *port = value->ports.items[i];

		row_list_end(row, port->node->guid, is_of_nodes ? -1 : port->number,
			     port->node->brief_name);
		row_list_full_name(row, port->node->name);
		row_list_label(row, is_of_nodes ? NULL : port->label);
	}
}

static void
fill_value(const struct table *table, size_t index, struct row *row)
{
	const struct survey *survey = table->context;
	const struct value *value = survey->values.items[index];
	const port_list *ports = &value->ports;
	struct text places = { 0 };

	row_string(row, value->tally->name);
	row_string(row, value->raw);
	row_string(row, value->text);
	if (survey->is_of_settings && value->is_odd)
		row_tone(row, TONE_WARNING);
	row_number(row, ports->count);
	row_show(row, "%s", format_count(ports->count).text);
	row_bool(row, value->is_odd);
	row_show(row, "%s", value->is_odd ? "differs" : "");
	add_ends(row, value);
	for (size_t i = 0; i < MIN(ports->count, MOST_PLACES_NAMED); i++) {
		text_separate(&places, ", ");
		if (value->tally->is_of_nodes)
			text_add(&places, ports->items[i]->node->brief_name);
		else
			text_add(&places, port_phrase(ports->items[i]).text);
	}
	if (ports->count > MOST_PLACES_NAMED)
		text_printf(&places, " and %s more",
			    format_count(ports->count - MOST_PLACES_NAMED).text);
	row_string(row, text_string(&places));
	row->jump = jump_to_place(&value->tally->of, value->tally->is_of_nodes, ports->items[0]);
	row->id = hash_bytes(hash_string(value->tally->name), value->text, strlen(value->text));
	text_free(&places);
}

/* A copy, since the page may outlive the survey. */
struct places {
	struct port **ports;
	struct surveyed of;
};

static void
fill_node(const struct table *table, size_t index, struct row *row)
{
	const struct places *places = table->context;
	const struct node *node = places->ports[index]->node;

	row_guid(row, node->guid);
	row_name(row, node);
	row->jump = jump_to_place(&places->of, true, places->ports[index]);
}

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct places *places = table->context;
	const struct port *port = places->ports[index];

	row_end(row, port);
	row_end(row, port->peer);
	row->jump = jump_to_place(&places->of, false, port);
}

/* A value that only one place has leads straight there. */
static bool
open_value(const struct table *table, size_t index, struct report *out, struct error *err)
{
	static const struct column node_columns[] = { { "guid", "GUID", COLUMN_EXTRA },
						      { "name", "Node", COLUMN_SHRINK } };
	static const struct column port_columns[] = { END_COLUMNS("", "Node", 0),
						      END_COLUMNS("peer.", "Far end", 0) };
	const struct survey *survey = table->context;
	const struct value *value = survey->values.items[index];
	const port_list *ports = &value->ports;
	struct table list = { COLUMNS(port_columns), .fill = fill_port };

	(void)err;
	if (ports->count == 1)
		return true;
	if (value->tally->is_of_nodes)
		list = (struct table){ COLUMNS(node_columns), .fill = fill_node };
	list.key = "ends";
	list.row_count = ports->count;

	struct places places = { arena_copy(&out->arena, ports->items,
					    ports->count * sizeof *ports->items),
				 value->tally->of };

	list.context = arena_copy(&out->arena, &places, sizeof places);
	out->title = arena_printf(&out->arena, "Where %s is %s", value->tally->name, value->text);
	report_table(out, list);
	return true;
}

static void
report_unread_firmware(struct job *job, const port_list *ports)
{
	unread_list unread = { 0 };

	vec_each (port, ports)
		unread_add_firmware(&unread, job->fabric, (*port)->node);
	report_unread_registers(job, &unread);
	vec_free(&unread);
}

static const char *
unit_of(const struct field_tally *tally)
{
	return tally->is_of_nodes ? "node" : "port";
}

static void
report_unknown(struct job *job, const struct field_tally *tally)
{
	size_t count = tally->unknown.count;

	if (tally->lacking)
		report_line(&job->report, TONE_DIM, "%s more %s%s no %s.",
			    format_count(tally->lacking).text, unit_of(tally),
			    tally->lacking == 1 ? " has" : "s have", tally->of.attribute->name);
	if (!count)
		return;
	if (!fabric_can_ask(job->fabric))
		report_note(&job->report, "This file does not hold %s for %s more %s%s.",
			    tally->name, format_count(count).text, unit_of(tally), plural(count));
	else if (tally->of.is_firmware)
		report_unread_firmware(job, &tally->unknown);
	else if (tally->of.attribute->class == CLASS_PMA)
		sweep_report_unread(job, &tally->unknown);
}

static void
report_what_is_missing(struct job *job, const struct survey *survey)
{
	struct text absent = { 0 };

	vec_each (tally, &survey->tallies) {
		if (fabric_can_ask(job->fabric) || tally->known || !tally->unknown.count) {
			report_unknown(job, tally);
			continue;
		}
		text_separate(&absent, ", ");
		text_add(&absent, tally->name);
	}
	if (absent.length)
		report_partial(&job->report, "This file does not hold %s.", absent.data);
	text_free(&absent);
}

static void
add_heading(struct report *report, const struct survey *survey)
{
	const struct field_tally *first = survey->tallies.items;
	size_t known = 0, differing = 0;

	vec_each (tally, &survey->tallies) {
		if (tally->known > 0)
			known++;
		if (tally->has_odd_values)
			differing++;
	}
	report->found_fault |= survey->is_of_settings && differing;
	if (!known)
		return;
	if (survey->is_of_settings)
		report_line(report, TONE_HEADING, "Settings that differ: %zu of %zu", differing,
			    known);
	else
		report_line(report, TONE_HEADING, "%s value%s of %s on %s %s%s",
			    format_count(first->values.count).text, plural(first->values.count),
			    first->name, format_count(first->known).text, unit_of(first),
			    plural(first->known));
}

/* The summary of the settings: the values of those that differ, and only the names of the rest. */
static void
add_settings_summary(struct report *report, const struct survey *survey, struct table table)
{
	struct text names = { 0 };

	table.row_count = survey->differing_values;
	report_table(report, table);
	report_only_for(report, FOR_SUMMARY);
	vec_each (tally, &survey->tallies) {
		if (tally->has_odd_values || !tally->known)
			continue;
		text_separate(&names, ", ");
		text_add(&names, tally->name);
	}
	if (names.length) {
		report_line(report, TONE_PLAIN, "These agree: %s. --all lists their values.",
			    names.data);
		report_only_for(report, FOR_SUMMARY);
	}
	text_free(&names);
}

/* clang-format off */
#define VALUE_COLUMNS(field_title, value_flags, count_title, differs_title) \
	{ "field", (field_title), COLUMN_APPENDED }, { "raw", NULL, 0 }, { "text", "Value", (value_flags) }, \
	{ "count", (count_title), COLUMN_RIGHT }, { "differs", (differs_title), COLUMN_APPENDED }, \
	{ "ends", NULL, COLUMN_ENDS }, { NULL, "Where", COLUMN_SHRINK }
/* clang-format on */

static void
add_values_table(struct report *report, struct survey *survey)
{
	static const struct column of_settings[] = { VALUE_COLUMNS("Setting", 0, "Count", "") };
	static const struct column of_nodes[] = { VALUE_COLUMNS(NULL, COLUMN_SHRINK, "Nodes",
								NULL) };
	static const struct column of_ports[] = { VALUE_COLUMNS(NULL, COLUMN_SHRINK, "Ports",
								NULL) };
	const struct field_tally *first = survey->tallies.items;
	struct table table = { .key = "values",
			       COLUMNS(of_settings),
			       .row_count = survey->values.count,
			       .context = survey,
			       .fill = fill_value,
			       .open = open_value };

	if (!survey->values.count && !first->unknown.count)
		table.empty = "Nothing here has it.";
	if (survey->is_of_settings) {
		report_table(report, table);
		report_not_for(report, FOR_SUMMARY);
		add_settings_summary(report, survey, table);
		return;
	}
	table.columns = first->is_of_nodes ? of_nodes : of_ports;
	table.rows_in_summary = VALUES_IN_SUMMARY;
	table.rows_are = "values";
	report_table(report, table);
}

static void
add_answer(struct job *job, struct survey *survey)
{
	struct report *report = &job->report;

	report->title =
		arena_printf(&report->arena, "Survey of %s",
			     survey->is_of_settings ? "settings" : survey->tallies.items->name);
	add_heading(report, survey);
	add_values_table(report, survey);
	report_what_is_missing(job, survey);
	vec_each (note, &survey->notes.notes)
		report_note(report, "%s", *note);
	report->partial |= survey->notes.partial;
}

static bool
add_tally(struct job *job, struct survey *survey, const char *word, bool is_by_far_end)
{
	struct field_tally tally = { .is_of_cables = survey->is_of_settings,
				     .is_by_far_end = is_by_far_end };

	if (!surveyed_find(word, &tally.of, &job->err))
		return false;
	if (tally.of.field && tally.of.field->secret)
		return fail(&job->err, ERROR_INPUT, "%s is a key, and keys are not surveyed",
			    tally.of.field->name);
	tally.name = surveyed_name(&tally.of);
	tally.is_of_nodes = surveyed_is_of_node(&tally.of);
	vec_push(&survey->tallies, tally);
	return true;
}

static bool
choose_fields(struct job *job, struct survey *survey)
{
	const char *word = job_argument(job, 0);

	survey->is_of_settings = !word || !strcasecmp(word, SETTINGS_WORD);
	if (!survey->is_of_settings)
		return add_tally(job, survey, word, false);
	for (size_t i = 0; i < COUNT(settings); i++)
		if (!add_tally(job, survey, settings[i].word, settings[i].is_by_far_end))
			return false;
	return true;
}

/* The switch port behind an adapter that FILTER matches is surveyed with it. */
static void
add_switches_of_adapters(struct survey *survey)
{
	struct map listed = { 0 };
	size_t count = survey->nodes.count;

	vec_each (node, &survey->nodes)
		map_put(&survey->chosen, (uintptr_t)*node, *node);
	vec_each (tally, &survey->tallies)
		tally->chosen = &survey->chosen;
	for (size_t i = 0; i < count; i++) {
		each_port (port, survey->nodes.items[i]) {
			struct node *far = port->peer ? port->peer->node : NULL;

			if (!far || is_switch(port->node) || map_get(&listed, (uintptr_t)far) ||
			    map_get(&survey->chosen, (uintptr_t)far))
				continue;
			map_put(&listed, (uintptr_t)far, far);
			vec_push(&survey->nodes, far);
		}
	}
	map_free(&listed);
}

static enum run
begin(struct job *job, struct survey *survey)
{
	if (!survey->tallies.count && !choose_fields(job, survey))
		return RUN_FAILED;

	enum run result = job_await_topology(job);

	if (result == RUN_DONE)
		result = choose_nodes(job, job_argument(job, 1), &survey->nodes);
	if (result != RUN_DONE)
		return result;
	if (job_argument(job, 1))
		add_switches_of_adapters(survey);
	survey->notes = job->report;
	job->report = (struct report){ 0 };
	survey->job = job;
	return RUN_DONE;
}

static const char *
what_is_read(const struct survey *survey)
{
	return survey->is_of_settings ? "settings" : survey->tallies.items->of.attribute->name;
}

static enum run
run_survey(struct job *job)
{
	struct survey *survey = job_state(job, sizeof *survey, free_survey);
	enum run result = survey->job ? RUN_DONE : begin(job, survey);

	job->reads_once = true;
	if (result == RUN_DONE && fabric_can_ask(job->fabric))
		result = read_nodes(job, &survey->progress, &survey->nodes, want_node, survey,
				    what_is_read(survey));
	if (result != RUN_DONE)
		return result;
	if (survey->tallied < survey->tallies.count && !count_values(survey))
		return RUN_BUSY;
	add_answer(job, survey);
	job_report_gaps(job);
	return job_conclude(job);
}

const struct command survey_command = {
	.name = "survey",
	.usage = "[FIELD [FILTER]]",
	.summary = "where firmware, settings or one field differ",
	.details = "Lists the values of FIELD, rarest first. FIELD is a name that `show` prints, "
		   "such as NeighborMTU or HoqLife, Link for the true width and speed, or "
		   "Firmware. The default, Settings, takes all that should agree, puts what "
		   "differs first, and exits with 1 if any does. Write switchinfo.LifeTime where "
		   "several attributes have the name. Only ports on which the field has a meaning "
		   "are counted. " FILTER_DETAILS,
	.most_arguments = 2,
	.arguments = { { COMPLETE_WORDS, surveyed_word }, { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_NOTHING,
	.follows_scope = true,
	.run = run_survey,
};
