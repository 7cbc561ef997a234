/* ibdiagnet's .pm: a heading for each port, and then a line for each counter. */
#include <string.h>
#include <strings.h>

#include "store/import/counter_text.h"

/* `symbol_error_counter=`. The underscore tells it from a line of error_thresholds. */
static bool
scan_counter_name(const char **at, enum counter *counter, bool *is_wide)
{
	struct slice name = scan_word(at);

	return scan_literal(at, "=") && memchr(name.start, '_', name.length) &&
	       counter_named(name, counter, is_wide);
}

static bool
is_own_line(const char *line)
{
	enum counter counter;
	bool is_wide;

	return scan_counter_name(&line, &counter, &is_wide);
}

static bool
scan_key(const char **at, const char *key, uint64_t most, uint64_t *value)
{
	return slice_is(scan_word(at), key) && scan_literal(at, "=") && scan_count(at, value) &&
	       *value <= most;
}

/* `Port=3 Lid=0x0001 GUID=0x0002c90300200000 ...`. These return NULL, or what is wrong. */
static const char *
read_heading(struct counter_text *text, struct listed_counters *counters, const char *at)
{
	uint64_t port, lid, guid;

	counters_finish(text, counters);
	*counters = (struct listed_counters){ 0 };
	if (!scan_key(&at, "Port", MOST_PORTS, &port) || !scan_key(&at, "Lid", UINT16_MAX, &lid) ||
	    !scan_key(&at, "GUID", UINT64_MAX, &guid) || !guid)
		return "these counters are left out: expected a port number, a LID and a GUID";
	*counters = (struct listed_counters){ text->import->line_number, guid, (int)lid,
					      .port = (unsigned)port };
	return NULL;
}

static const char *
read_counter(struct listed_counters *counters, const char *at)
{
	enum counter counter;
	uint64_t value;
	bool is_wide;

	if (!counters->line_number || !scan_counter_name(&at, &counter, &is_wide))
		return NULL;
	/* These are what ibdiagnet writes for a counter that it could not read. */
	if (scan_literal(&at, "NA") || scan_literal(&at, "N/A") || scan_literal(&at, "ERR") ||
	    scan_literal(&at, "0xfffffffffffffffe"))
		return NULL;
	if (!scan_count(&at, &value) || !scan_end(&at) ||
	    !counters_set(counters, counter, is_wide, value))
		return "this counter is left out: it cannot have that value";
	return NULL;
}

static void
scan_text(struct counter_text *text)
{
	struct listed_counters counters = { 0 };

	for (const char *line; (line = import_line(text->import));) {
		const char *fault = strncasecmp(line, "Port=", strlen("Port="))
					    ? read_counter(&counters, line)
					    : read_heading(text, &counters, line);

		if (fault)
			import_complain(text->import, text->import->line_number, "%s", fault);
	}
	counters_finish(text, &counters);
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

const struct importer pm_importer = {
	.name = ".pm",
	.gives = "counters",
	.file_names = { "*.pm" },
	.claims = is_own_line,
	.read = read_nodes,
	.add = add_counters,
};
