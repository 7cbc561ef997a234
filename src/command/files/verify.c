/* `verify`: the fabric against a cabling plan. */
#include "job/cells.h"
#include "job/command.h"
#include "plan/advice.h"

struct verifying {
	struct plan plan;
	struct plan_check check;
	bool is_read, is_checked;
	uint64_t revision;
	struct map was_amiss; /* by planned cable: its row stays on top once it is right */
};

/* A row for people: a contradiction, or a cable, which may stand for all those of a device. */
struct line {
	const struct verdict *verdict;
	const struct contradiction *contradiction;
	const struct absence *absence; /* if it does */
};

typedef VEC(struct line) line_list;

struct listing { /* for scripts */
	const struct plan_check *check;
	const struct line *lines;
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
row_origin(struct row *row, const struct planned_cable *cable)
{
	if (cable) {
		row_string(row, cable->file);
		row_number(row, cable->line);
	} else {
		row_none(row);
		row_none(row);
	}
}

static void
row_text(struct row *row, struct text *text)
{
	row_string(row, text->data);
	text_free(text);
}

static void
fill_cable(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	const struct plan_check *check = listing->check;
	const struct verdict *verdict = listing->lines[index].verdict;
	const struct port *ends[] = { verdict->found,
				      matcher_far_end(&check->matcher, verdict->found) };
	struct text planned = { 0 }, found = { 0 };

	for (size_t side = 0; side < 2; side++) {
		if (verdict->planned) {
			text_separate(&planned, " to ");
			plan_add_end(&planned, &verdict->planned->ends[side]);
		}
		if (verdict->found) {
			text_separate(&found, " to ");
			advice_add_port(check, &found, ends[side ^ verdict->kept]);
		}
	}
	row_string(row, status_words[verdict->status]);
	row_origin(row, verdict->planned);
	row_text(row, &planned);
	row_text(row, &found);
	row_string(row, verdict->message);
	row_bool(row, verdict->is_fault);
	row_bool(row, verdict->is_certain);
	row_list(row);
	for (size_t side = 0; verdict->found && side < 2; side++) {
		const struct port *end = ends[side ^ verdict->kept];

		row_list_place(row, end->node, end);
	}
}

static void
fill_contradiction(const struct table *table, size_t index, struct row *row)
{
	const struct contradiction *contradiction =
		(const struct contradiction *)table->context + index;
	struct text message = { 0 };

	advise_on_contradiction(&message, contradiction);
	row_origin(row, contradiction->second);
	row_origin(row, contradiction->first);
	row_text(row, &message);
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

static void
fill_line(const struct table *table, size_t index, struct row *row)
{
	const struct line *line = (const struct line *)table->context + index;
	const struct verdict *verdict = line->verdict;
	const struct planned_cable *cable =
		verdict ? verdict->planned : line->contradiction->second;

	if (verdict) {
		const struct port *port =
			verdict->ends[0].port ? verdict->ends[0].port : verdict->ends[1].port;

		port = verdict->found ? verdict->found : port;
		port = port && port->peer && !is_switch(port->node) ? port->peer : port;
		row->jump = port ? jump_to_port(port) : row->jump;
		row->id = cable ? (uintptr_t)cable : (uintptr_t)verdict->found;
		text_add(&row->help, line->absence ? line->absence->message : verdict->message);
		row_string(row, verdict->is_certain ? status_words[verdict->status] : "unmatched");
		row_tone(row, tone_of(verdict));
	} else {
		row->id = (uintptr_t)line->contradiction->end + 1;
		advise_on_contradiction(&row->help, line->contradiction);
		row_string(row, "conflict");
		row_tone(row, TONE_ERROR);
	}
	row_origin(row, cable);
	if (cable) {
		const char *slash = strrchr(cable->file, '/');

		row_printf(row, "%s:%u", slash ? slash + 1 : cable->file, cable->line);
	} else {
		row_none(row);
	}
	row_string(row, row->help.data);
}

static void
add_lines(struct job *job, struct verifying *verifying)
{
	static const struct column one_file[] = {
		{ NULL, "Status", 0 }, { NULL, NULL, 0 }, { NULL, "Line", COLUMN_RIGHT }, { NULL, NULL, 0 },
		{ NULL, "Cable", COLUMN_SHRINK },
	}, several_files[] = {
		{ NULL, "Status", 0 }, { NULL, NULL, 0 }, { NULL, NULL, 0 }, { NULL, "Line", COLUMN_EXTRA },
		{ NULL, "Cable", COLUMN_SHRINK },
	};
	const struct plan_check *check = &verifying->check;
	line_list lines = { 0 }, others = { 0 };
	struct map moves = { 0 };

	vec_each (contradiction, &check->contradictions)
		vec_push(&lines, (struct line){ .contradiction = contradiction });
	vec_each (verdict, &check->verdicts) {
		const struct absence *absence = job_option(job, "all") ? NULL : verdict->absence;

		if (!verdict->in_scope || (absence && verdict != absence->cables.items[0]))
			continue;
		/* Both rows of a swap name one move, and making it twice would undo it. */
		if (verdict->status == CABLE_WRONG && !wants_every_row(job)) {
			if (map_get(&moves, hash_string(verdict->message)))
				continue;
			map_put(&moves, hash_string(verdict->message), verifying);
		}
		if (verdict->planned && (verdict->status != CABLE_OK || verdict->has_remark))
			map_put(&verifying->was_amiss, (uintptr_t)verdict->planned, verifying);
		if (!verdict->planned ||
		    map_get(&verifying->was_amiss, (uintptr_t)verdict->planned))
			vec_push(&lines, (struct line){ verdict, .absence = absence });
		else if (wants_every_row(job))
			vec_push(&others, (struct line){ .verdict = verdict });
	}
	vec_each (line, &others)
		vec_push(&lines, *line);
	vec_free(&others);
	map_free(&moves);
	report_table(
		&job->report,
		(struct table){ .columns = job->call.arguments.count > 1 ? several_files : one_file,
				.column_count = COUNT(one_file),
				ROWS_KEPT(&job->report, &lines),
				.fill = fill_line });
}

static void
add_tables(struct job *job, struct plan_check *check)
{
	static const struct column cable_columns[] = {
		{ "status", NULL, 0 }, { "file", NULL, 0 }, { "line", NULL, 0 }, { "planned", NULL, 0 }, { "found", NULL, 0 },
		{ "message", NULL, 0 }, { "fault", NULL, 0 }, { "certain", NULL, 0 }, { "ends", NULL, 0 },
	}, contradiction_columns[] = {
		{ "file", NULL, 0 }, { "line", NULL, 0 }, { "first_file", NULL, 0 }, { "first_line", NULL, 0 }, { "message", NULL, 0 },
	};

	struct listing *listing = arena_alloc(&job->report.arena, sizeof *listing);
	line_list lines = { 0 };

	vec_each (verdict, &check->verdicts)
		if (verdict->in_scope)
			vec_push(&lines, (struct line){ .verdict = verdict });
	*listing = (struct listing){ check, report_keep(&job->report, &lines) };
	report_table(&job->report, (struct table){ .key = "cables",
						   COLUMNS(cable_columns),
						   .row_count = lines.count,
						   .context = listing,
						   .fill = fill_cable });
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
		planned += verdict->planned != NULL;
		counts[verdict->status] += verdict->is_certain;
		unmatched += !verdict->is_certain;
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

/* A plan is often checked at a desk, before there is a fabric. */
static void
note_contradictions(struct report *report, const contradiction_list *contradictions)
{
	vec_each (contradiction, contradictions) {
		struct text message = { 0 };

		advise_on_contradiction(&message, contradiction);
		report_note(report, "%s: %s", contradiction->second->file, message.data);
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

	if (result == RUN_FAILED)
		note_contradictions(&job->report, &verifying->plan.contradictions);
	if (result != RUN_DONE)
		return result;
	if (!verifying->is_checked || verifying->revision != job->fabric->revision)
		check_fabric(job, verifying);
	job->report.title = "Cabling against the plan";
	add_summary(&job->report, &verifying->check);
	if (is_for_people(job))
		add_lines(job, verifying);
	else
		add_tables(job, &verifying->check);
	if (job_format(job) == FORMAT_CSV)
		note_contradictions(&job->report, &verifying->check.contradictions);
	add_notes(&job->report, verifying);
	job_report_gaps(job);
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
	.options = all_option,
	.needs = NEEDS_NOTHING,
	.live = true,
	.run = run_verify,
};
