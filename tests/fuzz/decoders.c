/* The readers of MADs. */
#include "command/mads/mad_summary.h"
#include "decode/input/feed.h"
#include "tests/fuzz/fuzzer.h"

/* As a file in batch use, and as a paste in the explorer. */
static void
decode_both_ways(const char *options, const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct text line = { 0 }, pasted = { 0 };

	text_printf(&line, "decode %s", options);
	text_add_bytes(&pasted, data, size);
	run_line(&session, line.data, &pasted);
	text_printf(&line, " %s", path_holding(data, size));
	run_line(&session, line.data, NULL);
	text_free(&line);
	text_free(&pasted);
	session_close(&session);
}

/* A count of repeats makes megabytes of a few lines, and to print those would time out. */
static bool
grows_large(const uint8_t *data, size_t size)
{
	struct paste paste = { 0 };
	struct error err = { 0 };

	paste_read(&paste, data, size, &(struct paste_options){ 0 }, &err);

	bool is_large = paste.dump.bytes.length > size + (256 << 10);

	paste_free(&paste);
	return is_large;
}

void
fuzz_paste(const uint8_t *data, size_t size)
{
	static const char *const options[] = {
		"", "-v", "", "-o 8", "--as PortInfo", "--list", ""
	};
	char *string = xstrndup((const char *)data, size);

	looks_like_paste(string);
	free(string);
	if (!grows_large(data, size))
		decode_both_ways(options[size % COUNT(options)], data, size);
}

void
fuzz_capture(const uint8_t *data, size_t size)
{
	static const char *const options[] = { "", "-v", "--list", "--summary",
					       "--list --where Lid>0" };

	if (is_capture(data, size))
		decode_both_ways(options[size % COUNT(options)], data, size);
}

/* One long message comes first, so that the input is read as a log and not as a paste. */
void
fuzz_long_log(const uint8_t *data, size_t size)
{
	struct text log = { 0 };

	if (grows_large(data, size))
		return;
	text_add(&log, "[0] 0x02 -> ");
	text_repeat(&log, 'x', LONG_LOG_SIZE);
	text_add(&log, "\n[0] 0x02 -> x\n");
	text_add_bytes(&log, data, size);
	decode_both_ways(size % 2 ? "--list" : "--summary", (const uint8_t *)log.data, log.length);
	text_free(&log);
}

/* Each MAD follows its two LIDs, so that nearly every change to the input is one to a MAD. */
void
fuzz_traffic(const uint8_t *data, size_t size)
{
	enum { LIDS_SIZE = 2, STEP = LIDS_SIZE + MAD_SIZE };
	struct session session = session_for(size);
	struct mad_rows rows = { &session, .list = mad_list_new(NULL) };
	struct mad_summary *summary = mad_summary_new(&session, rows.list);
	struct report report = { 0 };

	for (size_t at = 0; at + LIDS_SIZE + 1 < size; at += STEP) {
		struct frame frame = { .seen = 1 << LAYER_LRH,
				       .from.lid = data[at],
				       .to.lid = data[at + 1] };

		mad_list_add(rows.list,
			     &(struct found){ data + at + LIDS_SIZE,
					      MIN(size - at - LIDS_SIZE, MAD_SIZE), .frame = frame,
					      .packet = size % 2 ? 0 : 1 + at / STEP,
					      .has_time = true, .at_us = data[at] });
	}
	for (size_t i = 0; i < mad_list_count(rows.list); i++) {
		const struct listed_mad *mad = mad_list_at(rows.list, i);
		size_t pair;

		if (mad->conversation > mad->number ||
		    (mad->pair && !mad_list_find(rows.list, mad->pair, &pair)))
			abort();
		mad_summary_add(summary, mad);
	}
	report_table(&report, mad_rows_table(&rows, mad_list_count(rows.list)));
	mad_summary_report(summary, &report);
	check_rendering(&report, size % 3 ? FORMAT_TEXT : FORMAT_JSON);
	report_free(&report);
	mad_summary_free(summary);
	mad_rows_free(&rows);
	mad_list_free(rows.list);
	session_close(&session);
}

void
fuzz_mad(const uint8_t *data, size_t size)
{
	struct report report = { 0 };
	struct tree *tree = &report_tree(&report)->tree;

	tree->show_keys = size % 2;
	decode_mad(tree, data, size);
	check_rendering(&report, FORMAT_TEXT);
	report_free(&report);
}
