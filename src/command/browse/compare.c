/* `compare`: why does this port work, and that one not? */
#include <string.h>

#include "base/parse.h"
#include "diagnose/diff/contrast.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/command.h"
#include "job/targets.h"
#include "mad/bits.h"

enum { COLUMN_A = 3, COLUMN_B = 4 };

struct pair_rows {
	const struct trait_pair *pairs;
	const uint8_t **bytes; /* for the hex view of each pair that is a field */
};

/* The words of --only, each once; NULL past the last. */
static const char *
page_word(size_t index)
{
	const struct trait_group *group;

	for (size_t i = 0; (group = trait_group_at(i)); i++) {
		bool is_new = !i || strcmp(group->page, trait_group_at(i - 1)->page) != 0;

		if (is_new && !index--)
			return group->page;
	}
	return NULL;
}

static const char *
joining_word(size_t index)
{
	return index ? NULL : "with";
}

/* A long list of flags would hide the few that this side has and the other lacks. */
static void
show_own_flags(struct row *row, const struct trait *trait, const struct trait *other)
{
	const struct field *field = trait->field;
	uint64_t flags = bits_get(trait->record->bytes, field->bit, field->bits);
	uint64_t own = flags & ~bits_get(other->record->bytes, field->bit, field->bits);
	struct text names = { 0 };

	for (const struct name *flag = field->names; flag->name; flag++) {
		if (!(own >> flag->value & 1))
			continue;
		text_separate(&names, ", ");
		text_add(&names, flag->name);
	}
	row_show(row, "0x%llx%s%s", (unsigned long long)flags, names.length ? ", with " : "",
		 text_string(&names));
	text_free(&names);
}

static void
add_side(struct row *row, const struct trait_pair *pair, size_t side)
{
	const struct trait *trait = &pair->sides[side];

	row_string(row, trait->value);
	if (!trait->value)
		row_show(row, "not known, or does not apply");
	else if (pair->likeness == LIKENESS_SAME && side)
		row_show(row, "same");
	else if (pair->likeness == LIKENESS_DIFFERENT && trait->field &&
		 trait->field->show == SHOW_FLAGS)
		show_own_flags(row, trait, &pair->sides[!side]);
	if (!trait->value || (pair->likeness == LIKENESS_SAME && side))
		row_tone(row, TONE_DIM);
}

static void
fill_pair(const struct table *table, size_t index, struct row *row)
{
	const struct pair_rows *rows = table->context;
	const struct trait_pair *pair = &rows->pairs[index];
	const struct trait *trait = &pair->sides[0];
	bool differs = pair->likeness == LIKENESS_DIFFERENT;

	row_string(row, differs ? "!" : "");
	row_string(row, pair->group->name);
	row_string(row, trait->name);
	if (pair->group->prefix && trait->name != pair->group->name)
		row_show(row, "%s %s", pair->group->prefix, trait->name);
	add_side(row, pair, 0);
	add_side(row, pair, 1);
	row->id = pair->place;
	row->tone = differs ? TONE_WARNING : TONE_PLAIN;
	row->moves = pair->group->is_evidence;
	if (!trait->field)
		return;
	row->field = trait->field;
	row->bytes = rows->bytes[index];
	row->size = trait->record->attribute->size;
	row->bit = trait->field->bit;
	row->bits = trait->field->bits;
	text_add(&row->help, trait->field->help ? trait->field->help : "");
}

/* A column is narrow, so its title has only what tells its port from the other. */
static const char *
title_of(struct arena *arena, const struct port *port, const struct port *other)
{
	if (port->node == other->node)
		return arena_printf(arena, "port %u", port->number);
	if (port->number == other->number)
		return arena_string(arena, port->node->brief_name);
	return arena_string(arena, port_phrase(port).text);
}

/* The rows of one attribute share a copy of it, which has no keys without -K. */
static struct pair_rows *
rows_of_pairs(struct job *job, const struct trait_pair *pairs, size_t count)
{
	struct arena *arena = &job->report.arena;
	struct pair_rows *rows = arena_alloc(arena, sizeof *rows);
	const struct record *copied = NULL;
	uint8_t *copy = NULL;

	*rows = (struct pair_rows){ pairs, arena_alloc(arena, count * sizeof *rows->bytes) };
	for (size_t i = 0; i < count; i++) {
		const struct trait *trait = &pairs[i].sides[0];

		if (!trait->field)
			continue;
		if (trait->record != copied) {
			copied = trait->record;
			copy = arena_copy(arena, copied->bytes, copied->attribute->size);
			if (!job->session->settings.show_keys)
				attribute_blank_keys(copied->attribute, copy);
		}
		rows->bytes[i] = copy;
	}
	return rows;
}

static struct table
table_of_pairs(struct job *job, struct port *const ports[2], struct trait_pair *pairs, size_t count)
{
	static const struct column columns[] = {
		{ NULL, "", 0 },
		{ "group", NULL, 0 },
		{ "name", "", COLUMN_SHRINK },
		[COLUMN_A] = { "a", NULL, COLUMN_SHRINK },
		[COLUMN_B] = { "b", NULL, COLUMN_SHRINK },
	};
	struct arena *arena = &job->report.arena;
	struct column *titled = memcpy(arena_alloc(arena, sizeof columns), columns, sizeof columns);

	titled[COLUMN_A].title = title_of(arena, ports[0], ports[1]);
	titled[COLUMN_B].title = title_of(arena, ports[1], ports[0]);
	return (struct table){ .columns = titled,
			       .column_count = COUNT(columns),
			       .row_count = count,
			       .context = rows_of_pairs(job, pairs, count),
			       .fill = fill_pair };
}

/* Counts are no difference, but errors on one port alone are often the answer. */
static void
report_errors(struct job *job, struct port *const ports[2], const struct contrast *contrast)
{
	VEC(struct trait_pair) errors = { 0 };

	vec_each (pair, &contrast->pairs)
		if (pair->sides[0].counts_errors && pair->likeness == LIKENESS_INDIVIDUAL)
			vec_push(&errors, *pair);

	size_t count = errors.count;
	struct table table = table_of_pairs(job, ports, report_keep(&job->report, &errors), count);

	table.heading = count ? "Their error counters" : NULL;
	table.is_aside = true;
	report_table(&job->report, table);
	report_only_for(&job->report, FOR_SUMMARY);
}

static void
report_unread(struct job *job, const struct contrast *contrast)
{
	struct text names = { 0 };

	vec_each (group, &contrast->unread) {
		if ((*group)->is_evidence && !job_option(job, "only"))
			continue;
		text_separate(&names, ", ");
		text_add(&names, (*group)->name);
	}
	if (names.length)
		report_partial(&job->report, "not compared in full, since %s: %s",
			       fabric_can_ask(job->fabric) ? "they could not be read"
							   : "this file lacks some or all of them",
			       names.data);
	text_free(&names);
}

static void
report_verdict(struct job *job, const struct contrast *contrast)
{
	struct report *report = &job->report;
	bool has_only_counts = contrast->pairs.count;

	vec_each (pair, &contrast->pairs)
		if (!pair->group->is_evidence)
			has_only_counts = false;
	report->found_fault = contrast->differences > 0;
	if (contrast->differences)
		report_line(report, TONE_WARNING, "%zu difference%s.", contrast->differences,
			    plural(contrast->differences));
	else if (job->need.waiting || has_only_counts)
		return;
	else if (report->partial)
		report_line(report, TONE_PLAIN, "No differences in what could be compared.");
	else
		report_line(report, TONE_GOOD, "No differences, apart from addresses and counts.");
}

static void
report_contrast(struct job *job, struct port *const ports[2], struct contrast *contrast)
{
	struct report *report = &job->report;
	size_t count = contrast->pairs.count, differences = contrast->differences;

	contrast_sort(contrast);
	if (!job->need.waiting)
		report_unread(job, contrast);
	report_verdict(job, contrast);

	struct trait_pair *pairs = arena_alloc(&report->arena, count * sizeof *pairs);

	for (size_t i = 0; i < count; i++)
		pairs[i] = contrast->pairs.items[i];

	struct table table = table_of_pairs(job, ports, pairs, differences);

	table.key = "differences";
	report_table(report, table);
	report_only_for(report, FOR_SUMMARY | FOR_DATA);
	report_table(report, table_of_pairs(job, ports, pairs, count));
	report_only_for(report, FOR_FULL_TEXT | FOR_PANE);
	report_errors(job, ports, contrast);
}

/* Finds the port that `count` arguments from `first` on name. */
static enum run
find_port(struct job *job, size_t first, size_t count, struct port **port)
{
	struct target target;
	enum run result = job_await_target(job, job_argument(job, first));

	if (result == RUN_DONE)
		result = job_target(job, job_argument(job, first),
				    count > 1 ? job_argument(job, first + 1) : NULL, &target);
	if (result != RUN_DONE)
		return result;
	*port = target.port ? target.port : node_main_port(target.node);
	return job_await_cable(job, *port);
}

static enum run
find_ports(struct job *job, struct port *ports[2])
{
	size_t count = job->call.arguments.count;
	size_t with = !strcmp(job_argument(job, 1), "with") ? 1 : 2;
	size_t after = count - with - 1;

	if (strcmp(job_argument(job, with), "with") != 0 || after < 1 || after > 2)
		return job_fail(
			job, ERROR_INPUT,
			"put `with` between the two, as in `compare leaf01 3 with leaf01 4`");

	enum run result = find_port(job, 0, with, &ports[0]);

	return result == RUN_DONE ? find_port(job, with + 1, after, &ports[1]) : result;
}

static bool
is_chosen(const struct job *job, const struct trait_group *group)
{
	if (job_option(job, "only"))
		return !strcasecmp(job_option(job, "only"), group->page);
	if (group->use == GROUP_WITH_REGISTERS)
		return job_option(job, "deep");
	return group->use == GROUP_ALWAYS;
}

static enum run
run_compare(struct job *job)
{
	const struct trait_group *group;
	struct contrast contrast = { 0 };
	struct port *ports[2];
	size_t unused;

	if (job_option(job, "only") && !parse_word(job_option(job, "only"), page_word, &unused,
						   "--only takes one of", &job->err))
		return RUN_FAILED;

	enum run result = find_ports(job, ports);

	if (result != RUN_DONE)
		return result;
	job->need.priority = PRIORITY_URGENT;
	for (size_t i = 0; (group = trait_group_at(i)); i++) {
		if (!is_chosen(job, group))
			continue;
		/* The watch renews counters and PortInfo, and nothing else. */
		if (!group->is_evidence && group->attribute != &port_info)
			job->reads_once = true;
		contrast_add(&contrast, job->fabric, ports, group, &job->need, &job->report.arena);
	}
	report_contrast(job, ports, &contrast);
	contrast_free(&contrast);
	return job_conclude(job);
}

const struct command compare_command = {
	.name = "compare",
	.usage = "TARGET [PORT] with TARGET [PORT]",
	.summary = "how two ports or nodes differ",
	.details = "It compares their attributes, partitions and QoS tables, and those at the far "
		   "ends of their cables. GUIDs, LIDs and counters are no difference. --all lists "
		   "what is the same too. The status is 1 if there is a difference.",
	.least_arguments = 3,
	.most_arguments = 5,
	.arguments = { { COMPLETE_TARGET, NULL },
		       { COMPLETE_WORDS, joining_word },
		       { COMPLETE_TARGET, NULL },
		       { COMPLETE_TARGET, NULL } },
	.options =
		(const struct command_option[]){
			{ "deep",
			  0,
			  NULL,
			  "also read the registers of every cable and device",
			  { 0 } },
			{ "only",
			  0,
			  "PAGE",
			  "compare only this, such as pkeys or lft",
			  { COMPLETE_WORDS, page_word } },
			{ 0 },
		},
	.needs = NEEDS_FABRIC,
	.live = true,
	.of_one_port = true,
	.needs_only_targets = true,
	.run = run_compare,
};
