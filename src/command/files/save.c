/* `save`: reading everything, and writing it as a snapshot. */
#include <string.h>

#include "base/file.h"
#include "base/replacement.h"
#include "command/diagnose/routes.h"
#include "diagnose/routing/adaptive.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/gaps.h"
#include "job/may_write.h"
#include "job/read/read_registers.h"
#include "live/agents.h"
#include "live/blocks.h"
#include "store/limits.h"
#include "store/recording/database.h"
#include "store/snapshot.h"

/* The other half of a file's records is left for everything else. */
enum { MOST_SL2VL_TABLES = MOST_FILE_RECORDS / 2 };

struct saved_counts {
	size_t nodes, links, bytes;
};

struct saving {
	struct node_progress counters, tables;
	struct routes *routes; /* or NULL */
	struct deep_reading deep;
	bool is_writing;
	struct saved_counts saved;
};

static void
free_saving(void *state)
{
	struct saving *saving = state;

	vec_free(&saving->deep.unread);
	routes_free(saving->routes);
	free(saving);
}

/* Only a switch has a port 0. */
static unsigned
first_port_number(const struct node *node)
{
	return is_switch(node) ? 0 : 1;
}

static void
want_counters(void *context, struct node *node, struct need *need)
{
	struct job *job = context;

	for (unsigned number = first_port_number(node); number <= node->port_count; number++) {
		/* Whether port 0 has counters is told by SwitchInfo. */
		if (number || record_want(job->fabric, node_query(node, &switch_info), need))
			counters_want(job->fabric, &node->ports[number], need);
	}
}

static void
want_tables(void *context, struct node *node, struct need *need)
{
	struct job *job = context;
	enum saved most = job_option(job, "quick") ? SAVED_ALWAYS : SAVED_UNLESS_QUICK;

	for (unsigned number = first_port_number(node); number <= node->port_count; number++) {
		struct port *port = &node->ports[number];

		for (size_t i = 0; readable_at(i); i++) {
			const struct readable *row = readable_at(i);

			if (row->saved <= most &&
			    (row->scope == SCOPE_PORT || port == end_port(port)))
				blocks_want(job->fabric, port, row->attribute, need);
		}
	}
}

/* A switch has an SL2VL table for each pair of ports, which outnumber all the rest. */
static bool
would_fit(struct job *job)
{
	size_t tables = 0;

	each_node (node, job->fabric)
		if (is_switch(node))
			tables += (node->port_count + 1U) * (node->port_count + 1U);
	if (job_option(job, "quick") || tables <= MOST_SL2VL_TABLES)
		return true;
	return fail(&job->err, ERROR_INPUT,
		    "this fabric's %s SL2VL tables are too many for a snapshot: use --quick",
		    format_count(tables).text);
}

static enum run
read_adaptive(struct job *job)
{
	node_list switches = { 0 };

	fabric_list(job->fabric, true, &switches);
	adaptive_want(job->fabric, &switches, &job->need);
	vec_free(&switches);
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
}

/* It goes over tables that have been read, so their failures are not counted a second time. */
static enum run
learn_sls(struct job *job, struct saving *saving)
{
	size_t failed = job->need.failed;
	const struct record *first_failure = job->need.first_failure;
	enum run result = routes_learn_sls(job, &saving->routes);

	job->need.failed = failed;
	job->need.first_failure = first_failure;
	return result;
}

static enum run
read_attributes(struct job *job, struct saving *saving)
{
	if (!fabric_can_ask(job->fabric))
		return RUN_DONE;
	if (!would_fit(job))
		return RUN_FAILED;

	/* The counters go first, so that they are of nearly one moment. */
	enum run result = read_nodes(job, &saving->counters, &job->fabric->nodes, want_counters,
				     job, "counters");

	if (result == RUN_DONE)
		result = read_nodes(job, &saving->tables, &job->fabric->nodes, want_tables, job,
				    "tables");
	if (result == RUN_DONE)
		result = read_adaptive(job);
	if (result == RUN_DONE && !job_option(job, "quick"))
		result = learn_sls(job, saving);
	return result;
}

static bool
starts_as_snapshot(struct text *start)
{
	return is_snapshot((const uint8_t *)start->data, start->length);
}

static const struct file_kind snapshot_kind = { "snapshot", starts_as_snapshot, false };

/* This is checked before minutes are spent on reading. */
static bool
can_write(struct job *job, const char *path)
{
	if (is_standard_output(path))
		return job_may_print_binary(job, path, &snapshot_kind);
	return replacement_try(path, &job->err) && session_open(job->session, &job->err) &&
	       job_may_write(job, path, &snapshot_kind);
}

static enum run
read_everything(struct job *job, struct saving *saving)
{
	enum run result = job_await_topology(job);

	if (result == RUN_DONE)
		result = read_attributes(job, saving);
	if (result == RUN_DONE)
		result = read_deep(job, &saving->deep, NULL, CABLE_WHOLE);
	return result;
}

/* Both the adapter and the file may have changed while the fabric was read. */
static bool
can_still_write(struct job *job, const char *path)
{
	const struct error *broken = ask_status(job->fabric)->broken;

	/* What a port that has gone could not read must not take the place of a good snapshot. */
	if (broken) {
		job->err = *broken;
		return false;
	}
	return is_standard_output(path) || job_may_write(job, path, &snapshot_kind);
}

static bool
write_file(const char *path, const struct text *bytes, struct error *err)
{
	struct replacement file;

	if (!replacement_open(&file, path, err))
		return false;
	fwrite(bytes->data, 1, bytes->length, file.stream);
	return replacement_commit(&file, err);
}

/* Writes the file, and to `out` its struct saved_counts. */
static bool
write_snapshot(void *context, FILE *out, struct error *err)
{
	const struct job *job = context;
	struct text bytes = { 0 };
	bool ok = snapshot_write(job->fabric, &bytes, err) &&
		  write_file(job_argument(job, 0), &bytes, err);
	struct saved_counts saved = { .links = job->fabric->link_count, .bytes = bytes.length };

	each_node (node, job->fabric)
		saved.nodes++;
	fwrite(&saved, sizeof saved, 1, out);
	text_free(&bytes);
	return ok;
}

static void
fill_summary(const struct table *table, size_t index, struct row *row)
{
	const struct job *job = table->context;
	const struct saving *saving = job->state;

	(void)index;
	row_string(row, job_argument(job, 0));
	row_number(row, saving->saved.nodes);
	row_number(row, saving->saved.links);
	row_number(row, saving->saved.bytes);
}

static void
add_summary(struct job *job, const struct saved_counts *saved)
{
	static const struct column columns[] = {
		{ "file", "File", 0 },
		{ "nodes", "Nodes", 0 },
		{ "links", "Links", 0 },
		{ "bytes", "Bytes", COLUMN_BYTES },
	};

	job->written = arena_printf(&job->call.arena, "Saved %s node%s and %s link%s in %s (%s).",
				    format_count(saved->nodes).text, plural(saved->nodes),
				    format_count(saved->links).text, plural(saved->links),
				    job_argument(job, 0), format_bytes((double)saved->bytes).text);
	report_line(&job->report, TONE_PLAIN, "%s", job->written);
	report_facts(&job->report,
		     (struct table){
			     .key = "", COLUMNS(columns), .context = job, .fill = fill_summary });
	report_only_for(&job->report, FOR_DATA);
}

static enum run
deliver(struct job *job, struct saving *saving, const char *path)
{
	if (is_standard_output(path)) {
		bool ok = snapshot_write(job->fabric, report_verbatim(&job->report), &job->err);

		return ok ? RUN_DONE : RUN_FAILED;
	}

	struct text output = { 0 };
	enum run result = job_await_background(job, write_snapshot, "writing", &output);

	if (result == RUN_DONE) {
		memcpy(&saving->saved, output.data, sizeof saving->saved);
		add_summary(job, &saving->saved);
	}
	text_free(&output);
	return result;
}

static enum run
run_save(struct job *job)
{
	const char *path = job_argument(job, 0);

	job->report.title = "Save";
	if (job->written) {
		report_line(&job->report, TONE_PLAIN, "%s", job->written);
		return RUN_DONE;
	}
	if (!job->state && !can_write(job, path))
		return RUN_FAILED;

	struct saving *saving = job_state(job, sizeof *saving, free_saving);
	enum run result = read_everything(job, saving);

	if (result != RUN_DONE)
		return result;
	if (!saving->is_writing && !can_still_write(job, path))
		return RUN_FAILED;
	saving->is_writing = true;
	result = deliver(job, saving, path);
	if (result != RUN_DONE)
		return result;
	job_report_gaps(job);
	report_unread_registers(job, &saving->deep.unread);
	return job_conclude(job);
}

const struct command save_command = {
	.name = "save",
	.usage = "FILE",
	.summary = "write a snapshot, for -f and diff",
	.details = "Reads every attribute, table and counter of every port, and keeps their bytes, "
		   "without keys. The old FILE stays whole until the new one is complete. With -f, "
		   "it turns those files into one snapshot. A FILE of - is standard output.",
	.diags_command = "ibnetdiscover --cache FILE",
	.least_arguments = 1,
	.most_arguments = 1,
	.arguments = { { COMPLETE_FILE, NULL } },
	.options =
		(const struct command_option[]){
			{ "quick",
			  0,
			  NULL,
			  "leave out SL2VL, VLArb, MFT and GUID tables, which take most of the "
			  "MADs",
			  { 0 } },
			DEEP_OPTION,
			FORCE_OPTION,
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.writes_file = true,
	.replaces_file = true,
	.run = run_save,
};
