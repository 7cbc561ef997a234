/* The tables that each port has: VL arbitration, SL to VL, P_Keys and GUIDs. */
#include <inttypes.h>

#include "command/browse/show.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "mad/bits.h"

enum { FIRST_HIGH_PART = 3, SERVICE_LEVELS = 16, DROPPING_LANE = 15 };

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

/* Lanes that the port does not operate get no turn, whatever their weight. */
static bool
takes_turns(const struct port *port, const struct entry *entry)
{
	int64_t operational = port_field(port, PORT_INFO_OPERATIONAL_VLS);
	int64_t lanes = operational > 0 && operational < 5 ? 1 << (operational - 1) : DROPPING_LANE;

	return entry_field(entry, VL_ARBITRATION_VL) < lanes &&
	       entry_field(entry, VL_ARBITRATION_WEIGHT) > 0;
}

static void
fill_arbitration(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	const struct entry *entry = &context->entries[index];
	int64_t lane = entry_field(entry, VL_ARBITRATION_VL), of_lane = 0, of_all = 0;

	for (size_t i = 0; i < table->row_count; i++) {
		const struct entry *other = &context->entries[i];
		int64_t weight = entry_field(other, VL_ARBITRATION_WEIGHT);

		if (is_high(other) != is_high(entry) || !takes_turns(context->port, other))
			continue;
		of_all += weight;
		of_lane += entry_field(other, VL_ARBITRATION_VL) == lane ? weight : 0;
	}
	row_string(row, is_high(entry) ? "high" : "low");
	row_number(row, place_in_arbitration(entry));
	row_known(row, lane);
	row_known(row, entry_field(entry, VL_ARBITRATION_WEIGHT));
	if (takes_turns(context->port, entry) && of_all) {
		row_load(row, (double)of_lane / (double)of_all);
	} else {
		row_none(row);
		row_show(row,
			 entry_field(entry, VL_ARBITRATION_WEIGHT) ? "VL not in use" : "skipped");
		row->tone = TONE_DIM;
	}
	row_from_entry(row, entry);
}

void
show_arbitration(struct showing *showing)
{
	static const struct column columns[] = {
		{ "priority", "Priority", 0 },
		{ "index", "Entry", COLUMN_RIGHT },
		{ "vl", "VL", COLUMN_RIGHT },
		{ "weight", "Weight", COLUMN_RIGHT },
		{ "share", "The VL's share", COLUMN_RIGHT | COLUMN_SHARE },
	};
	entry_list entries = show_list_entries(showing, -1);
	int64_t low = port_field(showing->port, PORT_INFO_VL_LOW_CAP);
	int64_t high = port_field(showing->port, PORT_INFO_VL_HIGH_CAP);

	vec_keep(entry, &entries, place_in_arbitration(entry) < (is_high(entry) ? high : low));
	show_entries(showing, &entries,
		     (struct table){ COLUMNS(columns), .fill = fill_arbitration });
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
