/* `decode`: every MAD in a paste or a capture. */
#include "command/mads/decode_list.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"

enum { PACKETS_A_SLICE = 4096 };

struct decoding {
	struct mad_list list; /* first, so that its table's context leads here too */
	struct feed *feed;
	bool verbose, finished;
	struct error damage; /* why the list stops early; the message is empty if it does not */
};

static void
free_decoding(void *state)
{
	struct decoding *decoding = state;

	feed_close(decoding->feed);
	mad_list_free(&decoding->list);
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

static struct decoding *
start(struct job *job)
{
	struct paste_options options;
	struct feed *feed = NULL;

	if (!read_options(job, &options) || !take_hex_arguments(job))
		return NULL;

	const char *path = job_argument(job, 0);

	if (job->input.length && !path)
		feed = feed_open_memory(job->input.data, job->input.length, &options, &job->err);
	else if (!job->session->owns_terminal || may_browse(path, &job->err))
		feed = feed_open(path ? path : "-", &options, &job->err);
	if (!feed)
		return NULL;

	struct decoding *decoding = xcalloc(1, sizeof *decoding);

	decoding->list.session = job->session;
	decoding->feed = feed;
	decoding->verbose = job_option(job, "verbose");
	job->free_state = free_decoding;
	return job->state = decoding;
}

static enum capture_step
read_next(struct decoding *decoding, struct found *found, struct error *err)
{
	enum capture_step step = feed_next(decoding->feed, found, err);

	if (!decoding->verbose)
		found->skipped = NULL;
	return step;
}

static enum stream_step
next_tree(void *context, struct tree *tree, struct error *err)
{
	struct decoding *decoding = context;
	struct tree settings = session_tree(decoding->list.session);
	struct found found;
	enum capture_step step;

	while ((step = read_next(decoding, &found, err)) == CAPTURE_OTHER)
		continue;
	if (step == CAPTURE_END)
		return STREAM_END;
	if (step == CAPTURE_FAILED)
		return STREAM_FAILED;
	tree->show_keys = settings.show_keys;
	tree->namer = settings.namer;
	decode_found(tree, &found);
	return STREAM_TREE;
}

static void
read_slice(struct decoding *decoding)
{
	struct found found;

	for (int i = 0; i < PACKETS_A_SLICE && !decoding->finished; i++) {
		enum capture_step step = read_next(decoding, &found, &decoding->damage);

		if (step == CAPTURE_MAD)
			mad_list_add(&decoding->list, &found, decoding->feed->answered);
		decoding->finished = step == CAPTURE_END || step == CAPTURE_FAILED;
	}
}

/* The session goes on, so the MADs are read a slice at a time, and kept to be opened. */
static enum run
browse(struct job *job, struct decoding *decoding)
{
	struct mad_list *list = &decoding->list;

	read_slice(decoding);
	if (decoding->damage.message[0] && !list->mads.count)
		return job_fail(job, decoding->damage.kind, "%s", decoding->damage.message);
	if (decoding->damage.message[0])
		report_note(&job->report, "%s", decoding->damage.message);
	if (list->mads.count >= MOST_LISTED_MADS && !decoding->finished) {
		report_partial(&job->report,
			       "Only the first %zu MADs are listed; `ibscope decode --list FILE` "
			       "prints them all.",
			       list->mads.count);
		report_table(&job->report, mad_list_table(list));
		return RUN_DONE;
	}
	if (decoding->finished && list->mads.count == 1)
		report_mad(&job->report, job->session, &list->mads.items[0].found);
	else
		report_table(&job->report, mad_list_table(list));
	snprintf(job->progress, sizeof job->progress, "reading: %zu MADs", list->mads.count);
	return decoding->finished ? RUN_DONE : RUN_BUSY;
}

static bool
read_rows(struct table *table, struct error *err)
{
	struct decoding *decoding = table->context;

	while (!decoding->finished)
		read_slice(decoding);
	table->row_count = decoding->list.mads.count;
	*err = decoding->damage;
	return !err->message[0];
}

/* The input can be read only once, so no audience gets both the list and the trees. */
static void
add_as_read(struct job *job, struct decoding *decoding)
{
	struct table table = mad_list_table(&decoding->list);

	table.read_rows = read_rows;
	report_table(&job->report, table);
	if (job_option(job, "list"))
		return;
	report_only_for(&job->report, FOR_CSV);
	report_stream(&job->report,
		      (struct stream){ decoding, next_tree, .with_bytes = decoding->verbose });
	report_not_for(&job->report, FOR_CSV);
}

static enum run
invite(struct report *report)
{
	report->title = "Decode";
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

	struct decoding *decoding = job->state ? job->state : start(job);

	if (!decoding)
		return RUN_FAILED;
	vec_each (note, &decoding->feed->paste.notes)
		report_note(&job->report, "%s", *note);
	job->report.title = "MADs";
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
		"strings, "
		"the dumps of xxd, hexdump, od, gdb, the kernel, smpquery, OpenSM and ibtool, raw "
		"bytes, or a pcap or pcapng capture. A paste may hold up to 16 MiB; a capture has "
		"no "
		"limit. It needs no fabric, but with -f or --demo it names LIDs, GUIDs and paths.",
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
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.view = VIEW_DECODE,
	.run = run_decode,
};
