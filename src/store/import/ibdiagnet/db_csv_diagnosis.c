/* The sections of ibdiagnet2.db_csv that only the checks use. */
#include <stdio.h>

#include "fabric/meter.h"
#include "store/import/ibdiagnet/db_csv.h"

/* A counter that was cleared between the readings has fallen, which is written as a huge rise. */
#define MOST_BELIEVABLE_RISE (UINT64_C(1) << 48)

static const struct db_column adaptive_columns[] = {
	{ "e", "E" },
	{ "fr_enabled", "FREnabled" },
	{ "by_sl_en", "BySLEn" },
	{ "enable_by_sl_mask", "EnableBySLMask" },
	{ 0 },
};

/* ibdiagnet gives no row to a switch that has it off. */
static void
conclude_adaptive(struct import *import)
{
	struct draft off = { 0 };

	draft_set(&off, AR_INFO_ENABLED, 0);
	draft_set(&off, AR_INFO_FAULT_ROUTING, 0);
	each_node (node, import->fabric)
		if (is_switch(node) && !record_find(node_query(node, &ar_info)))
			import_record(import, node_query(node, &ar_info), &off);
}

static void
read_adaptive(struct db_row *row)
{
	struct node *node = db_node(row, "NodeGUID");

	if (node && is_switch(node))
		import_record(row->import, node_query(node, &ar_info), &row->drafts[0]);
}

static uint64_t
rise_in(struct db_row *row, enum counter counter, const char *suffix)
{
	char heading[64];
	uint64_t rise;

	snprintf(heading, sizeof heading, "%s%s", counter_name(counter), suffix);
	return db_number(row, heading, UINT64_MAX, &rise) && rise < MOST_BELIEVABLE_RISE ? rise : 0;
}

/* How far each counter rose between ibdiagnet's two readings. */
static void
read_rises(struct db_row *row)
{
	struct port *port = db_port(row);
	uint64_t rises[COUNTER_COUNT] = { 0 };

	if (!port)
		return;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		uint64_t narrow = rise_in(row, counter, "");
		uint64_t wide =
			rise_in(row, counter, counter < COUNTER_XMIT_WAIT ? "Extended" : "Ext");

		rises[counter] = MAX(narrow, wide);
	}
	meter_set_rises(row->import->fabric, port, rises);
}

const struct db_section db_diagnosis_sections[] = {
	{ "PM_DELTA", read_rises, { { 0 } }, NULL },
	{ "AR_INFO", read_adaptive, { { &ar_info, adaptive_columns } }, conclude_adaptive },
	{ 0 },
};
