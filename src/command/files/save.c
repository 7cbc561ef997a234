/* `save`: reading everything, and writing it as a snapshot. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "diagnose/routing/adaptive.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/may_write.h"
#include "job/read_registers.h"
#include "live/agents.h"
#include "live/blocks.h"
#include "store/limits.h"
#include "store/recording/database.h"
#include "store/snapshot.h"

struct saving {
	struct node_progress counters, tables;
	struct deep_reading deep;
	struct snapshot_writer *writer;
	struct text bytes;
	size_t nodes, links;
};

static void
free_saving(void *state)
{
	struct saving *saving = state;

	snapshot_writer_free(saving->writer);
	text_free(&saving->bytes);
	vec_free(&saving->deep.unread);
	free(saving);
}

static void
want_counters(void *context, struct node *node, struct need *need)
{
	struct job *job = context;

	for (unsigned number = !is_switch(node); number <= node->port_count; number++) {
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
	const struct readable *row;

	for (unsigned number = !is_switch(node); number <= node->port_count; number++) {
		struct port *port = &node->ports[number];

		for (size_t i = 0; (row = readable_at(i)); i++)
			if (row->saved <= most &&
			    (row->scope == SCOPE_PORT || port == end_port(port)))
				blocks_want(job->fabric, port, row->attribute, need);
	}
}

/* A switch has an SL2VL table for each pair of ports, which outnumber all the rest. */
static bool
would_fit(struct job *job)
{
	size_t tables = 0;

	each_node (node, job->fabric)
		tables += is_switch(node) ? (node->port_count + 1U) * (node->port_count + 1U) : 0;
	return job_option(job, "quick") || tables <= MOST_FILE_RECORDS / 2 ||
	       fail(&job->err, ERROR_INPUT,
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

static enum run
read_everything(struct job *job, struct saving *saving)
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
	return result == RUN_DONE ? read_adaptive(job) : result;
}

static bool
starts_as_snapshot(struct text *start)
{
	return is_snapshot((const uint8_t *)start->data, start->length);
}

static const struct file_kind snapshot_kind = { "snapshot", starts_as_snapshot, false };

/* Before minutes are spent on reading. A pipe or a device is opened only once, at the end. */
static bool
can_write(struct job *job, const char *path)
{
	struct replacement trial;
	struct stat about;

	if (is_standard_output(path))
		return (!job->session->owns_terminal && !isatty(STDOUT_FILENO) &&
			job->session->settings.format == FORMAT_TEXT) ||
		       fail(&job->err, ERROR_INPUT,
			    "a snapshot is binary, so `save %s` needs a pipe, without --json or "
			    "--csv",
			    path);
	if (!job->on_screen && !stat(path, &about) && !S_ISREG(about.st_mode) &&
	    !S_ISDIR(about.st_mode))
		return true;
	if (!replacement_open(&trial, path, &job->err))
		return false;
	replacement_abandon(&trial);
	return session_open(job->session, &job->err) && job_may_write(job, path, &snapshot_kind);
}

static enum run
pack(struct job *job, struct saving *saving)
{
	if (!saving->writer) {
		if (!(saving->writer = snapshot_writer_new(job->fabric, &job->err)))
			return RUN_FAILED;
		saving->links = job->fabric->link_count;
		each_node (node, job->fabric)
			saving->nodes++;
	}

	unsigned per_cent = snapshot_writer_step(saving->writer, &saving->bytes);

	snprintf(job->progress, sizeof job->progress, "compressing: %u%%", per_cent);
	return per_cent < 100 ? RUN_BUSY : RUN_DONE;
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

static void
fill_summary(const struct table *table, size_t index, struct row *row)
{
	const struct job *job = table->context;
	const struct saving *saving = job->state;

	(void)index;
	row_string(row, job_argument(job, 0));
	row_number(row, saving->nodes);
	row_number(row, saving->links);
	row_number(row, saving->bytes.length);
}

static void
add_summary(struct job *job, const struct saving *saving)
{
	static const struct column columns[] = {
		{ "file", "File", 0 },
		{ "nodes", "Nodes", 0 },
		{ "links", "Links", 0 },
		{ "bytes", "Bytes", 0 },
	};

	job->written =
		arena_printf(&job->call.arena, "Saved %s node%s and %s link%s in %s (%s).",
			     format_count(saving->nodes).text, plural(saving->nodes),
			     format_count(saving->links).text, plural(saving->links),
			     job_argument(job, 0), format_bytes((double)saving->bytes.length).text);

	if (is_for_people(job))
		report_line(&job->report, TONE_PLAIN, "%s", job->written);
	else
		report_facts(&job->report, (struct table){ .key = "",
							   COLUMNS(columns),
							   .context = job,
							   .fill = fill_summary });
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
	enum run result = job_await_topology(job);

	if (result == RUN_DONE)
		result = read_everything(job, saving);
	if (result == RUN_DONE)
		result = read_deep(job, &saving->deep, NULL, CABLE_WHOLE);
	if (result == RUN_DONE)
		result = pack(job, saving);
	if (result != RUN_DONE)
		return result;
	/* What a port that has gone could not read must not take the place of a good snapshot. */
	if (ask_status(job->fabric)->broken) {
		job->err = *ask_status(job->fabric)->broken;
		return RUN_FAILED;
	}
	if (is_standard_output(path))
		text_add_bytes(report_verbatim(&job->report), saving->bytes.data,
			       saving->bytes.length);
	else if (job_may_write(job, path, &snapshot_kind) &&
		 write_file(path, &saving->bytes, &job->err))
		add_summary(job, saving);
	else
		return RUN_FAILED;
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
