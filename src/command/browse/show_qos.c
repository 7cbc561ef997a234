/* `show qos`: from each SL to its VL, that VL's weights, and its share of the link. */
#include "command/browse/show.h"
#include "diagnose/partitions.h"
#include "diagnose/routing/path_qos.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/qos_cells.h"
#include "live/sa.h"
#include "mad/field.h"

enum { PORT_SET_SIZE = 256 / 8 };

/* On a switch, one SL can leave on several VLs, depending on the port that it came in by. */
struct mapping {
	unsigned sl;
	int vl;
	uint8_t inputs[PORT_SET_SIZE]; /* as format_members() takes them */
};

struct partition_sl {
	uint16_t partition;
	int sl; /* -1 if unknown */
};

struct qos_page {
	const struct port *port;
	struct arbitration arbitration;
	struct mapping *mappings;
	struct partition_sl *partitions; /* of an adapter's port */
	size_t partition_count;
	bool depends_on_input;
};

typedef VEC(struct mapping) mapping_list;

static unsigned
last_input(const struct port *port)
{
	return is_switch(port->node) ? port->node->port_count : 0;
}

static void
add_mappings(mapping_list *mappings, const struct port *port, unsigned sl)
{
	size_t first = mappings->count;

	for (unsigned in = 0; in <= last_input(port); in++) {
		int vl = sl_vl(port, in, sl);
		size_t at = first;

		/* No packet leaves by the port that it came in by, and port 0 may have no table. */
		if (is_switch(port->node) && (in == port->number || (!in && vl < 0)))
			continue;
		while (at < mappings->count && mappings->items[at].vl != vl)
			at++;
		if (at == mappings->count)
			vec_push(mappings, (struct mapping){ sl, vl, { 0 } });
		mappings->items[at].inputs[PORT_SET_SIZE - 1 - in / 8] |= (uint8_t)(1 << in % 8);
	}
}

static bool
has_input(const struct mapping *mapping, unsigned in)
{
	return mapping->inputs[PORT_SET_SIZE - 1 - in / 8] >> in % 8 & 1;
}

static void
add_inputs(struct row *row, const struct qos_page *page, const struct mapping *mapping)
{
	struct text inputs = { 0 };

	if (!page->depends_on_input) {
		row_none(row);
		return;
	}
	row_list(row);
	for (unsigned in = 0; in <= last_input(page->port); in++)
		if (has_input(mapping, in))
			row_list_number(row, in);
	format_members(&inputs, mapping->inputs, PORT_SET_SIZE, 0);
	row_show(row, "%s", inputs.data);
	text_free(&inputs);
}

static void
add_weight(struct row *row, const struct qos_page *page, struct sl_exit exit,
	   enum arbitration_priority priority)
{
	if (exit.fate == SL_DROPPED || page->arbitration.lacks_tables)
		row_none(row);
	else if (exit.vl < 0 || !page->arbitration.has_tables)
		row_unknown(row);
	else
		row_number(row, page->arbitration.tables[priority].weights[exit.vl]);
}

static void
add_partitions(struct row *row, const struct qos_page *page, unsigned sl)
{
	struct text names = { 0 };
	char digits[8];

	if (is_switch(page->port->node)) {
		row_none(row);
		return;
	}
	row_list(row);
	for (size_t i = 0; i < page->partition_count; i++) {
		if (page->partitions[i].sl != (int)sl)
			continue;
		snprintf(digits, sizeof digits, "0x%04x", page->partitions[i].partition);
		row_list_string(row, digits);
		text_separate(&names, ", ");
		text_add(&names, digits);
	}
	row_show(row, "%s", text_string(&names));
	text_free(&names);
}

static void
explain(struct row *row, unsigned sl, struct sl_exit exit)
{
	if (sl_is_blocked(exit.fate)) {
		text_printf(&row->help, "SL %u maps to ", sl);
		sl_add_cause(&row->help, exit);
		text_add_char(&row->help, '.');
	} else if (exit.fate == SL_SENT && !exit.share.most) {
		row_show(row, "sent if high is idle");
		row_tone(row, TONE_WARNING);
		text_add(&row->help,
			 "VLHighLimit is 255, so the high table can take the whole link.");
	} else {
		text_add(&row->help, "High and Low are the VL's weights in the two arbitration "
				     "tables, in units of 64 bytes.");
	}
}

static void
fill_mapping(const struct table *table, size_t index, struct row *row)
{
	const struct qos_page *page = table->context;
	const struct mapping *mapping = &page->mappings[index];
	struct sl_exit exit = sl_exit_on(&page->arbitration, mapping->vl);

	row_number(row, mapping->sl);
	add_inputs(row, page, mapping);
	row_known(row, exit.vl);
	add_weight(row, page, exit, ARBITRATION_HIGH);
	add_weight(row, page, exit, ARBITRATION_LOW);
	row_share(row, exit.share);
	row_sl_fate(row, exit.fate);
	explain(row, mapping->sl, exit);
	add_partitions(row, page, mapping->sl);
}

/* As sa_path_sls(). */
static uint16_t
partition_sls(struct job *job, const struct port *port, struct path_question question)
{
	if (!fabric_can_ask(job->fabric))
		return sa_path_usual_sls(job->fabric, question.partition);

	const struct sa_path *path = sa_want_path(job->fabric, question, &job->need);

	if (sa_path_is_refused(path) && question.to_lid)
		path_qos_explain_refusal(job->fabric, path, sl_mapped_to_drop(port, 0), &job->need);
	return sa_path_sls(path);
}

/* A program that asks the SA gets the SL of its partition, so that tells whose traffic an SL is. */
static void
learn_partitions(struct job *job, struct port *port, struct qos_page *page)
{
	VEC(struct partition_sl) found = { 0 };
	port_keys_list keys = { 0 };

	port_keys_add(&keys, job->fabric, port, &job->need);
	vec_each (key, &keys.items[0].own) {
		uint16_t lid = (uint16_t)port_lid(port), partition = *key & PKEY_BASE;
		/* Only a full member has a path to itself. */
		struct path_question question = { lid, *key & PKEY_FULL ? lid : 0,
						  .partition = partition };
		int sl = sl_only(partition_sls(job, port, question));

		vec_push(&found, (struct partition_sl){ partition, sl });
	}
	page->partition_count = found.count;
	page->partitions = report_keep(&job->report, &found);
	port_keys_free(&keys);
}

static void
add_unknown_partitions(struct report *report, const struct qos_page *page)
{
	struct text names = { 0 };

	for (size_t i = 0; i < page->partition_count; i++) {
		if (page->partitions[i].sl >= 0)
			continue;
		text_separate(&names, ", ");
		text_printf(&names, "0x%04x", page->partitions[i].partition);
	}
	if (names.length)
		report_line(report, TONE_DIM, "No SL is known from the SA for %s.", names.data);
	text_free(&names);
}

static void
add_table(struct report *report, struct qos_page *page, mapping_list *mappings, const char *if_none)
{
	const struct column columns[] = {
		{ "sl", "SL", COLUMN_RIGHT },
		{ "in", page->depends_on_input ? "From ports" : NULL, COLUMN_SHRINK },
		{ "vl", "VL", COLUMN_RIGHT },
		{ "high_weight", "High", COLUMN_RIGHT },
		{ "low_weight", "Low", COLUMN_RIGHT },
		SHARE_COLUMNS("VL's share", 0),
		{ "fate", "Fate", 0 },
		{ "partitions", page->partition_count ? "Partitions" : NULL, COLUMN_SHRINK },
	};
	size_t count = mappings->count;

	page->mappings = report_keep(report, mappings);
	report_table(report,
		     (struct table){ .key = "entries",
				     .empty = if_none,
				     .columns = arena_copy(&report->arena, columns, sizeof columns),
				     .column_count = COUNT(columns),
				     .row_count = count,
				     .context = page,
				     .fill = fill_mapping });
}

/* Returns NULL, or why the port has no SLs to show. */
static const char *
list_mappings(struct job *job, struct port *port, mapping_list *mappings)
{
	const char *why_not = blocks_want(job->fabric, port, &sl_to_vl_table, &job->need);
	bool is_any_known = false;

	blocks_want(job->fabric, port, &vl_arbitration_table, &job->need);
	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++)
		add_mappings(mappings, port, sl);
	vec_each (mapping, mappings)
		is_any_known |= mapping->vl >= 0;
	/* The rows come together, since a part of a switch's tables would look like a difference.
	 */
	if (is_any_known && (!job->need.waiting || job->need.since_us))
		return NULL;
	mappings->count = 0;
	if (why_not || job->need.waiting)
		return why_not;
	why_not = fabric_can_ask(job->fabric) ? "The port did not give its SL-to-VL table."
					      : "This file does not hold SLtoVLMappingTable.";
	report_quiet_partial(&job->report, "%s", why_not);
	return why_not;
}

void
show_qos(struct job *job, struct port *port)
{
	struct report *report = &job->report;
	struct qos_page *page = arena_alloc(&report->arena, sizeof *page);
	mapping_list mappings = { 0 };
	const char *why_not = list_mappings(job, port, &mappings);
	bool has_rows = mappings.count;

	page->port = port;
	page->arbitration = arbitration_of(port);
	page->depends_on_input = mappings.count > SERVICE_LEVELS;
	if (!why_not && !is_switch(port->node) && is_unicast_lid(port_lid(port)))
		learn_partitions(job, port, page);
	if (has_rows)
		show_arbitration_rules(report, port, &page->arbitration);
	add_table(report, page, &mappings, why_not);
	if (!has_rows)
		return;
	show_arbitration_facts(report, &page->arbitration);
	report_line(report, TONE_DIM,
		    "Shares hold while every VL is busy. SLs on one VL divide its share.");
	if (!job->need.waiting)
		add_unknown_partitions(report, page);
}
