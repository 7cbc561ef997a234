/* The readers of MADs. */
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
	if (is_capture(data, size))
		decode_both_ways(size % 5 ? "" : "-v", data, size);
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
