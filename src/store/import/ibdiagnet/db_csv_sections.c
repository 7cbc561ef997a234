/* What the rows of each section of ibdiagnet2.db_csv put into the model. No key is read. */
#include <inttypes.h>
#include <string.h>

#include "fabric/port.h"
#include "fabric/tables.h"
#include "mad/bits.h"
#include "mad/pma.h"
#include "store/import/ibdiagnet/db_csv.h"

enum { MOST_PKEYS = 2048, FDR10_IN_THIRD_BYTE = 1 << 16 };

/* A column without a field has the field's name. */
/* clang-format off */
static const struct db_column node_columns[] = {
	{ "BaseVersion", "BaseVers" }, { "ClassVersion", "ClassVers" }, { "NodeType", NULL },
	{ "NumPorts", NULL }, { "SystemImageGUID", "SystemGuid" }, { "NodeGUID", "Guid" },
	{ "PartitionCap", "PartCap" }, { "DeviceID", "DevId" }, { "Revision", NULL },
	{ "VendorID", "VendorId" }, { 0 },
};

static const struct db_column port_columns[] = {
	{ "GIDPrfx", "GidPrefix" }, { "LID", "Lid" }, { "MSMLID", "SMLid" }, { "CapMsk", "CapMask" },
	{ "DiagCode", NULL }, { "M_KeyLeasePeriod", "MkeyLeasePeriod" },
	{ "LocalPortNum", "LocalPort" }, { "LinkWidthEn", "LinkWidthEnabled" },
	{ "LinkWidthSup", "LinkWidthSupported" }, { "LinkWidthActv", "LinkWidthActive" },
	{ "PortState", "LinkState" }, { "PortPhyState", "PhysLinkState" },
	{ "LinkDownDefState", NULL }, { "MKeyProtBits", "ProtectBits" }, { "LMC", NULL },
	{ "NMTU", "NeighborMTU" }, { "MSMSL", "SMSL" }, { "VLCap", NULL }, { "InitType", NULL },
	{ "VLHighLimit", NULL }, { "VLArbHighCap", NULL }, { "VLArbLowCap", NULL },
	{ "InitTypeReply", "InitReply" }, { "MTUCap", "MtuCap" }, { "VLStallCnt", "VLStallCount" },
	{ "HoQLife", "HoqLife" }, { "OpVLs", "OperVLs" }, { "PartEnfInb", "PartEnforceInb" },
	{ "PartEnfOutb", "PartEnforceOutb" }, { "FilterRawInb", NULL }, { "FilterRawOutb", NULL },
	{ "MKeyViolations", "MkeyViolations" }, { "PKeyViolations", "PkeyViolations" },
	{ "QKeyViolations", "QkeyViolations" }, { "GUIDCap", "GuidCap" },
	{ "ClientReregister", NULL },
	{ "MulticastPKeyTrapSuppressionEnabled", "McastPkeyTrapSuppressionEnabled" },
	{ "SubnTmo", "SubnetTimeout" }, { "RespTimeValue", "RespTimeVal" },
	{ "LocalPhyError", "LocalPhysErr" }, { "OverrunErrs", "OverrunErr" },
	{ "MaxCreditHint", NULL }, { "LinkRoundTripLatency", "RoundTrip" },
	{ "CapMsk2", "CapabilityMask2" }, { 0 },
};

static const struct db_column mellanox_columns[] = {
	{ "StateChangeEnable", NULL }, { "LinkSpeedSupported", NULL }, { "LinkSpeedEnabled", NULL },
	{ "LinkSpeedActive", NULL }, { 0 },
};

#define FEC_COLUMNS(speed) { speed "FECModeSupported", NULL }, { speed "FECModeEnabled", NULL }
static const struct db_column extended_columns[] = {
	{ "CapabilityMask", "CapMask" }, { "FECModeActive", NULL }, FEC_COLUMNS("FDR"),
	FEC_COLUMNS("EDR"), FEC_COLUMNS("HDR"), FEC_COLUMNS("NDR"), { 0 },
};

static const struct db_column switch_columns[] = {
	{ "LinearFDBCap", "LinearFdbCap" }, { "RandomFDBCap", "RandomFdbCap" },
	{ "MCastFDBCap", "McastFdbCap" }, { "LinearFDBTop", "LinearFdbTop" }, { "DefPort", NULL },
	{ "DefMCastPriPort", "DefMcastPrimPort" }, { "DefMCastNotPriPort", "DefMcastNotPrimPort" },
	{ "LifeTimeValue", "LifeTime" }, { "PortStateChange", "StateChange" },
	{ "OptimizedSLVLMapping", "OptSLtoVLMapping" }, { "LidsPerPort", NULL },
	{ "PartEnfCap", "PartEnforceCap" }, { "InbEnfCap", "InboundPartEnf" },
	{ "OutbEnfCap", "OutboundPartEnf" }, { "FilterRawInbCap", "FilterRawInbound" },
	{ "FilterRawOutbCap", "FilterRawOutbound" }, { "ENP0", "EnhancedPort0" },
	{ "MCastFDBTop", "MulticastFDBTop" }, { 0 },
};

static const struct db_column sm_columns[] = {
	{ "GUID", "SmInfoGuid" }, { "ActCount", "SmActivity" }, { "Priority", "SmPriority" },
	{ "SmState", NULL }, { 0 },
};

#define ERROR_COLUMNS(AS) \
	AS("SymbolErrorCounter"), AS("LinkErrorRecoveryCounter"), AS("LinkDownedCounter"), \
	AS("PortRcvErrors"), AS("PortRcvRemotePhysicalErrors"), AS("PortRcvSwitchRelayErrors"), \
	AS("PortXmitDiscards"), AS("PortXmitConstraintErrors"), AS("PortRcvConstraintErrors"), \
	AS("LocalLinkIntegrityErrors"), AS("ExcessiveBufferOverrunErrors"), AS("VL15Dropped"), \
	AS("QP1Dropped"), AS("PortXmitWait")
#define TRAFFIC_COLUMNS(AS) \
	AS("PortXmitData"), AS("PortRcvData"), AS("PortXmitPkts"), AS("PortRcvPkts")
#define PLAIN(name) { name, name }
#define EXT(name) { name "Ext", name }
#define EXTENDED(name) { name "Extended", name }

static const struct db_column narrow_columns[] = {
	ERROR_COLUMNS(PLAIN), TRAFFIC_COLUMNS(PLAIN),
	{ "link_down_counter", "LinkDownedCounter" }, { "port_xmit_discard", "PortXmitDiscards" },
	{ "excessive_buffer_errors", "ExcessiveBufferOverrunErrors" }, { 0 },
};
static const struct db_column wide_columns[] = {
	ERROR_COLUMNS(EXT), TRAFFIC_COLUMNS(EXTENDED), PLAIN("PortUnicastXmitPkts"),
	PLAIN("PortUnicastRcvPkts"), PLAIN("PortMulticastXmitPkts"), PLAIN("PortMulticastRcvPkts"),
	{ 0 },
};
/* clang-format on */

struct node *
db_node(struct db_row *row, const char *guid_heading)
{
	uint64_t guid;

	if (!db_key(row, guid_heading, UINT64_MAX, &guid))
		return NULL;

	struct node *node = fabric_node(row->import->fabric, guid);

	if (!node)
		import_complain(row->import, row->import->line_number,
				"this row is left out: NODES does not list 0x%016" PRIx64, guid);
	return node;
}

static struct port *
port_named(struct db_row *row, const char *guid_heading, const char *port_heading)
{
	struct node *node = db_node(row, guid_heading);
	uint64_t number;

	if (!node || !db_key(row, port_heading, node->port_count, &number))
		return NULL;
	if (number || is_switch(node))
		return &node->ports[number];
	import_complain(row->import, row->import->line_number,
			"this row is left out: only a switch has a port 0");
	return NULL;
}

/* Each section has its own word for it. */
struct port *
db_port(struct db_row *row)
{
	if (db_text(row, "PortNumber"))
		return port_named(row, "NodeGUID", "PortNumber");
	if (!db_text(row, "PortNum") && db_text(row, "LocalPortNum"))
		return port_named(row, "NodeGUID", "LocalPortNum");
	return port_named(row, "NodeGUID", "PortNum");
}

static struct slice
slice_of(const char *string)
{
	return (struct slice){ string, string ? strlen(string) : 0 };
}

static void
read_run(struct db_row *row)
{
	const char *date = db_text(row, "Date");

	row->import->fabric->taken_us = date ? parse_date_us(date) : 0;
}

static void
read_node(struct db_row *row)
{
	struct import *import = row->import;
	struct draft *info = &row->drafts[0];
	uint64_t guid, type, port_count, port_guid, arrival;

	if (!db_key(row, "NodeGUID", UINT64_MAX, &guid) ||
	    !db_key(row, "NodeType", NODE_ROUTER, &type) ||
	    !db_key(row, "NumPorts", MOST_PORTS, &port_count))
		return;
	if (!type || !port_count || fabric_node(import->fabric, guid)) {
		import_complain(import, import->line_number, "this row is left out: %s",
				type && port_count ? "an earlier node has its GUID"
						   : "NodeType and NumPorts cannot be 0");
		return;
	}

	struct node *node = import_node(import, guid, (enum node_type)type, (unsigned)port_count);

	if (!node)
		return;
	import_description(import, node, slice_of(db_text(row, "NodeDesc")));

	bool has_arrival = db_number(row, "LocalPortNum", port_count, &arrival);
	struct port *port = has_arrival && arrival ? end_port(&node->ports[arrival]) : NULL;

	if (has_arrival)
		draft_set(info, NODE_INFO_LOCAL_PORT, arrival);
	/* Only the switch that ibdiagnet ran on is entered by its port 0. */
	if (has_arrival && !arrival && is_switch(node) && !node->index)
		import->fabric->local = &node->ports[0];
	if ((port || is_switch(node)) && db_number(row, "PortGUID", UINT64_MAX, &port_guid))
		draft_set(info, NODE_INFO_PORT_GUID, port_guid);
	import_record(import, port_query(port ? port : node_main_port(node), &node_info), info);
}

static void
store_drafts(struct db_row *row, const struct port *port)
{
	static const struct draft empty;

	for (size_t i = 0; i < MOST_DB_LAYOUTS; i++)
		if (memcmp(row->drafts[i].known, empty.known, sizeof empty.known))
			import_record(row->import,
				      port_query(port, row->section->layouts[i].attribute),
				      &row->drafts[i]);
}

void
db_read_port_attributes(struct db_row *row)
{
	struct port *port = db_port(row);

	if (port)
		store_drafts(row, port);
}

/* Some firmware leaves a 64-bit error counter at zero while the narrow one counts. */
static void
read_counters(struct db_row *row)
{
	struct draft *narrow = &row->drafts[0], *wide = &row->drafts[1];

	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++) {
		const struct field *short_one = counter_narrow(counter);
		const struct field *long_one = counter_wide(counter);

		if (bits_get(wide->bytes, long_one->bit, long_one->bits) >=
		    bits_get(narrow->bytes, short_one->bit, short_one->bits))
			continue;
		bits_set(wide->bytes, long_one->bit, long_one->bits, 0);
		bits_set(wide->known, long_one->bit, long_one->bits, 0);
	}
	db_read_port_attributes(row);
}

static void
add_fdr10(struct db_row *row)
{
	draft_set(&row->drafts[0], PORT_INFO_SPEED_ACTIVE, BASIC_SPEED_QDR);
	draft_set(&row->drafts[1], MELLANOX_SPEED_ACTIVE, 1);
}

/* One number holds the basic speeds, the extended ones in its second byte, and XDR in its fourth.
 */
static void
add_speeds(struct db_row *row)
{
	static const struct {
		const char *heading;
		struct {
			unsigned bit, width;
		} parts[3];
	} aspects[] = {
		{ "LinkSpeedActv",
		  { { PORT_INFO_SPEED_ACTIVE },
		    { PORT_INFO_SPEED_EXT_ACTIVE },
		    { PORT_INFO_SPEED_EXT2_ACTIVE } } },
		{ "LinkSpeedEn",
		  { { PORT_INFO_SPEED_ENABLED },
		    { PORT_INFO_SPEED_EXT_ENABLED },
		    { PORT_INFO_SPEED_EXT2_ENABLED } } },
		{ "LinkSpeedSup",
		  { { PORT_INFO_SPEED_SUPPORTED },
		    { PORT_INFO_SPEED_EXT_SUPPORTED },
		    { PORT_INFO_SPEED_EXT2_SUPPORTED } } },
	};
	static const unsigned shifts[] = { 0, 8, 24 };
	uint64_t speeds;

	for (size_t i = 0; i < COUNT(aspects); i++) {
		if (!db_number(row, aspects[i].heading, UINT32_MAX, &speeds))
			continue;
		/* Older versions know nothing of XDR, so a zero there says nothing. */
		bool has_xdr = speeds >> shifts[2];
		size_t part_count = has_xdr ? 3 : 2;

		for (size_t part = 0; part < part_count; part++)
			draft_set(&row->drafts[0], aspects[i].parts[part].bit,
				  aspects[i].parts[part].width, speeds >> shifts[part]);
		if (!i && speeds & FDR10_IN_THIRD_BYTE)
			add_fdr10(row);
	}
}

static void
read_port(struct db_row *row)
{
	struct port *port = db_port(row);
	const struct record *sibling = NULL;
	struct draft info = { 0 };
	uint64_t guid;

	if (!port)
		return;
	add_speeds(row);
	store_drafts(row, port);
	if (port != end_port(port) || port->guid || !db_number(row, "PortGuid", UINT64_MAX, &guid))
		return;
	/* NODES has one row for an adapter, and its other ports differ only in their GUIDs. */
	each_port (other, port->node)
		if (!sibling)
			sibling = record_find(port_query(other, &node_info));
	if (sibling) {
		memcpy(info.bytes, sibling->bytes, node_info.size);
		memcpy(info.known, record_mask(sibling), node_info.size);
		draft_set(&info, NODE_INFO_LOCAL_PORT, port->number);
	}
	draft_set(&info, NODE_INFO_PORT_GUID, guid);
	import_record(row->import, port_query(port, &node_info), &info);
}

static void
read_switch(struct db_row *row)
{
	struct node *node = db_node(row, "NodeGUID");

	if (node && is_switch(node))
		import_record(row->import, node_query(node, &switch_info), &row->drafts[0]);
	else if (node)
		import_complain(row->import, row->import->line_number,
				"this row is left out: %s is not a switch", node->name);
}

static void
read_link(struct db_row *row)
{
	struct port *a = port_named(row, "NodeGuid1", "PortNum1");
	struct port *b = a ? port_named(row, "NodeGuid2", "PortNum2") : NULL;

	if (b && a->number && b->number)
		import_cable(row->import, row->import->line_number, a, b);
	else if (b)
		import_complain(row->import, row->import->line_number,
				"this cable is left out: a switch's port 0 has none");
}

static void
read_label(struct db_row *row)
{
	struct port *port = db_port(row);

	if (port)
		import_label(row->import, port, slice_of(db_text(row, "Label")));
}

/* Only the entries in use are listed, so the rest of the port's table is empty. */
static void
start_pkey_table(struct db_row *row, struct query query, int entries)
{
	struct draft empty = { 0 };

	memset(empty.known, UINT8_MAX, sizeof empty.known);
	for (query.index = 0; (int)query.index * PKEYS_PER_BLOCK < entries; query.index++)
		if (!record_find(query))
			import_record(row->import, query, &empty);
}

static void
read_pkey(struct db_row *row)
{
	struct port *port = db_port(row);
	uint64_t block, index, pkey, full;
	struct draft entry = { 0 };

	/* A port whose rows are missing would seem to have left its partitions. */
	if (row->is_cut || !port ||
	    !db_key(row, "BlockNum", MOST_PKEYS / PKEYS_PER_BLOCK - 1, &block) ||
	    !db_key(row, "Index", MOST_PKEYS - 1, &index) ||
	    !db_key(row, "PKey", UINT16_MAX, &pkey) || !db_key(row, "Membership", 1, &full))
		return;

	struct query query = port_query(port, &pkey_table);

	if (!record_find(query))
		start_pkey_table(row, query, MIN(pkey_capacity(port), MOST_PKEYS));
	query.index = (unsigned)block;
	draft_set(&entry, (unsigned)index % PKEYS_PER_BLOCK * 16, 16,
		  pkey | (full ? PKEY_FULL : 0));
	import_record(row->import, query, &entry);
}

const struct db_section db_fabric_sections[] = {
	{ "RUN_INFO", read_run, { { 0 } }, NULL },
	{ "NODES", read_node, { { &node_info, node_columns } }, NULL },
	{ "PORTS",
	  read_port,
	  { { &port_info, port_columns }, { &mellanox_port_info, NULL } },
	  NULL },
	{ "SWITCHES", read_switch, { { &switch_info, switch_columns } }, NULL },
	{ "LINKS", read_link, { { 0 } }, NULL },
	{ "EXTENDED_PORT_INFO",
	  db_read_port_attributes,
	  { { &mellanox_port_info, mellanox_columns } },
	  NULL },
	{ "PORT_INFO_EXTENDED",
	  db_read_port_attributes,
	  { { &port_info_extended, extended_columns } },
	  NULL },
	{ "PORT_HIERARCHY_INFO", read_label, { { 0 } }, NULL },
	{ "SM_INFO", db_read_port_attributes, { { &sm_info, sm_columns } }, NULL },
	{ "PKEY", read_pkey, { { 0 } }, NULL },
	{ "PM_INFO",
	  read_counters,
	  { { &port_counters, narrow_columns }, { &port_counters_extended, wide_columns } },
	  NULL },
	{ 0 },
};
