/* The text of ibqueryerrors, which prints only the counters that are over their thresholds. */
#include <ctype.h>
#include <string.h>

#include "fabric/counters.h"
#include "fabric/port.h"
#include "mad/bits.h"
#include "store/import/counter_text.h"
#include "store/import/diags/error_summary.h"
#include "store/import/diags/link_line.h"
#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

struct reader {
	struct counter_text *text;
	struct listed_counters counters;
	struct text name;     /* from the latest heading */
	uint64_t switch_guid; /* if that was a switch's */
	bool has_node_guids;  /* --counters gives these, where the other forms give ports' */
	bool awaits_link;     /* the listing's last line is the port just read */
	struct port *port;    /* with a topology, the port just read; or NULL */
	struct error_summary summary;
	VEC(struct far_end {
		size_t line; /* of the listing */
		struct slice name;
	})
	far_ends;
};

/* `GUID 0x2c90300300011 port ` */
static bool
scan_port_start(const char **at, uint64_t *guid)
{
	return scan_literal(at, "GUID") && scan_prefixed_guid(at, guid) && scan_literal(at, "port");
}

static bool
is_own_line(const char *line)
{
	uint64_t guid;

	return is_error_summary(line) || (scan_port_start(&line, &guid) && strstr(line, "=="));
}

/* `Errors for [0xGUID] "NAME"` */
static void
read_heading(struct reader *reader, const char *at)
{
	bool of_data = scan_literal(&at, "Data Counters for");
	struct slice name = { 0 };
	uint64_t guid = 0;

	if (!of_data && !scan_literal(&at, "Errors for"))
		return;
	scan_prefixed_guid(&at, &guid);
	scan_name(&at, '"', &name);
	reader->has_node_guids = of_data;
	reader->summary.is_of_traffic |= of_data;
	reader->switch_guid = of_data ? 0 : guid;
	reader->awaits_link = false;
	text_clear(&reader->name);
	text_add_bytes(&reader->name, name.start, name.length);
}

/*
 * `[PortRcvErrors == 212]` or `[PortXmitData == 1656 (6.469KB)]`. An error count has the second
 * form if it is from the 64-bit counter. Traffic always has, so only its value can tell.
 */
static bool
scan_counter(const char **at, struct listed_counters *counters)
{
	struct slice rounded = { 0 };
	enum counter counter;
	uint64_t value;
	bool is_wide;

	if (!scan_literal(at, "["))
		return false;

	struct slice name = scan_word(at);

	if (!scan_literal(at, "==") || !scan_count(at, &value))
		return false;
	scan_enclosed(at, '(', ')', &rounded);
	if (!scan_literal(at, "]"))
		return false;
	if (!counter_named(name, &counter, &is_wide))
		return true;
	is_wide = counter < COUNTER_XMIT_WAIT ? value != UINT32_MAX : rounded.start != NULL;
	return counters_set(counters, counter, is_wide, value) ||
	       counters_set(counters, counter, true, value);
}

static bool
is_counter(const char *line)
{
	return scan_literal(&line, "[") && isupper((unsigned char)*line);
}

/* Also those that a mail has wrapped onto lines of their own. Returns NULL, or what is wrong. */
static const char *
read_counters(struct reader *reader, const char *at)
{
	while (!scan_end(&at))
		if (!scan_counter(&at, &reader->counters))
			return "the rest of this port's counters cannot be read";
	return NULL;
}

static void
end_port_counters(struct reader *reader)
{
	const struct listed_counters *counters = &reader->counters;
	struct listed_port *line = counters_finish(reader->text, &reader->counters);

	if (counters->line_number && !reader->text->listing) {
		reader->port =
			import_find_port(reader->text->import, counters->guid, -1, counters->port);
		error_summary_add_port(&reader->summary, reader->port);
	}
	reader->counters = (struct listed_counters){ .lid = -1 };
	if (!line)
		return;

	struct listed_node *node = line->near.node;

	listing_describe(reader->text->listing, node,
			 (struct slice){ reader->name.data, reader->name.length });
	if (line->near.guid == reader->switch_guid)
		node->type = NODE_SWITCH;
	if (reader->has_node_guids) {
		node->guid_is_a_ports = false;
		line->near.guid = 0;
	}
	reader->awaits_link = true;
}

/* These return NULL, or what is wrong. */
static const char *
read_port(struct reader *reader, const char *at)
{
	struct listed_counters *counters = &reader->counters;
	bool has_guid = scan_port_start(&at, &counters->guid);
	struct listed_end end = LISTED_END;

	reader->awaits_link = false;
	reader->port = NULL;
	if (has_guid && scan_literal(&at, "ALL"))
		return NULL;
	if (!has_guid || !scan_port_or_label(&at, &end) || (end.label.length && !end.port) ||
	    !scan_literal(&at, ":"))
		return "these counters are left out: expected a GUID and a port number";
	counters->port = end.port;
	counters->line_number = reader->text->import->line_number;
	return read_counters(reader, at);
}

/* With a topology at hand, the cable is known already. */
static const char *
read_link(struct reader *reader, const char *at)
{
	struct listing *listing = reader->text->listing;
	struct link_line link;
	const char *fault = link_line_read(at, &link);

	if (!fault && reader->port && reader->port->number == link.port.near.port &&
	    port_rate(reader->port).speed == link.port.rate.speed)
		topology_store_could_be(reader->text->import, reader->port, link.port.could_be);
	if (fault || !reader->awaits_link)
		return fault;

	const struct listed_end *near = &vec_last(&listing->lines)->near;

	reader->awaits_link = false;
	if (link.port.near.port && near->port != link.port.near.port)
		return NULL;
	link.port.near.port = near->port;
	link.port.near.node = near->node;
	link.port.near.guid = near->guid;
	if (link.port.far.guid && link.port.far.port)
		vec_push(&reader->far_ends,
			 (struct far_end){ listing->lines.count,
					   listing_keep(listing, link.far_name, SMP_DATA_SIZE) });
	listing_add_port(listing, link.port);
	return NULL;
}

/* A far end has its port's GUID. Where nodes go by their own, only the LID shows them to be one. */
static void
place_far_ends(struct reader *reader)
{
	struct listing *listing = reader->text->listing;
	struct map by_lid = { 0 };

	vec_each (line, &listing->lines)
		if (!line->near.guid && is_unicast_lid(line->near.lid))
			map_put(&by_lid, (uint64_t)line->near.lid, line->near.node);
	vec_each (each, &reader->far_ends) {
		struct listed_end *far = &listing->lines.items[each->line].far;

		far->node = map_get(&by_lid, (uint64_t)far->lid);
		if (!far->node)
			listing_place(listing, far, each->name);
	}
	map_free(&by_lid);
}

static bool
starts_record(const char *line)
{
	return scan_literal(&line, "GUID 0x") || scan_literal(&line, "Link info:") ||
	       scan_literal(&line, "Errors for") || is_counter(line);
}

static bool
is_whole(const char *line)
{
	if (*line == 'L')
		return link_line_is_whole(line);
	if (*line == 'E')
		return line_ends_with(line, '"');
	return line_ends_with(line, ']') || line_ends_with(line, ':');
}

static const struct wrapping wrapping = { starts_record, is_whole, NULL };

static void
scan_text(struct counter_text *text)
{
	struct reader reader = { .text = text, .counters.lid = -1 };

	for (const char *line; (line = mailed_line(text->import, &wrapping));) {
		const char *fault = NULL, *rest = line;

		if (is_counter(line) && reader.counters.line_number)
			fault = read_counters(&reader, line);
		else if (*line && strncmp(line, "ibwarn:", strlen("ibwarn:")))
			end_port_counters(&reader);
		if (scan_literal(&rest, "Link info:"))
			fault = read_link(&reader, rest);
		else if (scan_literal(&rest, "GUID 0x"))
			fault = read_port(&reader, line);
		else if (!error_summary_read_line(&reader.summary, line))
			read_heading(&reader, line);
		reader.summary.has_bad_line |= fault != NULL;
		if (fault)
			import_complain(text->import, text->import->line_number, "%s", fault);
	}
	end_port_counters(&reader);
	if (text->listing) {
		place_far_ends(&reader);
		text->all_clear = error_summary_all_clear(&reader.summary, &text->listing->arena);
	} else {
		error_summary_apply(&reader.summary, text->import);
	}
	error_summary_free(&reader.summary);
	vec_free(&reader.far_ends);
	text_free(&reader.name);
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

const struct importer ibqueryerrors_importer = {
	.name = "ibqueryerrors",
	.gives = "counters",
	.claims = is_own_line,
	.read = read_nodes,
	.add = add_counters,
};
