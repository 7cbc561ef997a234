/* `survey`: the values of one field across the fabric, rarest first. */
#include "command/browse/survey_field.h"
#include "fabric/names.h"
#include "fabric/physical/device.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/read_nodes.h"
#include "job/read_registers.h"
#include "job/sweep.h"

enum { MOST_PLACES_NAMED = 3, MOST_VALUES_PRINTED = 20 };

struct value {
	const char *raw, *text; /* raw is NULL for what is worked out from several fields */
	port_list ports;
	size_t order; /* of its first port */
};

struct survey {
	struct job *job;
	struct surveyed of;
	node_list nodes;
	struct node_progress progress;
	bool is_of_nodes, is_tallied;
	VEC(struct value *) values;
	size_t known, lacking;
	port_list unknown;
	struct report notes; /* from choosing the nodes */
};

static void
free_survey(void *state)
{
	struct survey *survey = state;

	vec_each (value, &survey->values)
		vec_free(&(*value)->ports);
	vec_free(&survey->values);
	vec_free(&survey->nodes);
	vec_free(&survey->unknown);
	report_free(&survey->notes);
	free(survey);
}

static void
list_places(const struct survey *survey, struct node *node, port_list *ports)
{
	ports->count = 0;
	surveyed_places(&survey->of, node, ports);
	if (!survey->is_of_nodes)
		vec_keep(port, ports, port_in_scope(survey->job->session, *port));
}

static void
want_node(void *context, struct node *node, struct need *need)
{
	const struct survey *survey = context;
	port_list ports = { 0 };

	list_places(survey, node, &ports);
	vec_each (port, &ports)
		surveyed_want(&survey->of, survey->job->fabric, *port, need);
	vec_free(&ports);
}

/* Versions compare only within one PSID, so that is a part of the value. */
static void
add_firmware(const struct node *node, struct text *key)
{
	if (!device_firmware(node).is_known)
		return;
	text_printf(key, "%s on %s", format_firmware(device_firmware(node)).text,
		    device_psid(node).text[0] ? device_psid(node).text : "an unknown PSID");
}

/* Adds what tells values apart. Returns false if it is unknown. */
static bool
add_key(const struct survey *survey, const struct port *port, struct text *key)
{
	const struct field *field = survey->of.field;
	const struct record *record = field ? surveyed_record(&survey->of, port) : NULL;

	if (survey->of.is_firmware)
		add_firmware(port->node, key);
	else if (record)
		field_format_raw(key, record->bytes, field->bit, field->bits);
	else if (!field && port_rate(port).lanes)
		text_add(key, format_rate(port_rate(port)).text);
	return key->length;
}

static struct value *
add_value(struct survey *survey, const struct port *port, const char *key)
{
	struct arena *arena = &survey->job->arena;
	struct value *value = arena_alloc(arena, sizeof *value);
	const struct field *field = survey->of.field;
	struct text text = { 0 };

	if (field) {
		field_format(&text, field, surveyed_record(&survey->of, port)->bytes, field->bit);
		value->raw = arena_string(arena, key);
	} else {
		text_add(&text, key);
	}
	value->text = arena_take(arena, &text);
	value->order = survey->values.count;
	vec_push(&survey->values, value);
	return value;
}

static int
compare_values(const void *a, const void *b)
{
	const struct value *first = *(struct value *const *)a, *second = *(struct value *const *)b;

	return first->ports.count != second->ports.count
		       ? COMPARE(first->ports.count, second->ports.count)
		       : COMPARE(first->order, second->order);
}

/* All has been asked for by now, so asking again sends nothing, and says who lacks it. */
static bool
is_lacking(const struct survey *survey, struct port *port)
{
	if (survey->of.is_firmware)
		return false;

	struct need settled = { 0 };
	const struct record *record = surveyed_attempt(&survey->of, port);

	return (record && record->outcome == OUTCOME_REFUSED) ||
	       !surveyed_want(&survey->of, survey->job->fabric, port, &settled);
}

static void
tally(struct survey *survey)
{
	struct map by_key = { 0 };
	struct text key = { 0 };
	port_list ports = { 0 };

	vec_each (node, &survey->nodes) {
		list_places(survey, *node, &ports);
		vec_each (port, &ports) {
			text_clear(&key);
			if (add_key(survey, *port, &key)) {
				struct value *value = map_get(&by_key, hash_string(key.data));

				if (!value)
					map_put(&by_key, hash_string(key.data),
						value = add_value(survey, *port, key.data));
				vec_push(&value->ports, *port);
				survey->known++;
			} else if (is_lacking(survey, *port)) {
				survey->lacking++;
			} else {
				vec_push(&survey->unknown, *port);
			}
		}
	}
	vec_sort(&survey->values, compare_values);
	survey->is_tallied = true;
	map_free(&by_key);
	text_free(&key);
	vec_free(&ports);
}

static struct jump
jump_to_place(bool is_of_nodes, const struct port *port)
{
	return is_of_nodes ? jump_to_node(port->node) : jump_to_port(port);
}

static void
fill_value(const struct table *table, size_t index, struct row *row)
{
	const struct survey *survey = table->context;
	const struct value *value = survey->values.items[index];
	const port_list *ports = &value->ports;
	struct text places = { 0 };

	row_string(row, value->raw);
	row_string(row, value->text);
	row_number(row, ports->count);
	row_show(row, "%s", format_count(ports->count).text);
	row_list(row);
	for (size_t i = 0; !is_for_people(survey->job) && i < ports->count; i++)
		row_list_place(row, ports->items[i]->node,
			       survey->is_of_nodes ? NULL : ports->items[i]);
	for (size_t i = 0; i < MIN(ports->count, MOST_PLACES_NAMED); i++) {
		text_separate(&places, ", ");
		text_add(&places, survey->is_of_nodes ? ports->items[i]->node->brief_name
						      : port_phrase(ports->items[i]).text);
	}
	if (ports->count > MOST_PLACES_NAMED)
		text_printf(&places, " and %s more",
			    format_count(ports->count - MOST_PLACES_NAMED).text);
	row_string(row, text_string(&places));
	row->jump = jump_to_place(survey->is_of_nodes, ports->items[0]);
	row->id = hash_string(value->raw ? value->raw : value->text);
	text_free(&places);
}

static void
fill_node(const struct table *table, size_t index, struct row *row)
{
	const struct node *node = ((struct port **)table->context)[index]->node;

	row_guid(row, node->guid);
	row_name(row, node);
	row->jump = jump_to_node(node);
}

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct port *port = ((struct port **)table->context)[index];

	row_end(row, port);
	row_end(row, port->peer);
	row->jump = jump_to_port(port);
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
	if (survey->is_of_nodes)
		list = (struct table){ COLUMNS(node_columns), .fill = fill_node };
	list.key = "ends";
	list.row_count = ports->count;
	list.context = arena_copy(&out->arena, ports->items, ports->count * sizeof *ports->items);
	out->title = arena_printf(&out->arena, "Where %s is %s", job_argument(survey->job, 0),
				  value->text);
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

static void
report_unknown(struct job *job, const struct survey *survey, const char *name, const char *unit)
{
	size_t count = survey->unknown.count;

	if (survey->lacking)
		report_line(&job->report, TONE_DIM, "%s more %s%s no %s.",
			    format_count(survey->lacking).text, unit,
			    survey->lacking == 1 ? " has" : "s have", survey->of.attribute->name);
	if (!count)
		return;
	if (!fabric_can_ask(job->fabric) && !survey->known)
		report_partial(&job->report, "This file does not hold %s.", name);
	else if (!fabric_can_ask(job->fabric))
		report_note(&job->report, "This file does not hold %s for %s more %s%s.", name,
			    format_count(count).text, unit, plural(count));
	else if (survey->of.is_firmware)
		report_unread_firmware(job, &survey->unknown);
	else if (survey->of.attribute->class == CLASS_PMA)
		sweep_report_unread(job, &survey->unknown);
}

static void
add_answer(struct job *job, struct survey *survey)
{
	struct column columns[] = {
		{ "raw", NULL, 0 },
		{ "text", "Value", COLUMN_SHRINK },
		{ "count", survey->is_of_nodes ? "Nodes" : "Ports", COLUMN_RIGHT },
		{ "ends", NULL, 0 },
		{ NULL, "Where", COLUMN_SHRINK },
	};
	struct report *report = &job->report;
	const char *derived = survey->of.is_firmware ? "the firmware" : "the link rate";
	const char *name = survey->of.field ? survey->of.field->name : derived;
	const char *unit = survey->is_of_nodes ? "node" : "port";
	size_t count = survey->values.count;
	size_t shown = wants_every_row(job) ? count : MIN(count, MOST_VALUES_PRINTED);

	report->title = arena_printf(&report->arena, "Survey of %s", name);
	if (count)
		report_line(report, TONE_HEADING, "%s value%s of %s on %s %s%s",
			    format_count(count).text, plural(count), name,
			    format_count(survey->known).text, unit, plural(survey->known));
	report_table(report,
		     (struct table){ .key = "values",
				     .empty = survey->unknown.count ? NULL : "Nothing here has it.",
				     .columns = arena_copy(&report->arena, columns, sizeof columns),
				     .column_count = COUNT(columns),
				     .row_count = shown,
				     .context = survey,
				     .fill = fill_value,
				     .open = open_value });
	if (shown < count)
		report_line(report, TONE_PLAIN, "And %s more values; --all lists them.",
			    format_count(count - shown).text);
	report_unknown(job, survey, name, unit);
	vec_each (note, &survey->notes.notes)
		report_note(report, "%s", *note);
	report->partial |= survey->notes.partial;
}

static enum run
begin(struct job *job, struct survey *survey)
{
	if (!surveyed_find(job_argument(job, 0), &survey->of, &job->err))
		return RUN_FAILED;
	if (survey->of.field && survey->of.field->secret)
		return job_fail(job, ERROR_INPUT, "%s is a key, and keys are not surveyed",
				survey->of.field->name);

	enum run result = job_await_topology(job);

	if (result == RUN_DONE)
		result = choose_nodes(job, job_argument(job, 1), &survey->nodes);
	if (result != RUN_DONE)
		return result;
	survey->notes = job->report;
	job->report = (struct report){ 0 };
	survey->is_of_nodes = surveyed_is_of_node(&survey->of);
	survey->job = job;
	return RUN_DONE;
}

static enum run
run_survey(struct job *job)
{
	struct survey *survey = job_state(job, sizeof *survey, free_survey);
	enum run result = survey->job ? RUN_DONE : begin(job, survey);

	job->reads_once = true;
	if (result == RUN_DONE && fabric_can_ask(job->fabric))
		result = read_nodes(job, &survey->progress, &survey->nodes, want_node, survey,
				    survey->of.attribute->name);
	if (result != RUN_DONE)
		return result;
	if (!survey->is_tallied)
		tally(survey);
	add_answer(job, survey);
	job_report_gaps(job);
	return job_conclude(job);
}

const struct command survey_command = {
	.name = "survey",
	.usage = "FIELD [FILTER]",
	.summary = "the values of a field or Firmware, rarest first",
	.details = "FIELD is a name that `show` prints, such as NeighborMTU or HoqLife, Link for "
		   "the true width and speed, or Firmware. Write switchinfo.LifeTime where several "
		   "attributes "
		   "have the name. Only ports on which the field has a meaning are "
		   "counted. " FILTER_DETAILS,
	.least_arguments = 1,
	.most_arguments = 2,
	.arguments = { { COMPLETE_WORDS, surveyed_word }, { COMPLETE_TARGET, NULL } },
	.options = all_option,
	.needs = NEEDS_NOTHING,
	.run = run_survey,
};
