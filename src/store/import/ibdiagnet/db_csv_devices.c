/* The sections of ibdiagnet2.db_csv on each device's firmware and temperature. */
#include <string.h>

#include "fabric/physical/registers.h"
#include "store/import/ibdiagnet/db_csv.h"

enum { HOTTEST_C = 255 };

/* clang-format off */
#define RELEASE(heading, field) \
	{ heading "Major", field "Major" }, { heading "Minor", field "Minor" }, \
	{ heading "SubMinor", field "SubMinor" }

static const struct db_column general_columns[] = {
	{ "HWInfo_DeviceID", "DeviceID" }, { "HWInfo_DeviceHWRevision", "HWRevision" },
	{ "HWInfo_UpTime", "Uptime" }, { "FWInfo_BuildID", "BuildID" }, { "FWInfo_Year", "Year" },
	{ "FWInfo_Month", "Month" }, { "FWInfo_Day", "Day" }, { "FWInfo_Hour", "Hour" },
	{ "FWInfo_INI_File_Version", "INIFileVersion" }, RELEASE("FWInfo_", "FW"),
	RELEASE("FWInfo_Extended_", "ExtendedFW"), RELEASE("SWInfo_", "SW"),
	{ "CapabilityMask_0", "CapabilityMask0" }, { "CapabilityMask_1", "CapabilityMask1" },
	{ "CapabilityMask_2", "CapabilityMask2" }, { "CapabilityMask_3", "CapabilityMask3" }, { 0 },
};
/* clang-format on */

static void
read_general_info(struct db_row *row)
{
	struct node *node = db_node(row, "NodeGUID");
	const char *psid = db_text(row, "FWInfo_PSID");

	if (!node)
		return;
	if (psid && strcmp(psid, "UNKNOWN"))
		draft_set_text(&row->drafts[0], GENERAL_INFO_PSID, psid);
	import_record(row->import, node_query(node, &general_info), &row->drafts[0]);
}

static void
read_temperature(struct db_row *row)
{
	struct node *node = db_node(row, "NodeGUID");
	struct draft draft = { 0 };
	uint64_t degrees;

	if (!node || !db_number(row, "CurrentTemperature", HOTTEST_C, &degrees))
		return;
	draft_set(&draft, MTMP_TEMPERATURE, degrees * 8);
	import_record(row->import, register_query(node->ports, &mtmp), &draft);
}

const struct db_section db_device_sections[] = {
	{ "NODES_INFO", read_general_info, .layouts = { { &general_info, general_columns } } },
	{ "TEMP_SENSING", .read = read_temperature },
	{ 0 },
};
