/* What SMPs carry, with the meaning of each modifier. The rows are mostly in the other smp files.
 */
#include "mad/families.h"

/* clang-format off */
static const struct name arbitration_parts[] = {
	{ 1, "low priority, entries 0-31" }, { 2, "low priority, entries 32-63" },
	{ 3, "high priority, entries 0-31" }, { 4, "high priority, entries 32-63" }, { 0 },
};
static const struct name sm_controls[] = {
	{ 0, "none" }, { 1, "handover" }, { 2, "acknowledge" }, { 3, "disable" }, { 4, "standby" },
	{ 5, "discover" }, { 0 },
};

#define NUMBER(name, bit, bits) { name, bit, bits, .show = SHOW_DEC }
static const struct field by_port[] = { NUMBER("port", 1, 31), NUMBER("extended speeds", 0, 1) };
static const struct field by_block[] = { NUMBER("block", 16, 16) };
static const struct field by_port_and_block[] = { NUMBER("port", 0, 16), NUMBER("block", 16, 16) };
static const struct field by_position[] = { NUMBER("block", 23, 9), NUMBER("position", 0, 4) };
static const struct field by_tier[] = { NUMBER("tier", 0, 16), NUMBER("block", 24, 8) };
static const struct field by_index[] = { NUMBER("index", 16, 16) };
static const struct field by_control[] = { { "control", 0, 32, .show = SHOW_ENUM, .names = sm_controls } };
static const struct field by_port_pair[] = {
	NUMBER("input port", 16, 8), NUMBER("output port", 24, 8),
};
static const struct field by_port_and_part[] = {
	NUMBER("port", 16, 16), { "block", 0, 16, .names = arbitration_parts },
};

static const struct field vendor_diag_fields[] = {
	DEC("NextIndex", 0, 16, "The modifier for the next block; 0 after the last."),
	BYTES("DiagData", 16, 496, "Diagnostics that only the vendor defines."),
};

static const struct field speed_width_fields[] = {
	DEC("NumTables", 0, 8, "How many of these tables the node has."),
	BYTES("PortMask", 8, 256, "The ports that this table applies to."),
	HEX("SpeedTwoFive", 264, 8, "The widths that work at 2.5 Gb/s."),
	HEX("SpeedFive", 272, 8, "The widths that work at 5 Gb/s."),
	HEX("SpeedTen", 280, 8, "The widths that work at 10 Gb/s."),
};
const struct attribute speed_width_pairs =
	{ "LinkSpeedWidthPairsTable", CLASS_SMP, 0x1c, 64, LAYOUT(speed_width_fields), 0 };

static const struct name unused_port[] = { { NO_ROUTE, "unused" }, { 0 } };
static const struct name no_group[] = { { 0, "none" }, { 0 } };
static const struct field port_lft_entry[] = {
	CODE(unused_port, "Port", 0, 8, "Where packets to this LID leave."),
};
static const struct field port_group_entry[] = {
	CODE(no_group, "Group", 0, 8, "The ports of one group can stand in for each other."),
};
static const struct field lid_mask_fields[] = {
	BYTES("LIDMask", 0, 512, "The LIDs that may be routed adaptively."),
};

static const struct name mellanox_capability_names[] = {
	{ 0, "PrivateLFTs" }, { 1, "AdaptiveRouting" }, { 2, "AdaptiveRoutingRev1" },
	{ 9, "ExtendedPortInfo" }, { 12, "PortSLToPrivateLFT" }, { 13, "ExtendedNodeInfo" },
	{ 15, "Virtualization" }, { 18, "AggregationNode" }, { 0 },
};
static const struct field mellanox_capability_fields[] = {
	FLAGS(mellanox_capability_names, "CapabilityMask0", 0, 32, "Capabilities 0 to 31."),
	HEX("CapabilityMask1", 32, 32, "Capabilities 32 to 63."),
	HEX("CapabilityMask2", 64, 32, "Capabilities 64 to 95."),
	HEX("CapabilityMask3", 96, 32, "Capabilities 96 to 127."),
};
const struct attribute mellanox_capabilities =
	{ "MlnxGeneralInfo", CLASS_SMP, 0xff17, 16, LAYOUT(mellanox_capability_fields), 0 };

static const struct field ar_info_fields[] = {
	DEC("BySLEn", 3, 1, "Adaptive routing applies only to the SLs of the mask."),
	DEC("FREnabled", 27, 1, "The switch routes around failed links by itself."),
	DEC("E", 31, 1, "Adaptive routing is enabled."),
	HEX("EnableBySLMask", 64, 16, "Bit n stands for SL n."),
};
const struct attribute ar_info = { "ARInfo", CLASS_SMP, 0xff20, 64, LAYOUT(ar_info_fields), 0 };

/* Only a name: the bytes are read by the parts that follow, or shown as hex. */
#define NAMED(name, id) .attribute = &(const struct attribute){ (name), 0, (id), 64, { NULL, 0 }, 0 }
#define ONLY(what, ...) PARTS({ .attribute = &(what), __VA_ARGS__ })
#define VENDORS(who) .caveat = "Attribute IDs from 0xff00 up differ by vendor; this assumes " who "."
#define QLOGIC VENDORS("a QLogic or Intel True Scale device")

const struct payload smp_payloads[] = {
	{ smp_notice_parts, .headline = NOTICE_HEADLINE },
	{ ONLY(node_description), .headline = "=NodeDesc", .aliases = "nodedesc nd" },
	{ ONLY(node_info), .headline = "=NodeType NumPorts Guid", .aliases = "ni" },
	{ ONLY(switch_info), .headline = "LinearFdbTop", .aliases = "si" },
	{ ONLY(guid_info, .numbered_by = "index"), LAYOUT(by_block), .aliases = "guids gi" },
	{ ONLY(port_info, .reading = READ_LINK), LAYOUT(by_port), .headline = "Lid =LinkState =Link",
	  .aliases = "pi" },
	{ ONLY(pkey_table, .numbered_by = "index"), LAYOUT(by_port_and_block), .aliases = "pkeys" },
	{ ONLY(sl_to_vl_table), LAYOUT(by_port_pair), .aliases = "sl2vl sl2vltable sltovl" },
	{ ONLY(vl_arbitration_table), LAYOUT(by_port_and_part), .aliases = "vlarb vlarbitration" },
	{ ONLY(linear_forwarding_table, .numbered_by = "LID"), LAYOUT(by_block), .aliases = "lft" },
	{ ONLY(random_forwarding_table, .numbered_by = "index"), LAYOUT(by_block), .aliases = "rft" },
	{ ONLY(multicast_forwarding_table, .numbered_by = "multicast LID",
	       .first_index = FIRST_MULTICAST_LID, .reading = READ_PORT_MASKS),
	  LAYOUT(by_position), .aliases = "mft" },
	{ ONLY(speed_width_pairs), LAYOUT(by_block),
	  .caveat = "This layout has one doubtful source: hold it against the bytes (-v)." },
	{ ONLY(sm_info), LAYOUT(by_control), .headline = "=SmState SmPriority SmInfoGuid" },
	{ PARTS({ ROWS("VendorDiag", 0x30, 64, vendor_diag_fields) }), LAYOUT(by_index) },
	{ ONLY(led_info), .headline = "LedMask" },
	{ ONLY(port_info_extended), LAYOUT(by_port), .headline = "FECModeActive",
	  .aliases = "portinfoext pie" },
	{ ONLY(mellanox_port_info), LAYOUT(by_port), .headline = "LinkSpeedActive",
	  .aliases = "mepi epi ExtendedPortInfo", VENDORS("a Mellanox device") },
	{ PARTS({ TABLE("PortLFT", 0xff19, 64, port_lft_entry, 64), .numbered_by = "LID" }),
	  LAYOUT(by_block), QLOGIC },
		{ PARTS({ NAMED("MlnxGeneralInfo", 0xff17) },
		{ .attribute = &mellanox_capabilities, .modifier = MELLANOX_CAPABILITIES_MODIFIER }),
	  VENDORS("a Mellanox device") },
	{ ONLY(ar_info), .headline = "E FREnabled", VENDORS("a Mellanox device") },
	{ PARTS({ NAMED("ARGroupTable/PortGroup", 0xff21) },
		{ TABLE("If QLogic: PortGroup", 0xff21, 64, port_group_entry, 64), .numbered_by = "port" }),
	  LAYOUT(by_tier), .aliases = "ARGroupTable PortGroup",
	  .caveat = "On NVIDIA switches this is ARGroupTable, whose modifier is not public. The "
		    "modifier and the groups shown hold only for QLogic's PortGroup." },
	{ PARTS({ NAMED("Vendor0xff22", 0xff22) },
		{ ROWS("If QLogic: ARLIDMask", 0xff22, 64, lid_mask_fields), .reading = READ_LID_MASK }),
	  LAYOUT(by_block), .aliases = "ARLIDMask",
	  .caveat = "A MAD does not name its vendor, and NVIDIA uses this range for its own adaptive "
		    "routing. The modifier and the mask shown hold only for QLogic's ARLIDMask." },
	{ PARTS({ NAMED("ARLinearForwardingTable", 0xff23) }),
	  .aliases = "arlft", VENDORS("a Mellanox device") },
{ 0 },
};
/* clang-format on */
