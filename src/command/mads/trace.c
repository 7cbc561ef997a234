/* `trace`: the MADs that ibscope itself sent and received. */
#include "command/mads/trace.h"

#include <string.h>

#include "base/file.h"
#include "base/units.h"
#include "command/mads/mad_rows.h"
#include "command/mads/trace_list.h"
#include "decode/input/capture.h"
#include "fabric/port.h"
#include "job/gaps.h"
#include "job/may_write.h"
#include "mad/bits.h"

#define NOTHING_SENT "Nothing has been sent; a saved fabric is never asked."

static const struct {
	const char *word;
	enum tone tone;
} kinds[] = {
	[TRACE_REQUEST] = { "request", TONE_PLAIN },
	[TRACE_REPLY] = { "reply", TONE_PLAIN },
	[TRACE_TIMEOUT] = { "timeout", TONE_ERROR },
	[TRACE_UNEXPECTED] = { "unexpected", TONE_WARNING },
};

static bool
starts_as_trace(struct text *start)
{
	return capture_is_own(start->data, start->length);
}

static const struct file_kind trace_kind = { "trace of ibscope", starts_as_trace, false };

struct tracing {
	const struct session *session;
	uint64_t first; /* the entry in the first row */
	struct tree tree;
	size_t saved;

	struct mad_rows rows; /* for the explorer; its list is NULL until there is one */
	uint64_t listed_total, revision;
};

static bool
is_incoming(const struct trace_entry *entry)
{
	return entry->kind == TRACE_REPLY || entry->kind == TRACE_UNEXPECTED;
}

static int64_t
round_trip_of(const struct trace_entry *entry)
{
	if (entry->kind == TRACE_REPLY || entry->kind == TRACE_TIMEOUT)
		return entry->round_trip_us;
	return -1;
}

/* The other side: by name if it is known by now, else by LID. Adds nothing for a bare route. */
static void
describe_far_side(struct text *out, const struct trace_entry *entry, const struct namer *namer)
{
	bool directed = entry->mad[1] == CLASS_DIRECTED_SMP;
	unsigned hops = (unsigned)bits_get(entry->mad, SMP_HOP_COUNT);
	struct jump place = { JUMP_LID, 0, .id = entry->lid };

	if (namer && directed && hops <= MOST_HOPS)
		place = namer->follow(namer->context, entry->mad + SMP_INITIAL_PATH_AT, hops);

	const char *name = namer ? namer->short_name(namer->context, place) : NULL;

	if (name)
		text_add(out, name);
	else if (entry->lid && !directed)
		text_printf(out, "LID %u", entry->lid);
}

void
trace_describe(struct text *out, const struct trace_entry *entry, const struct session *session)
{
	struct tree tree = session_tree(session);
	struct found found = trace_entry_found(entry);
	struct text peer = { 0 };

	decode_found(&tree, &found);
	describe_far_side(&peer, entry, tree.namer);
	add_time_of_day(out, entry->at_us);
	text_printf(out, " %-7s #%08x %s", kinds[entry->kind].word, trace_entry_transaction(entry),
		    tree.summary);
	if (peer.length)
		text_printf(out, "; %s %s", is_incoming(entry) ? "from" : "to", peer.data);
	if (round_trip_of(entry) >= 0)
		text_printf(out, "; after %s",
			    format_seconds((double)entry->round_trip_us / SECOND).text);
	text_free(&peer);
	tree_free(&tree);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	struct tracing *tracing = table->context;
	const struct trace_entry *entry =
		trace_get(tracing->session->trace, tracing->first + index);
	struct text words = { 0 };
	struct found found = trace_entry_found(entry);

	row_number(row, tracing->first + index);
	decode_found(&tracing->tree, &found);
	add_time_of_day(&words, entry->at_us);
	row_real(row, (double)entry->at_us / SECOND);
	row_show(row, "%s", words.data);
	row_string(row, kinds[entry->kind].word);
	row_tone(row, kinds[entry->kind].tone);
	row_number(row, trace_entry_transaction(entry));
	row_show(row, "%08x", trace_entry_transaction(entry));
	text_clear(&words);
	describe_far_side(&words, entry, &tracing->session->namer);
	if (words.length)
		row_string(row, words.data);
	else
		row_unknown(row);
	row_round_trip(row, round_trip_of(entry));
	row_summary(row, &tracing->tree);
	text_free(&words);
}

static enum run
list(struct job *job, struct tracing *tracing)
{
	static const struct column columns[] = {
		{ "number", NULL, 0 },
		{ "time", "Time", COLUMN_TIME | COLUMN_EXTRA },
		{ "kind", "Kind", 0 },
		{ "transaction", "ID", COLUMN_EXTRA | COLUMN_LEAST },
		{ "peer", "Peer", COLUMN_EXTRA },
		{ "round_trip_us", "Took", COLUMN_MICROSECONDS | COLUMN_RIGHT },
		{ "summary", "MAD", COLUMN_SHRINK },
	};
	const struct trace *trace = job->session->trace;

	report_table(&job->report, (struct table){ .key = "trace",
						   .empty = NOTHING_SENT,
						   COLUMNS(columns),
						   .row_count = trace->total - tracing->first,
						   .context = tracing,
						   .fill = fill });
	return RUN_DONE;
}

/* The list is made anew each time, so that it has no gap where the trace has moved on. */
static enum run
browse(struct job *job, struct tracing *tracing)
{
	const struct trace *trace = job->session->trace;
	struct mad_rows *rows = &tracing->rows;

	if (!rows->list || tracing->listed_total != trace->total) {
		if (!rows->start_us && trace->total)
			rows->start_us = trace_get(trace, tracing->first)->at_us;
		mad_list_free(rows->list);
		rows->list = trace_list_new(trace, rows->start_us, &job->session->names);
		mad_marks_free(&rows->marks);
		mad_marks_extend(&rows->marks, rows->list, mad_list_count(rows->list));
		tracing->listed_total = trace->total;
		tracing->revision = table_new_revision();
	}

	struct table table = mad_rows_table(rows, mad_list_count(rows->list));
	struct column *columns =
		arena_copy(&job->report.arena, table.columns, table.column_count * sizeof *columns);

	/* It is we who ask. */
	for (size_t c = 0; c < table.column_count; c++)
		if (!strcmp(columns[c].key, "asker"))
			columns[c].title = NULL;
	table.columns = columns;
	table.empty = NOTHING_SENT;
	table.revision = tracing->revision;
	report_table(&job->report, table);
	return RUN_DONE;
}

/* A timeout is no packet: the request that it holds is in the trace already. */
static bool
write_capture(struct job *job, struct tracing *tracing, const char *path)
{
	const struct trace *trace = job->session->trace;
	const struct port *local = job->fabric ? job->fabric->local : NULL;
	uint16_t own_lid = local ? (uint16_t)MAX(port_lid(local), 0) : 0;
	struct captured_mad *mads = xcalloc(TRACE_CAPACITY, sizeof *mads), *next = mads;

	for (uint64_t number = tracing->first; number < trace->total; number++) {
		const struct trace_entry *entry = trace_get(trace, number);

		if (entry->kind == TRACE_TIMEOUT)
			continue;
		*next = (struct captured_mad){ entry->at_us, .from_lid = own_lid,
					       .to_lid = entry->lid };
		if (entry->mad[1] == CLASS_DIRECTED_SMP) {
			next->from_lid = next->to_lid = PERMISSIVE_LID;
		} else if (is_incoming(entry)) {
			next->from_lid = entry->lid;
			next->to_lid = own_lid;
		}
		/* Decoding blanks the keys. */
		decode_mad(&tracing->tree, entry->mad, entry->size);
		memcpy(next++->bytes, tracing->tree.bytes, entry->size);
	}

	size_t count = (size_t)(next - mads);
	bool ok;

	if (count)
		ok = capture_write(path, mads, count, tracing->tree.show_keys, &job->err);
	else
		ok = fail(&job->err, ERROR_INPUT,
			  "nothing has been sent, so there is no trace to save");
	tracing->saved = count;
	free(mads);
	return ok;
}

static void
fill_summary(const struct table *table, size_t index, struct row *row)
{
	const struct job *job = table->context;

	(void)index;
	row_string(row, job_argument(job, 0));
	row_number(row, ((const struct tracing *)job->state)->saved);
}

static enum run
save(struct job *job, struct tracing *tracing, const char *path)
{
	static const struct column columns[] = { { "file", "File", 0 }, { "mads", "MADs", 0 } };

	if (!strcmp(path, "-"))
		return job_fail(job, ERROR_INPUT, "a trace is saved to a file; give its name");

	bool takes_output = is_standard_output(path);

	if (takes_output && !job_may_take_output(job, path, "trace"))
		return RUN_FAILED;
	if (!job->written) {
		if (!job_may_write(job, path, &trace_kind) || !write_capture(job, tracing, path))
			return RUN_FAILED;
		job->written =
			arena_printf(&job->call.arena, "Saved %zu MAD%s to %s%s.", tracing->saved,
				     plural(tracing->saved), path,
				     tracing->tree.show_keys ? "" : ", with their keys blanked");
	}
	if (takes_output) {
		report_note(&job->report, "%s", job->written);
		return RUN_DONE;
	}
	report_line(&job->report, TONE_PLAIN, "%s", job->written);
	report_facts(&job->report,
		     (struct table){
			     .key = "", COLUMNS(columns), .context = job, .fill = fill_summary });
	report_only_for(&job->report, FOR_DATA);
	return RUN_DONE;
}

static void
free_tracing(void *state)
{
	struct tracing *tracing = state;

	tree_free(&tracing->tree);
	mad_rows_free(&tracing->rows);
	mad_list_free(tracing->rows.list);
	free(tracing);
}

static enum run
run_trace(struct job *job)
{
	struct session *session = job->session;
	struct tracing *tracing = job->state;

	if (!session->trace)
		session->trace = xcalloc(1, sizeof *session->trace);

	enum run result = job_is_watched(job) ? RUN_DONE : job_await_topology(job);

	if (result != RUN_DONE)
		return result;
	if (!tracing) {
		tracing = job_state(job, sizeof *tracing, free_tracing);
		*tracing = (struct tracing){ session, .tree.show_keys = session->settings.show_keys,
					     .rows.session = session };
	}
	tracing->first = trace_oldest(session->trace);
	if (tracing->first)
		report_quiet_note(
			&job->report,
			"The trace keeps the last %d entries, of %s; --trace prints them all.",
			TRACE_CAPACITY, format_count(session->trace->total).text);
	if (!job_is_watched(job))
		job_report_gaps_quietly(job);
	if (job_argument(job, 0))
		return save(job, tracing, job_argument(job, 0));
	return session->owns_terminal ? browse(job, tracing) : list(job, tracing);
}

const struct command trace_command = {
	.name = "trace",
	.usage = "[FILE]",
	.summary = "the MADs that ibscope sent and received",
	.details = "Lists the last 4,096 requests, replies and timeouts, or saves them to FILE as "
		   "a pcap "
		   "for Wireshark. In batch use they are those of a discovery; --trace prints "
		   "those of any "
		   "command. Keys are blanked unless -K is given.",
	.most_arguments = 1,
	.arguments = { { .completion = COMPLETE_FILE } },
	.options = (const struct command_option[]){ FORCE_OPTION, { 0 } },
	.needs = NEEDS_NOTHING,
	.live = true,
	.replaces_file = true,
	.run = run_trace,
};
