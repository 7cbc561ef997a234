/* `decode`: every MAD in a paste or a capture. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/slice.h"
#include "base/units.h"
#include "command/explain/explain.h"
#include "command/mads/mad_summary.h"
#include "decode/input/feed.h"
#include "decode/paste/guess.h"
#include "decode/paste/packed.h"

enum { PACKETS_A_READ = 1024, READS_A_PAGE = 4, MOST_BROWSED_MADS = 2000000 };
/* In bytes. A longer paste would hold up the explorer's keys, so a child process reads it. */
enum { LARGEST_AT_ONCE = 32 << 10 };
/* A MAD that is printed whole waits only for the replies that name its node. */
enum { MADS_BEFORE_NAMED = 256 };

struct decoding {
	struct mad_rows rows; /* first, so that its table's context leads here too */
	struct feed *feed;
	struct error
		damage; /* of a capture, once it has ended; the message is empty if it is sound */
	bool verbose;
	bool needs_outcomes; /* so a MAD is printed only once it is settled */
	uint64_t revision;
	size_t listed;		     /* of the MADs, in the explorer */
	struct mad_summary *summary; /* or NULL */
};

static void
free_decoding(void *state)
{
	struct decoding *decoding = state;

	mad_summary_free(decoding->summary);
	mad_rows_free(&decoding->rows);
	if (!decoding->rows.gave_list_away)
		mad_list_free(decoding->rows.list);
	feed_close(decoding->feed);
	free(decoding);
}

static bool
refuse_attribute(const char *word, struct error *err)
{
	const char *nearest = attribute_word(0), *name;

	for (size_t i = 1; (name = attribute_word(i)); i++)
		if (edit_distance(word, name) < edit_distance(word, nearest))
			nearest = name;
	return fail(err, ERROR_INPUT, "--as knows no attribute \"%.60s\"; the nearest is %s", word,
		    nearest);
}

static bool
read_options(struct job *job, struct paste_options *options)
{
	const char *offset = job_option(job, "offset"), *as = job_option(job, "as");
	uint64_t number = 0;

	if (offset && !parse_number(offset, PASTE_LIMIT, &number))
		return fail(&job->err, ERROR_INPUT, "-o takes a number of bytes, not \"%.40s\"",
			    offset);
	*options = (struct paste_options){ .has_offset = offset != NULL, .offset = number };
	if (!as)
		return true;
	options->payload = payload_named(as, &options->class);
	return options->payload || refuse_attribute(as, &job->err);
}

/* The explorer has the terminal, and must not wait on it or on a pipe. */
static bool
may_browse(const char *path, struct error *err)
{
	struct stat about;

	if (!strcmp(path, "-") || (!stat(path, &about) && !S_ISREG(about.st_mode)))
		return fail(err, ERROR_INPUT, "%s is not a plain file; paste its text instead",
			    path);
	return true;
}

/* Arguments that are hex, and name no file, are the paste itself. */
static bool
take_hex_arguments(struct job *job)
{
	struct text words = { 0 };

	vec_each (word, &job->call.arguments) {
		text_separate(&words, " ");
		text_add(&words, *word);
	}
	if (words.length && access(words.data, F_OK) && looks_like_paste(words.data)) {
		text_free(&job->input);
		job->input = words;
		job->call.arguments.count = 0;
		return true;
	}
	text_free(&words);
	return job->call.arguments.count <= 1 ||
	       fail(&job->err, ERROR_INPUT, "decode takes one FILE, or hex");
}

static struct feed *
open_feed(struct job *job, const struct paste_options *options, struct error *err)
{
	const char *path = job_argument(job, 0);

	if (job->input.length && !path)
		return feed_open_memory(job->input.data, job->input.length, "the paste", options,
					err);
	return feed_open(path ? path : "-", options, err);
}

static bool
is_large(const struct job *job)
{
	struct stat about;

	if (!job_argument(job, 0))
		return job->input.length > LARGEST_AT_ONCE &&
		       !looks_like_job_output(job->input.data, job->input.length);
	return !stat(job_argument(job, 0), &about) && about.st_size > LARGEST_AT_ONCE;
}

/* Writes nothing for a capture or a long log, which can be read in slices. */
static bool
read_paste_aside(void *context, FILE *out, struct error *err)
{
	struct job *job = context;
	struct paste_options options;
	struct feed *feed = read_options(job, &options) ? open_feed(job, &options, err) : NULL;

	if (!feed)
		return false;
	if (feed->paste.mads.count)
		packed_write(&feed->paste, out);
	feed_close(feed);
	return true;
}

static enum run
hand_over_to_explain(struct job *job, struct feed *feed)
{
	FILE *job_output = feed->job_output;

	feed->job_output = NULL;
	feed_close(feed);
	explain_take_over(job, job_output);
	return RUN_BUSY;
}

static enum run
start(struct job *job)
{
	struct paste_options options;
	struct text packed = { 0 };

	if (!read_options(job, &options) || !take_hex_arguments(job) ||
	    !session_load_names(job->session, &job->err))
		return RUN_FAILED;
	if (job->session->owns_terminal && job_argument(job, 0) &&
	    !may_browse(job_argument(job, 0), &job->err))
		return RUN_FAILED;
	if (job->session->owns_terminal && is_large(job)) {
		enum run result = job_await_background(job, read_paste_aside, "reading", &packed);

		if (result != RUN_DONE)
			return result;
	}

	struct feed *feed =
		packed.length ? xcalloc(1, sizeof *feed) : open_feed(job, &options, &job->err);

	if (packed.length)
		packed_read(&feed->paste, packed);
	else
		text_free(&packed);
	if (!feed)
		return RUN_FAILED;
	if (feed->job_output)
		return hand_over_to_explain(job, feed);

	struct decoding *decoding = xcalloc(1, sizeof *decoding);

	decoding->rows =
		(struct mad_rows){ job->session, .list = mad_list_new(&job->session->names) };
	decoding->rows.list->override = options.payload;
	decoding->revision = table_new_revision();
	if (job_option(job, "summary"))
		decoding->summary = mad_summary_new(job->session, decoding->rows.list);
	decoding->feed = feed;
	decoding->verbose = job_option(job, "verbose");
	job->free_state = free_decoding;
	job->state = decoding;
	return RUN_DONE;
}

static void
read_some(struct decoding *decoding)
{
	struct mad_list *list = decoding->rows.list;
	struct found found;

	for (int i = 0; i < PACKETS_A_READ && !list->has_ended; i++) {
		enum capture_step step = feed_next(decoding->feed, &found, &decoding->damage);

		if (!decoding->verbose)
			found.skipped = NULL;
		if (step == CAPTURE_MAD)
			mad_list_add(list, &found);
		list->has_ended = step == CAPTURE_END || step == CAPTURE_FAILED;
	}
}

/* Reads for a few milliseconds. Fails if the input has ended without a MAD. */
static bool
read_slice(struct job *job, struct decoding *decoding)
{
	const struct mad_list *list = decoding->rows.list;
	struct time_slice slice = slice_begin();

	do
		read_some(decoding);
	while (!list->has_ended && !slice_is_over(slice));
	snprintf(job->progress, sizeof job->progress, "reading: %s MADs",
		 format_count(mad_list_count(list)).text);
	if (!decoding->damage.message[0])
		return true;
	if (!mad_list_count(list)) {
		job->err = decoding->damage;
		return false;
	}
	report_partial(&job->report, "%s", decoding->damage.message);
	return true;
}

/* The session goes on, so the MADs are read a slice at a time, and kept to be opened. */
static enum run
browse(struct job *job, struct decoding *decoding)
{
	struct mad_list *list = decoding->rows.list;
	bool is_full = mad_list_settled(list) >= MOST_BROWSED_MADS;

	if (!is_full && !read_slice(job, decoding))
		return RUN_FAILED;
	if (list->has_ended && mad_list_count(list) == 1) {
		mad_rows_report_mad(&decoding->rows, mad_list_at(list, 0), &job->report);
		return RUN_DONE;
	}

	struct mad_marks *marks = &decoding->rows.marks;

	mad_marks_extend(marks, list, mad_list_settled(list));
	/* A sorted list begins again whenever it grows, so it grows seldom. */
	if (list->has_ended || is_full || marks->each.count >= 2 * decoding->listed)
		decoding->listed = marks->each.count;

	struct table table = mad_rows_table(&decoding->rows, decoding->listed);

	/* Until the end, a later reply may name the node of any row. */
	table.revision = list->has_ended ? table_new_revision() : decoding->revision;
	report_table(&job->report, table);
	if (is_full && !list->has_ended)
		report_partial(&job->report,
			       "Only the first %s MADs are listed; `ibscope decode --list FILE` "
			       "prints them all.",
			       format_count(table.row_count).text);
	return list->has_ended || is_full ? RUN_DONE : RUN_BUSY;
}

static enum run
summarize(struct job *job, struct decoding *decoding)
{
	struct mad_rows *rows = &decoding->rows;

	if (!read_slice(job, decoding))
		return RUN_FAILED;
	for (; rows->first < mad_list_settled(rows->list); rows->first++)
		mad_summary_add(decoding->summary, mad_list_at(rows->list, rows->first));
	mad_list_drop(rows->list, rows->first);
	if (!rows->list->has_ended)
		return RUN_BUSY;
	mad_summary_report(decoding->summary, &job->report);
	if (job_option(job, "where"))
		report_note(&job->report, "--where chooses rows of the summary, whose counts are "
					  "of all the MADs; with --list it chooses MADs");
	return RUN_DONE;
}

static enum page_step
turn_page(struct table *table, bool keeps_rows, size_t ready, struct error *err)
{
	struct decoding *decoding = table->context;
	struct mad_rows *rows = &decoding->rows;

	if (!keeps_rows) {
		rows->first += table->row_count;
		mad_list_drop(rows->list, rows->first);
	}
	table->row_count = ready - rows->first;
	if (!rows->list->has_ended)
		return PAGE_MORE;
	if (!decoding->damage.message[0])
		return PAGE_LAST;
	*err = decoding->damage;
	return PAGE_FAILED;
}

static enum page_step
read_page_of_list(struct table *table, bool keeps_rows, struct error *err)
{
	struct decoding *decoding = table->context;

	for (int i = 0; i < READS_A_PAGE; i++)
		read_some(decoding);
	return turn_page(table, keeps_rows, mad_list_settled(decoding->rows.list), err);
}

/* What comes through a pipe from a live capture should not be held back for long. */
static enum page_step
read_page_of_trees(struct table *table, bool keeps_rows, struct error *err)
{
	struct decoding *decoding = table->context;
	const struct mad_list *list = decoding->rows.list;

	read_some(decoding);

	size_t ready = mad_list_settled(list);

	if (!decoding->needs_outcomes && mad_list_count(list) > MADS_BEFORE_NAMED)
		ready = MAX(ready, mad_list_count(list) - MADS_BEFORE_NAMED);
	return turn_page(table, keeps_rows, ready, err);
}

/* The input can be read only once, so no audience gets both the list and the trees. */
static void
add_as_read(struct job *job, struct decoding *decoding)
{
	struct table table = mad_rows_table(&decoding->rows, 0);

	table.read_page = read_page_of_list;
	report_table(&job->report, table);
	if (job_option(job, "list"))
		return;
	report_only_for(&job->report, FOR_CSV);
	decoding->needs_outcomes = job_option(job, "where");
	table.key = "mads";
	table.read_page = read_page_of_trees;
	report_trees(&job->report, table,
		     (struct tree_form){ .with_ids = true, .with_bytes = decoding->verbose });
	report_not_for(&job->report, FOR_CSV);
}

static enum run
invite(struct report *report)
{
	report_line(report, TONE_HEADING, "Paste a MAD, or several, to decode it.");
	report_line(
		report, TONE_PLAIN,
		"Hex in any grouping, a C array or string, or the output of xxd, hexdump, od, gdb, "
		"the kernel, smpquery -dd, OpenSM's log or ibtool. Quoting and wrapping by mail do "
		"no "
		"harm, and a umad header, LRH, GRH, BTH or RoCE frame may come first.");
	report_line(report, TONE_PLAIN, ":decode FILE opens a dump, or a pcap or pcapng capture.");
	report_line(report, TONE_PLAIN,
		    ":decode --as PortInfo HEX reads a bare payload, as smpdump prints.");
	report_line(report, TONE_PLAIN,
		    "The error lines of NCCL or UCX are explained: was it the fabric?");
	report_line(report, TONE_DIM, "A paste may hold up to %d MiB.", PASTE_LIMIT >> 20);
	return RUN_DONE;
}

static enum run
run_decode(struct job *job)
{
	const struct session *session = job->session;
	bool has_fabric_at_hand = session->settings.demo || session->settings.files.count;

	if (session->owns_terminal && !job->input.length && !job_argument(job, 0))
		return invite(&job->report);
	/* The explorer opens its fabric by itself, and names appear as they are found. */
	if (!session->owns_terminal && has_fabric_at_hand) {
		enum run result = job_await_topology(job);

		if (result != RUN_DONE)
			return result;
	}

	enum run started = job->state ? RUN_DONE : start(job);
	struct decoding *decoding = job->state;

	if (started != RUN_DONE)
		return started;
	vec_each (note, &decoding->feed->paste.notes)
		report_note(&job->report, "%s", *note);
	job->report.title = "MADs";
	if (decoding->summary)
		return summarize(job, decoding);
	if (session->owns_terminal)
		return browse(job, decoding);
	add_as_read(job, decoding);
	return RUN_DONE;
}

const struct command decode_command = {
	.name = "decode",
	.usage = "[FILE | HEX...]",
	.summary = "every MAD in a paste or a capture",
	.details =
		"Reads standard input unless FILE is given: hex in any grouping, C arrays and "
		"strings, the dumps of xxd, hexdump, od, gdb, the kernel, smpquery, OpenSM and "
		"ibtool, raw bytes, or a pcap or pcapng capture. A paste may hold up to 16 MiB; a "
		"capture has no limit. Its own replies name its nodes, and so do -f and --demo. "
		"--where takes the keys of --list and any decoded field, as in 'method=Set and "
		"node=leaf02 and port=7', 'Lid=10' or 'outcome=unanswered'.",
	.most_arguments = -1,
	.arguments = { { .completion = COMPLETE_FILE } },
	.options =
		(const struct command_option[]){
			{ "verbose", 'v', .help = "also show the bytes as they were read" },
			{ "offset", 'o', "OFFSET",
			  .help = "the MAD starts at this byte of the dump" },
			{ "as",
			  0,
			  "ATTRIBUTE",
			  "the bytes are this attribute alone",
			  { COMPLETE_WORDS, attribute_word } },
			{ "list",
			  .help = "one line for each MAD, with replies paired to requests" },
			{ "summary",
			  .help = "what was unanswered, refused and slow, by attribute and node" },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.view = VIEW_DECODE,
	.run = run_decode,
};
