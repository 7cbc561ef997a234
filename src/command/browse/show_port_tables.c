/* The tables that each port has: VL arbitration, SL to VL, P_Keys and GUIDs. */
#include <inttypes.h>

#include "command/browse/show.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/qos_cells.h"
#include "mad/bits.h"

static bool
is_high(const struct entry *entry)
{
	return entry->record->index >= FIRST_HIGH_PART;
}

static unsigned
place_in_arbitration(const struct entry *entry)
{
	return entry->number -
	       (is_high(entry) ? FIRST_HIGH_PART : 1) * vl_arbitration_table.entries;
}

static void
fill_arbitration(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	const struct entry *entry = &context->entries[index];
	struct arbitration arbitration = arbitration_of(context->port);
	enum arbitration_priority priority = is_high(entry) ? ARBITRATION_HIGH : ARBITRATION_LOW;
	const struct arbitration_table *own = &arbitration.tables[priority];
	int64_t vl = entry_field(entry, VL_ARBITRATION_VL);
	int64_t weight = entry_field(entry, VL_ARBITRATION_WEIGHT);

	row_string(row, is_high(entry) ? "high" : "low");
	row_number(row, place_in_arbitration(entry));
	row_known(row, vl);
	row_known(row, weight);
	if (arbitration_takes_turns(&arbitration, vl, weight)) {
		row_load(row,
			 arbitration.has_tables ? (double)own->weights[vl] / own->all_weights : -1);
		row_share(row, arbitration_entry_share(&arbitration, priority, (unsigned)weight));
	} else {
		row_none(row);
		row_share(row, UNKNOWN_SHARE);
		row_show(row, weight ? "VL not in use" : "skipped");
		row->tone = TONE_DIM;
	}
	row_from_entry(row, entry);
}

void
show_arbitration_rules(struct report *report, const struct port *port,
		       const struct arbitration *arbitration)
{
	int packets = arbitration_high_packets(arbitration);
	struct text line = { 0 };

	if (arbitration->vl_count < 0 || arbitration->high_limit < 0)
		return;
	text_printf(&line, "%s has %d data VL%s. VLHighLimit is %d", port_phrase(port).text,
		    arbitration->vl_count, plural(arbitration->vl_count), arbitration->high_limit);
	if (arbitration->high_limit == UNLIMITED_HIGH_PRIORITY)
		text_add(&line, ": the low table is served only while the high one is idle");
	else if (packets > 0)
		text_printf(&line,
			    ": the high table may send %d packet%s of %s bytes before the low one "
			    "has a turn",
			    packets, plural(packets),
			    format_count((unsigned)arbitration->packet_bytes).text);
	report_line(report, TONE_PLAIN, "%s.", line.data);
	text_free(&line);
}

static void
fill_arbitration_facts(const struct table *table, size_t index, struct row *row)
{
	const struct arbitration *arbitration = table->context;

	(void)index;
	row_known(row, arbitration->vl_count);
	row_known(row, arbitration->high_limit);
	row_known(row, arbitration->packet_bytes);
}

void
show_arbitration_facts(struct report *report, const struct arbitration *arbitration)
{
	static const struct column columns[] = {
		{ "data_vls", NULL, 0 },
		{ "high_limit", NULL, 0 },
		{ "mtu", NULL, 0 },
	};

	report_facts(report, (struct table){ .key = "",
					     COLUMNS(columns),
					     .context = arena_copy(&report->arena, arbitration,
								   sizeof *arbitration),
					     .fill = fill_arbitration_facts });
	report_only_for(report, FOR_JSON);
}

void
show_arbitration(struct showing *showing)
{
	static const struct column columns[] = {
		{ "priority", "Priority", 0 },	 { "index", "Entry", COLUMN_RIGHT },
		{ "vl", "VL", COLUMN_RIGHT },	 { "weight", "Weight", COLUMN_RIGHT },
		{ "share", NULL, COLUMN_SHARE }, SHARE_COLUMNS("Share of the link", 0),
	};
	struct report *report = &showing->job->report;
	struct arbitration arbitration = arbitration_of(showing->port);
	entry_list entries = show_list_entries(showing, -1);
	int64_t low = port_field(showing->port, PORT_INFO_VL_LOW_CAP);
	int64_t high = port_field(showing->port, PORT_INFO_VL_HIGH_CAP);

	vec_keep(entry, &entries, place_in_arbitration(entry) < (is_high(entry) ? high : low));

	bool is_whole_page = entries.count && !showing->heading;

	if (is_whole_page)
		show_arbitration_rules(report, showing->port, &arbitration);
	show_entries(showing, &entries,
		     (struct table){ COLUMNS(columns), .fill = fill_arbitration });
	if (!is_whole_page)
		return;
	show_arbitration_facts(report, &arbitration);
	report_line(report, TONE_DIM, "Shares hold while every VL is busy.");
}

static void
fill_sl_to_vl(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	struct entry entry = context->entries[index];

	if (is_switch(context->port->node))
		row_number(row, entry.record->index);
	else
		row_none(row);
	row_number(row, entry.record->port);
	row_from_entry(row, &entry);
	row->bits = sl_to_vl_table.size * 8U;
	row_list(row);
	for (entry.at = 0; entry.at < SERVICE_LEVELS; entry.at++)
		row_list_number(row, (uint64_t)entry_field(&entry, 0, 4));

	struct text lanes = { 0 };

	for (entry.at = 0; entry.at < SERVICE_LEVELS; entry.at++)
		text_printf(&lanes, "%s%2d", entry.at ? " " : "", (int)entry_field(&entry, 0, 4));
	row_show(row, "%s", lanes.data);
	text_free(&lanes);
	text_clear(&row->help);
	text_add(&row->help,
		 "Under each service level, the VL on which it leaves; VL 15 drops it.");
}

void
show_sl_to_vl(struct showing *showing)
{
	static const struct column columns[] = {
		{ "in", "In", COLUMN_RIGHT },
		{ "out", "Out", COLUMN_RIGHT },
		{ "vls", "SL0 1  2  3  4  5  6  7  8  9 10 11 12 13 14 15", 0 },
	};
	entry_list entries = show_list_entries(showing, -1);

	vec_keep(entry, &entries, !entry->at);
	show_entries(showing, &entries, (struct table){ COLUMNS(columns), .fill = fill_sl_to_vl });
}

static void
fill_pkey(const struct table *table, size_t index, struct row *row)
{
	const struct entry *entry = &((const struct entry_table *)table->context)->entries[index];
	unsigned pkey = (unsigned)entry_field(entry, 0, 16);

	row_number(row, entry->number);
	row_printf(row, "0x%04x", pkey);
	row_printf(row, "0x%04x", pkey & PKEY_BASE);
	if ((pkey & PKEY_BASE) == PKEY_BASE)
		row_show(row, "0x7fff (default)");
	row_string(row, pkey & PKEY_FULL ? "full" : "limited");
	row_from_entry(row, entry);
}

void
show_pkeys(struct showing *showing)
{
	static const struct column columns[] = {
		{ "index", "Index", COLUMN_RIGHT },
		{ "pkey", "P_Key", 0 },
		{ "partition", "Partition", 0 },
		{ "membership", "Membership", 0 },
	};
	entry_list entries = show_list_entries(showing, pkey_capacity(showing->port));

	vec_keep(entry, &entries, entry_field(entry, 1, 15) > 0);
	show_entries(showing, &entries,
		     (struct table){ .empty = "The port is in no partition.",
				     COLUMNS(columns),
				     .fill = fill_pkey });
}

static uint64_t
guid_of(const struct entry *entry)
{
	return bits_get(entry->record->bytes, entry->at * 64, 64);
}

static void
fill_guid(const struct table *table, size_t index, struct row *row)
{
	const struct entry *entry = &((const struct entry_table *)table->context)->entries[index];

	row_number(row, entry->number);
	row_guid(row, guid_of(entry));
	row_string(row, entry->number ? "alias" : "the port's own");
	row_from_entry(row, entry);
}

void
show_guids(struct showing *showing)
{
	static const struct column columns[] = {
		{ "index", "Index", COLUMN_RIGHT },
		{ "guid", "GUID", 0 },
		{ NULL, "Kind", 0 },
	};
	entry_list entries =
		show_list_entries(showing, port_field(end_port(showing->port), PORT_INFO_GUID_CAP));

	vec_keep(entry, &entries, guid_of(entry));
	show_entries(showing, &entries,
		     (struct table){ .empty = "The port's GUID table is empty.",
				     COLUMNS(columns),
				     .fill = fill_guid });
}
