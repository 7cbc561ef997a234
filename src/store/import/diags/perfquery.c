/* The text of perfquery, also with -x, -l, and the options for detailed counters. */
#include <string.h>

#include "mad/bits.h"
#include "store/import/counter_text.h"
#include "store/import/mailed.h"

enum { ALL_PORTS = 255 };

struct reader {
	struct counter_text *text;
	struct listed_counters counters;
	bool is_extended;
	uint64_t capabilities;
};

static bool
is_heading(const char *line)
{
	const char *at = after_heading_marks(line);

	if (*line == '#')
		return strstr(line, " counters:");
	scan_word(&at);
	scan_literal(&at, "extended");
	return scan_literal(&at, "counters:");
}

static bool
is_own_line(const char *line)
{
	return strstr(line, " counters: Lid ") && is_heading(line);
}

static const struct attribute *
detail_named(struct slice name)
{
	for (const struct attribute *const *each = pma_detail_attributes(); *each; each++)
		if (slice_is(name, (*each)->name) && pma_attribute((*each)->id) == *each)
			return *each;
	return NULL;
}

/* `# Port counters: Lid 3 port 1 (CapMask: 0x1200)`. These return NULL, or what is wrong. */
static const char *
read_heading(struct reader *reader, const char *line)
{
	struct listed_counters *counters = &reader->counters;
	const char *at = after_heading_marks(line);
	struct slice kind = scan_word(&at);
	unsigned lid;

	counters_finish(reader->text, counters);
	*counters = (struct listed_counters){ .detail = detail_named(kind) };
	reader->is_extended = scan_literal(&at, "extended");
	if ((!counters->detail && !slice_is(kind, "Port")) || !scan_literal(&at, "counters:"))
		return "these counters are left out: they are of a kind that is not read";
	if (!scan_named(&at, "Lid", FIRST_MULTICAST_LID - 1, &lid) || !lid ||
	    !(at = strstr(at, "port")) || !scan_named(&at, "port", ALL_PORTS, &counters->port))
		return "these counters are left out: expected a LID and a port number";
	if (counters->port == ALL_PORTS)
		return "these counters are left out: they are a sum over all ports, which "
		       "perfquery -l gives one by one";
	if (!scan_literal(&at, "(CapMask:") || !scan_hex(&at, &reader->capabilities))
		reader->capabilities = UINT64_MAX;
	counters->lid = (int)lid;
	counters->line_number = reader->text->import->line_number;
	return NULL;
}

/* perfquery prints a zero for a counter that the agent does not have. */
static bool
is_absent(const struct reader *reader, enum counter counter, uint64_t value)
{
	if (value)
		return false;
	if (counter == COUNTER_QP1_DROPPED)
		return !(reader->capabilities & PMA_CAP_QP1_DROPPED);
	return counter == COUNTER_XMIT_WAIT && !reader->is_extended &&
	       !(reader->capabilities & PMA_CAP_XMIT_WAIT);
}

static bool
set_detail(struct listed_counters *counters, const struct field *field, uint64_t value)
{
	if (field->bits > 64 || value > all_ones(field->bits))
		return false;
	draft_set(&counters->narrow, field->bit, field->bits, value);
	return true;
}

/* `PortRcvErrors:...................212` */
static const char *
read_counter(struct reader *reader, char *line)
{
	static const char unreadable[] = "this counter is left out: it cannot have that value";
	struct listed_counters *counters = &reader->counters;
	const char *at = line;
	struct slice name = scan_word(&at);
	enum counter counter;
	uint64_t value;
	bool is_wide;

	if (!counters->line_number || !scan_literal(&at, ":"))
		return NULL;
	/* A blog or a word processor makes an ellipsis of every three dots. */
	while (scan_literal(&at, "\u2026") || scan_literal(&at, "."))
		at += strspn(at, ".");
	line[name.start + name.length - line] = '\0';

	bool has_value = scan_count(&at, &value) && scan_end(&at);

	if (counters->detail) {
		const struct field *field = layout_find(&counters->detail->layout, name.start);

		if (field && !(has_value && set_detail(counters, field, value)))
			return unreadable;
		return NULL;
	}
	if (!counter_named(name, &counter, &is_wide) ||
	    (has_value && is_absent(reader, counter, value)))
		return NULL;
	if (!has_value || !counters_set(counters, counter, reader->is_extended, value))
		return unreadable;
	return NULL;
}

static void
scan_text(struct counter_text *text)
{
	struct reader reader = { .text = text };

	for (char *line; (line = import_line(text->import));) {
		const char *fault = is_heading(line) ? read_heading(&reader, line)
						     : read_counter(&reader, line);

		if (fault)
			import_complain(text->import, text->import->line_number, "%s", fault);
	}
	counters_finish(text, &reader.counters);
}

static void
read_nodes(struct import *import)
{
	counter_text_read(import, scan_text);
}

static void
add_counters(struct import *import)
{
	counter_text_add(import, scan_text);
}

const struct importer perfquery_importer = {
	.name = "perfquery",
	.gives = "counters",
	.claims = is_own_line,
	.read = read_nodes,
	.add = add_counters,
};
