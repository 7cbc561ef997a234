/* `verify`: the fabric against a cabling plan. */
#include "job/cells.h"
#include "job/command.h"
#include "job/gaps.h"
#include "plan/advice.h"
#include "plan/spelling.h"

struct verifying {
	struct plan plan;
	struct plan_check check;
	bool is_read, is_checked;
	uint64_t revision;
	struct map was_amiss; /* by planned cable: its row stays on top once it is right */
};

/* A row is a cable, or else a contradiction in the plan. */
struct line {
	const struct verdict *verdict;
	const struct contradiction *contradiction;
	const struct absence *absence; /* if the row stands for every cable of that device */
};

typedef VEC(struct line) line_list;

struct listing {
	const struct plan_check *check;
	const struct line *lines;
	bool has_several_files;
};

static const char *const status_words[] = { "ok", "missing", "wrong", "unplanned" };

static void
free_verifying(void *state)
{
	struct verifying *verifying = state;

	plan_check_free(&verifying->check);
	plan_free(&verifying->plan);
	map_free(&verifying->was_amiss);
	free(verifying);
}

static void
row_origin(struct row *row, const struct planned_cable *cable, bool shows_file)
{
	if (!cable) {
		row_none(row);
		row_none(row);
		return;
	}

	const char *slash = strrchr(cable->file, '/');

	row_string(row, cable->file);
	row_number(row, cable->line);
	if (shows_file)
		row_show(row, "%s:%u", slash ? slash + 1 : cable->file, cable->line);
}

static void
add_planned(struct text *out, const struct planned_cable *cable)
{
	text_separate(out, "; ");
	plan_add_end(out, &cable->ends[0]);
	text_add(out, " to ");
	plan_add_end(out, &cable->ends[1]);
}

/* A row that stands for several cables names them all, so that a filter finds each. */
static void
row_planned(struct row *row, const struct line *line)
{
	struct text planned = { 0 };

	if (row_wants_next(row) && line->absence) {
		vec_each (verdict, &line->absence->cables)
			add_planned(&planned, (*verdict)->planned);
	} else if (row_wants_next(row) && line->verdict->planned) {
		add_planned(&planned, line->verdict->planned);
	}
	row_string(row, planned.data);
	text_free(&planned);
}

/* An end of the cable that was found. `side` counts the ends as the plan does. */
static const struct port *
found_end(const struct plan_check *check, const struct verdict *verdict, size_t side)
{
	if (side == verdict->kept)
		return verdict->found;
	return matcher_far_end(&check->matcher, verdict->found);
}

static void
row_found(struct row *row, const struct plan_check *check, const struct verdict *verdict)
{
	struct text found = { 0 };

	if (row_wants_next(row) && verdict->found) {
		advice_add_port(check, &found, found_end(check, verdict, 0));
		text_add(&found, " to ");
		advice_add_port(check, &found, found_end(check, verdict, 1));
	}
	row_string(row, found.data);
	text_free(&found);
}

static enum tone
tone_of(const struct verdict *verdict)
{
	if (verdict->has_remark || !verdict->is_certain)
		return TONE_WARNING;
	if (verdict->is_fault)
		return TONE_ERROR;
	return verdict->status == CABLE_OK ? TONE_GOOD : TONE_DIM;
}

/* Enter leads to the switch's end of the cable, if there is one. NULL if neither end is known. */
static const struct port *
port_to_open(const struct verdict *verdict)
{
	const struct port *port = verdict->found;

	for (size_t side = 0; !port && side < 2; side++)
		port = verdict->ends[side].port;
	if (port && port->peer && !is_switch(port->node))
		return port->peer;
	return port;
}

/* A plan does not say which devices are hosts, but the name of a port may. */
static void
add_unmatched_hosts(struct row *row, const struct verdict *verdict)
{
	for (size_t side = 0; verdict->planned && side < 2; side++) {
		const struct plan_end *end = &verdict->planned->ends[side];
		const struct node *node = verdict->ends[side].node;

		if (!node)
			vec_push(&row->absent_hosts,
				 spells_an_adapter(end->device, end->port) ? end->device : NULL);
		else if (!is_switch(node) && node->host)
			vec_push(&row->absent_hosts, node->host);
	}
}

/* The plan is read anew at each step, so a row is known by what it says, and not by an address. */
static uint64_t
id_of_end(const struct planned_cable *cable, const struct plan_end *end)
{
	uint64_t id = hash_string(cable->file) + cable->line;

	id = hash_bytes(id, end->device, strlen(end->device));
	return hash_bytes(id, end->port, strlen(end->port));
}

static void
fill_cable(const struct listing *listing, const struct line *line, struct row *row)
{
	const struct verdict *verdict = line->verdict;
	const struct port *port = port_to_open(verdict);
	const char *message = line->absence ? line->absence->message : verdict->message;

	row_string(row, status_words[verdict->status]);
	if (!verdict->is_certain)
		row_show(row, "unmatched");
	row_tone(row, tone_of(verdict));
	row_origin(row, verdict->planned, listing->has_several_files);
	row_planned(row, line);
	row_found(row, listing->check, verdict);
	row_string(row, message);
	row_bool(row, verdict->is_fault);
	row_bool(row, verdict->is_certain);
	row_list(row);
	for (size_t side = 0; verdict->found && side < 2; side++) {
		const struct port *end = found_end(listing->check, verdict, side);

		row_list_place(row, end->node, end);
	}
	text_add(&row->help, message);
	row->id = verdict->planned ? id_of_end(verdict->planned, &verdict->planned->ends[0])
				   : port_row_id(verdict->found);
	row->spares_hosts = !verdict->is_fault;
	add_unmatched_hosts(row, verdict);
	if (port)
		row->jump = jump_to_port(port);
}

/* People see contradictions among the cables. */
static void
fill_conflict(const struct listing *listing, const struct contradiction *contradiction,
	      struct row *row)
{
	advise_on_contradiction(&row->help, contradiction);
	row_string(row, "conflict");
	row_tone(row, TONE_ERROR);
	row_origin(row, contradiction->second, listing->has_several_files);
	row_none(row); /* planned */
	row_none(row); /* found */
	row_string(row, row->help.data);
	row_bool(row, true); /* fault */
	row_bool(row, true); /* certain */
	/* One more, since the cable's own row goes by its first end. */
	row->id = id_of_end(contradiction->second, contradiction->end) + 1;
}

static void
fill_line(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	const struct line *line = &listing->lines[index];

	if (line->verdict)
		fill_cable(listing, line, row);
	else
		fill_conflict(listing, line->contradiction, row);
}

/* Takes over the lines. */
static void
add_table(struct job *job, const struct plan_check *check, line_list *lines, enum audience audience)
{
#define CABLE_COLUMNS(line_flags) \
	{ "status", "Status", 0 }, { "file", NULL, 0 }, { "line", "Line", (line_flags) }, \
		{ "planned", NULL, 0 }, { "found", NULL, 0 }, \
		{ "message", "Cable", COLUMN_SHRINK }, { "fault", NULL, 0 }, \
		{ "certain", NULL, 0 }, \
	{ \
		"ends", NULL, COLUMN_ENDS \
	}
	static const struct column one_file[] = { CABLE_COLUMNS(COLUMN_RIGHT) };
	static const struct column several_files[] = { CABLE_COLUMNS(COLUMN_EXTRA) };
	struct report *report = &job->report;
	struct listing *listing = arena_alloc(&report->arena, sizeof *listing);

	*listing = (struct listing){ check, report_keep(report, lines),
				     job->call.arguments.count > 1 };
	report_table(report, (struct table){ .key = "cables",
					     .columns = listing->has_several_files ? several_files
										   : one_file,
					     .column_count = COUNT(one_file),
					     .row_count = lines->count,
					     .context = listing,
					     .fill = fill_line });
	report_only_for(report, audience);
}

/* Whether the cable is, or was, anything but plainly right. */
static bool
needs_attention(struct verifying *verifying, const struct verdict *verdict)
{
	uintptr_t key = (uintptr_t)verdict->planned;

	if (!verdict->planned)
		return true;
	if (verdict->status != CABLE_OK || verdict->has_remark)
		map_put(&verifying->was_amiss, key, verifying);
	return map_get(&verifying->was_amiss, key);
}

/* Both rows of a swap name one move, and making it twice would undo it. */
static bool
repeats_a_swap(const struct plan_check *check, const struct verdict *verdict)
{
	const struct verdict *partner = check_swap_partner(check, verdict);

	return partner && partner < verdict && partner->in_scope && partner->status == CABLE_WRONG;
}

/* What needs attention comes first. A summary has only that, and each move or absent device once.
 */
static void
add_table_for_people(struct job *job, struct verifying *verifying, enum audience audience)
{
	const struct plan_check *check = &verifying->check;
	bool is_summary = audience == FOR_SUMMARY;
	bool joins_absences = audience != FOR_FULL_TEXT && !job_option(job, "all");
	line_list lines = { 0 }, right = { 0 };

	vec_each (contradiction, &check->contradictions)
		vec_push(&lines, (struct line){ .contradiction = contradiction });
	vec_each (verdict, &check->verdicts) {
		struct line line = { verdict, .absence = joins_absences ? verdict->absence : NULL };

		if (!verdict->in_scope ||
		    (line.absence && verdict != line.absence->cables.items[0]))
			continue;
		if (is_summary && repeats_a_swap(check, verdict))
			continue;
		if (needs_attention(verifying, verdict))
			vec_push(&lines, line);
		else if (!is_summary)
			vec_push(&right, line);
	}
	vec_each (line, &right)
		vec_push(&lines, *line);
	vec_free(&right);
	add_table(job, check, &lines, audience);
}

static void
fill_contradiction(const struct table *table, size_t index, struct row *row)
{
	const struct contradiction *contradiction =
		(const struct contradiction *)table->context + index;
	struct text message = { 0 };

	advise_on_contradiction(&message, contradiction);
	row_origin(row, contradiction->second, false);
	row_origin(row, contradiction->first, false);
	row_string(row, message.data);
	text_free(&message);
}

/* Data has the cables in the plan's order, and the contradictions apart. */
static void
add_data(struct job *job, const struct plan_check *check)
{
	static const struct column contradiction_columns[] = {
		{ "file", NULL, 0 },	   { "line", NULL, 0 },	   { "first_file", NULL, 0 },
		{ "first_line", NULL, 0 }, { "message", NULL, 0 },
	};
	line_list lines = { 0 };

	vec_each (verdict, &check->verdicts)
		if (verdict->in_scope)
			vec_push(&lines, (struct line){ .verdict = verdict });
	add_table(job, check, &lines, FOR_DATA);
	report_table(&job->report, (struct table){ .key = "contradictions",
						   COLUMNS(contradiction_columns),
						   .row_count = check->contradictions.count,
						   .context = check->contradictions.items,
						   .fill = fill_contradiction });
}

static void
add_summary(struct report *report, const struct plan_check *check)
{
	size_t counts[CABLE_STATUS_COUNT] = { 0 }, unmatched = 0, planned = 0;
	struct text summary = { 0 };

	report->found_fault = check->contradictions.count;
	vec_each (verdict, &check->verdicts) {
		if (!verdict->in_scope)
			continue;
		if (verdict->planned)
			planned++;
		if (verdict->is_certain)
			counts[verdict->status]++;
		else
			unmatched++;
		report->found_fault |= verdict->is_fault;
	}

	text_printf(&summary, "%s of %s planned cable%s right", format_count(counts[CABLE_OK]).text,
		    format_count(planned).text, plural(planned));
	for (enum cable_status status = CABLE_MISSING; status < CABLE_STATUS_COUNT; status++)
		if (counts[status])
			text_printf(&summary, ", %s %s", format_count(counts[status]).text,
				    status_words[status]);
	if (unmatched)
		text_printf(&summary, ", %s unmatched", format_count(unmatched).text);
	if (check->contradictions.count)
		text_printf(&summary, "; the plan has %s conflict%s",
			    format_count(check->contradictions.count).text,
			    plural(check->contradictions.count));
	if (check->beyond_plan)
		text_printf(&summary, "; %s other cable%s beyond the plan",
			    format_count(check->beyond_plan).text,
			    check->beyond_plan == 1 ? " lies" : "s lie");
	report_line(report, report->found_fault || unmatched ? TONE_HEADING : TONE_GOOD, "%s",
		    summary.data);
	text_free(&summary);
}

static void
add_notes(struct report *report, const struct verifying *verifying)
{
	const struct plan *plan = &verifying->plan;

	vec_each (complaint, &plan->complaints)
		report_partial(report, "%s", *complaint);
	if (plan->lines_left_out > plan->complaints.count)
		report_partial(report, "%s more lines are left out",
			       format_count(plan->lines_left_out - plan->complaints.count).text);
	vec_each (note, &plan->notes)
		report_note(report, "%s", *note);
	if (verifying->check.matcher.assumed_quantum_3)
		report_note(report, "labels such as sw2p1 are taken to count the ports in order, "
				    "which NVIDIA does not confirm for this switch");
}

static bool
read_plan(struct job *job, struct verifying *verifying)
{
	vec_each (path, &job->call.arguments)
		if (job->session->owns_terminal && !strcmp(*path, "-"))
			return fail(&job->err, ERROR_INPUT,
				    "the explorer needs the name of a file");
	plan_free(&verifying->plan);
	verifying->is_read = plan_open(&verifying->plan, job->call.arguments.items,
				       job->call.arguments.count, &job->err);
	return verifying->is_read;
}

static void
note_contradictions(struct report *report, note_list *notes,
		    const contradiction_list *contradictions)
{
	vec_each (contradiction, contradictions) {
		struct text message = { 0 };

		advise_on_contradiction(&message, contradiction);
		vec_push(notes, arena_printf(&report->arena, "%s: %s", contradiction->second->file,
					     message.data));
		text_free(&message);
	}
}

static void
check_fabric(struct job *job, struct verifying *verifying)
{
	const struct fabric_scope *members = session_scope(job->session);
	struct error unused; /* the scope was made from the same words */
	struct filter *filter =
		members ? filter_new(job->fabric, job->session->settings.scope, &unused) : NULL;

	plan_check_free(&verifying->check);
	plan_check(&verifying->check, &verifying->plan, job->fabric,
		   (struct plan_scope){ members, filter });
	if (filter)
		filter_free(filter);
	verifying->is_checked = true;
	verifying->revision = job->fabric->revision;
}

static enum run
run_verify(struct job *job)
{
	struct verifying *verifying = job_state(job, sizeof *verifying, free_verifying);

	if (!verifying->is_read && !read_plan(job, verifying))
		return RUN_FAILED;

	enum run result = job_await_topology(job);

	/* A plan is often checked at a desk, before there is a fabric. */
	if (result == RUN_FAILED)
		note_contradictions(&job->report, &job->report.notes,
				    &verifying->plan.contradictions);
	if (result != RUN_DONE)
		return result;
	if (!verifying->is_checked || verifying->revision != job->fabric->revision)
		check_fabric(job, verifying);
	job->report.title = "Cabling against the plan";
	add_summary(&job->report, &verifying->check);
	add_table_for_people(job, verifying, FOR_SUMMARY);
	add_table_for_people(job, verifying, FOR_PANE);
	add_table_for_people(job, verifying, FOR_FULL_TEXT);
	add_data(job, &verifying->check);
	note_contradictions(&job->report, &job->report.notes_beside_csv,
			    &verifying->check.contradictions);
	add_notes(&job->report, verifying);
	job_report_gaps(job);
	job_report_doubt_of_file(job, job->fabric);
	return job_conclude(job);
}

const struct command verify_command = {
	.name = "verify",
	.usage = "PLAN...",
	.summary = "the cables against a plan, and what to move",
	.details = "PLAN is an NDT or point-to-point sheet saved as CSV, ibdm's .topo, or what "
		   "`export plan` "
		   "wrote. Several files make one plan. Cables of devices that the plan never "
		   "names are no faults.",
	.least_arguments = 1,
	.most_arguments = -1,
	.arguments = { { COMPLETE_FILE, NULL }, { COMPLETE_FILE, NULL }, { COMPLETE_FILE, NULL } },

	.needs = NEEDS_NOTHING,
	.live = true,
	.follows_scope = true,
	.run = run_verify,
};
