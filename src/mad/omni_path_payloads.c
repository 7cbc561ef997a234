/* Omni-Path's management attributes. Most are only named, but every key among them is known. */
#include "mad/families.h"

/* clang-format off */
static const struct name general_bits[] = { GENERAL_CAPABILITIES, { 0 } };
static const struct name sa_bits[] = {
	GENERAL_CAPABILITIES, { 9, "Multicast" }, { 10, "MultiPath" }, { 13, "PortInfoCapMaskMatch" },
	{ 15, "PAServices" }, { 0 },
};
static const struct name sa_bits2[] = {
	{ 1, "QoS" }, { 3, "MFTTop" }, { 6, "FullPortInfo" }, { 7, "ExtendedSpeeds" },
	{ 24, "DeviceGroupAndTreeRecords" }, { 25, "SwitchCostRecords" }, { 0 },
};
static const struct name pa_bits[] = {
	GENERAL_CAPABILITIES, { 8, "AbsoluteTimeQueries" }, { 10, "ExtendedFocusTypes" },
	{ 11, "TopologyInformation" }, { 12, "VFFocusTypes" }, { 13, "PerImageLists" }, { 0 },
};

#define ADDRESS(name, at, sl_at, pkey_at, purpose) \
	GID(name "GID", at, 128, "The port for " purpose "."), \
	DEC(name "TC", (at) + 128, 8, "The traffic class for " purpose "."), \
	DEC(name "FL", (at) + 140, 20, "The flow label for " purpose "."), \
	DEC(name "LID", (at) + 160, 32, "The port for " purpose "."), \
	DEC(name "SL", sl_at, 5, "The service level for " purpose "."), \
	HEX(name "QP", (at) + 200, 24, "The queue pair for " purpose "."), \
	HEX(name "QKey", (at) + 224, 32, "The Q_Key for " purpose "."), \
	PKEY(name "PKey", pkey_at, 16, "The partition for " purpose ".")
#define CLASS_PORT_INFO(bits, bits2) \
	{ PARTS({ ROWS("ClassPortInfo", 0x01, 80, ((const struct field[]){ \
		HEX("BaseVersion", 0, 8, "The MAD format that the agent speaks."), \
		HEX("ClassVersion", 8, 8, "The highest version of the class that it speaks."), \
		FLAGS(bits, "CapabilityMask", 16, 16, "The optional features of the agent."), \
		FLAGS(bits2, "CapabilityMask2", 32, 27, "More optional features."), \
		TIME("RespTimeVal", 59, 5, "The longest that the agent takes to answer."), \
		ADDRESS("Redirect", 64, 256, 592, "redirected requests"), \
		ADDRESS("Trap", 320, 608, 576, "traps"), \
		DEC("TrapHL", 512, 8, "The hop limit for traps.") })) }), .aliases = "cpi" }

static const struct name node_types[] = { { 1, "Fabric Interface" }, { 2, "Switch" }, { 0 } };
static const struct field node_info_fields[] = {
	HEX("BaseVers", 0, 8, "The MAD format that the node speaks."),
	HEX("ClassVers", 8, 8, "The version of subnet management that the node speaks."),
	ENUM(node_types, "NodeType", 16, 8, "Only a switch forwards packets."),
	DEC("NumPorts", 24, 8, "Physical ports."),
	HEX("SystemGuid", 64, 64, "Shared by the nodes of one chassis or card."),
	HEX("Guid", 128, 64, "The node's permanent identity."),
	HEX("PortGuid", 192, 64, "The identity of the port that was asked."),
	DEC("PartCap", 256, 16, "Entries in an end port's P_Key table."),
	HEX("DevId", 272, 16, "The model of the chip, as its vendor numbers it."),
	HEX("Revision", 288, 32, "The revision of the chip."),
	DEC("LocalPort", 320, 8, "The port by which the request arrived."),
	LISTED(SHOW_HEX, oui_names, "VendorId", 328, 24, "The IEEE identifier of the vendor."),
};

static const struct field member_fields[] = {
	LISTED(SHOW_HEX, omni_path_smp_names, "AttributeID", MEMBER_ATTRIBUTE, "What the member holds."),
	DEC("Error", 16, 1, "1 if this member failed; those after it were not tried."),
	DEC("RequestLength", MEMBER_LENGTH, "The length of its data, in 8 bytes."),
	HEX("AttributeModifier", MEMBER_MODIFIER, "Which one: a port or a block, say."),
};
static const struct field by_members[] = { { "members", 24, 8, .show = SHOW_DEC } };

static const struct field port_fields[] = {
	DEC("Lid", 0, 32, "The address that the SM gave the port."),
	KEY("Mkey", 112 * 8, 64, "The key that management packets must carry."),
};
static const struct field manager_fields[] = {
	HEX("SmInfoGuid", 0, 64, "The port on which the SM runs."),
	KEY("SmInfoKey", 64, 64, "The key by which subnet managers trust each other."),
};
static const struct field record_key[] = { DEC("LID", 0, 32, "The port that the record is about.") };
static const struct field notice_fields[] = { DEC("TrapNumber", 32, 16, "What happened.") };
static const struct field bad_key_fields[] = { KEY("BadM_Key", 384, 64, "The key that was tried.") };

static const struct attribute port = { "PortInfo", 0, 0x15, 242, LAYOUT(port_fields), 0 };
static const struct attribute manager = { "SMInfo", 0, 0x20, 16, LAYOUT(manager_fields), 0 };

const struct payload omni_path_general_payloads[] = {
	CLASS_PORT_INFO(general_bits, NULL),
	{ PARTS({ ROWS("Notice", 0x02, 96, notice_fields) },
		{ ROWS("Details", 0, 96, bad_key_fields), .when = { { 32, 16, 256, 256 } } }),
	  .headline = "TrapNumber" },
	{ 0 },
};

const struct payload omni_path_smp_payloads[] = {
	{ PARTS({ .attribute = &node_description }), .headline = "=NodeDesc", .aliases = "nodedesc" },
	{ PARTS({ ROWS("NodeInfo", 0x11, 44, node_info_fields) }), .headline = "=NodeType NumPorts Guid" },
	{ PARTS({ .attribute = &port }), .headline = "Lid" },
	{ PARTS({ .attribute = &manager }) },
	{ PARTS({ ROWS("Aggregate", 0x80, 8, member_fields), .reading = READ_MEMBERS }),
	  LAYOUT(by_members) },
	{ 0 },
};

const struct payload omni_path_sa_payloads[] = {
	CLASS_PORT_INFO(sa_bits, sa_bits2),
	{ PARTS({ ROWS("PortInfoRecord", 0x12, 250, record_key) }, { &port, .bit = 64 }) },
	{ PARTS({ ROWS("SMInfoRecord", 0x18, 24, record_key) }, { &manager, .bit = 64 }) },
	{ 0 },
};

const struct payload omni_path_pa_payloads[] = { CLASS_PORT_INFO(pa_bits, NULL), { 0 } };

const struct name omni_path_smp_names[] = {
	{ 0x10, "NodeDescription" }, { 0x11, "NodeInfo" }, { 0x12, "SwitchInfo" }, { 0x15, "PortInfo" },
	{ 0x16, "PartitionTable" }, { 0x17, "SLtoSCMappingTable" }, { 0x18, "VLArbitrationTable" },
	{ 0x19, "LinearForwardingTable" }, { 0x1b, "MulticastForwardingTable" }, { 0x20, "SMInfo" },
	{ 0x31, "LedInfo" }, { 0x32, "CableInfo" }, { 0x81, "SCtoSCMappingTable" },
	{ 0x82, "SCtoSLMappingTable" }, { 0x83, "SCtoVLrMappingTable" }, { 0x84, "SCtoVLtMappingTable" },
	{ 0x85, "SCtoVLntMappingTable" }, { 0x87, "PortStateInfo" }, { 0x88, "PortGroupForwardingTable" },
	{ 0x89, "PortGroupTable" }, { 0x8a, "BufferControlTable" }, { 0x8b, "CongestionInfo" },
	{ 0x8c, "SwitchCongestionLog" }, { 0x8d, "SwitchCongestionSetting" },
	{ 0x8e, "SwitchPortCongestionSetting" }, { 0x8f, "HFICongestionLog" },
	{ 0x90, "HFICongestionSetting" }, { 0x91, "HFICongestionControlTable" }, { 0 },
};

const struct name omni_path_sa_names[] = {
	{ 0x03, "InformInfo" }, { 0x11, "NodeRecord" }, { 0x14, "SwitchInfoRecord" },
	{ 0x15, "LinearForwardingTableRecord" }, { 0x17, "MulticastForwardingTableRecord" },
	{ 0x20, "LinkRecord" }, { 0x33, "P_KeyTableRecord" }, { 0x36, "VLArbitrationTableRecord" },
	{ 0x88, "CableInfoRecord" }, { 0x89, "VFInfoRecord" }, { 0x8a, "PortStateInfoRecord" },
	{ 0x8d, "FabricInfoRecord" }, { 0x90, "QuarantinedNodeRecord" }, { 0xa3, "SwitchCostRecord" },
	{ 0 },
};

const struct name omni_path_pm_names[] = {
	{ 0x40, "PortStatus" }, { 0x41, "ClearPortStatus" }, { 0x42, "DataPortCounters" },
	{ 0x43, "ErrorPortCounters" }, { 0x44, "ErrorInfo" }, { 0 },
};

const struct name omni_path_pa_names[] = {
	{ 0xa0, "GroupList" }, { 0xa1, "GroupInfo" }, { 0xa2, "GroupConfig" }, { 0xa3, "PortCounters" },
	{ 0xa4, "ClearPortCounters" }, { 0xa5, "ClearAllPortCounters" }, { 0xa6, "PMConfig" },
	{ 0xa7, "FreezeImage" }, { 0xa8, "ReleaseImage" }, { 0xa9, "RenewImage" }, { 0xaa, "FocusPorts" },
	{ 0xab, "ImageInfo" }, { 0xad, "VFList" }, { 0xae, "VFInfo" }, { 0xaf, "VFConfig" }, { 0 },
};
/* clang-format on */
