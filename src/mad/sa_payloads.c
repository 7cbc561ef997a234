/* Subnet administration records, IBA volume 1, 15.2.5. */
#include "mad/families.h"
#include "mad/pma.h"

/* clang-format off */
const struct name rate_names[] = {
	{ 2, "2.5 Gb/s" }, { 3, "10 Gb/s" }, { 4, "30 Gb/s" }, { 5, "5 Gb/s" }, { 6, "20 Gb/s" },
	{ 7, "40 Gb/s" }, { 8, "60 Gb/s" }, { 9, "80 Gb/s" }, { 10, "120 Gb/s" }, { 11, "14 Gb/s" },
	{ 12, "56 Gb/s" }, { 13, "112 Gb/s" }, { 14, "168 Gb/s" }, { 15, "25 Gb/s" },
	{ 16, "100 Gb/s" }, { 17, "200 Gb/s" }, { 18, "300 Gb/s" }, { 19, "28 Gb/s" },
	{ 20, "50 Gb/s" }, { 21, "400 Gb/s" }, { 22, "600 Gb/s" }, { 23, "800 Gb/s" },
	{ 24, "1200 Gb/s" }, { 0 },
};
static const struct name selector_names[] = {
	{ 0, "greater than" }, { 1, "less than" }, { 2, "exactly" }, { 3, "best available" }, { 0 },
};
static const struct name join_bits[] = {
	{ 0, "FullMember" }, { 1, "NonMember" }, { 2, "SendOnlyNonMember" },
	{ 3, "SendOnlyFullMember" }, { 0 },
};
static const struct name scope_names[] = {
	{ 2, "link" }, { 5, "site" }, { 8, "organisation" }, { 14, "global" }, { 0 },
};
static const struct name lease_names[] = { { 0xffffffff, "indefinite" }, { 0 } };

static const struct name capability_bits[] = {
	GENERAL_CAPABILITIES, { 8, "OptionalRecords" }, { 9, "UDMulticast" }, { 10, "MultiPath" },
	{ 11, "Reinit" }, { 12, "GIDScopedMultiPath" }, { 13, "PortInfoCapMaskMatch" },
	{ 14, "LinkSpeedWidthPairsRecord" }, { 15, "PAServices" }, { 0 },
};
static const struct name capability2_bits[] = {
	{ 0, "UnpathRepath" }, { 1, "QoS" }, { 2, "ReversePathPKeyMembership" }, { 3, "MulticastTop" },
	{ 4, "HierarchyInfo" }, { 5, "AdditionalGUIDs" }, { 6, "FullPortInfoRecord" },
	{ 7, "ExtendedSpeeds" }, { 8, "MulticastServiceRecord" }, { 9, "CableInfoRecord" },
	{ 10, "PortInfoCapMask2Match" }, { 11, "PortInfoExtendedRecord" }, { 0 },
};
static const struct field class_port_info_fields[] = {
	CLASS_PORT_INFO_FIELDS(capability_bits, capability2_bits),
};

#define SELECTOR(name, bit) \
	ENUM(selector_names, name "Selector", bit, 2, "How a query compares the next field.")
#define MTU(bit) SELECTOR("MTU", bit), \
	ENUM(mtu_names, "MTU", (bit) + 2, 6, "The largest payload, in bytes.")
#define RATE(bit) SELECTOR("Rate", bit), \
	ENUM(rate_names, "Rate", (bit) + 2, 6, "The rate of the slowest link on the way.")
#define LIFE(bit) SELECTOR("PacketLifeTime", bit), \
	TIME("PacketLifeTime", (bit) + 2, 6, "The longest that a packet takes on the way.")
#define FLOW(bit) \
	HEX("FlowLabel", bit, 20, "For the GRH: packets of one flow stay in order."), \
	DEC("HopLimit", (bit) + 20, 8, "For the GRH: how many routers a packet may cross.")
#define TCLASS(bit) DEC("TClass", bit, 8, "For the GRH: the traffic class.")
#define PARTITION(bit) PKEY("P_Key", bit, 16, "The partition.")
#define LEVEL(bit) DEC("SL", bit, 4, "The service level to send on.")

/* What PathRecord and MultiPathRecord have in common. */
#define PATH(bit) \
	DEC("RawTraffic", bit, 1, "1 for raw packets."), FLOW((bit) + 4), TCLASS((bit) + 32), \
	DEC("Reversible", (bit) + 40, 1, "1 if the path must work both ways."), \
	DEC("NumbPath", (bit) + 41, 7, "In a query, the most paths wanted."), PARTITION((bit) + 48), \
	DEC("QoSClass", (bit) + 64, 12, "The class of service that is asked for."), \
	LEVEL((bit) + 76), MTU((bit) + 80), RATE((bit) + 88), LIFE((bit) + 96)
#define PATH_COMPONENTS \
	"RawTraffic - FlowLabel HopLimit TClass Reversible NumbPath P_Key QoSClass SL MTUSelector " \
	"MTU RateSelector Rate PacketLifeTimeSelector PacketLifeTime "

static const struct field path_fields[] = {
	FORMATTED(format_service_id, "ServiceID", 0, 64, "The service that the path is for."),
	GID("DGID", 64, 128, "The destination."),
	GID("SGID", 192, 128, "The source."),
	LID("DLID", 320, 16, "The destination."),
	LID("SLID", 336, 16, "The source."),
	PATH(352),
	DEC("Preference", 456, 8, "The SM's ranking of the path; 0 is best."),
};

static const struct field multipath_fields[] = {
	PATH(0),
	HEX("ServiceID8MSB", 104, 8, "The first byte of the service ID."),
	DEC("IndependenceSelector", 112, 2, "1 asks for paths that share as little as possible."),
	HEX("GIDScope", 114, 6, "What each GID stands for: a port, a node or a system."),
	DEC("SGIDCount", MULTIPATH_SOURCES, "How many sources follow."),
	DEC("DGIDCount", MULTIPATH_DESTINATIONS, "How many destinations follow them."),
	HEX("ServiceID56LSB", 136, 56, "The rest of the service ID."),
};
static const struct field gid_list_fields[] = {
	GID("SGID", 0, 128, "A source."), GID("DGID", 128, 128, "A destination."),
};

static const struct field member_fields[] = {
	GID("MGID", 0, 128, "The group."),
	GID("PortGID", 128, 128, "The member."),
	HEX("Q_Key", 256, 32, "The Q_Key of the group's datagrams."),
	LID("MLID", 288, 16, "The group's LID."),
	MTU(304), TCLASS(312), PARTITION(320), RATE(336), LIFE(344), LEVEL(352), FLOW(356),
	CODE(scope_names, "Scope", 384, 4, "How far the group reaches."),
	FLAGS(join_bits, "JoinState", 388, 4, "The kinds of membership."),
	DEC("ProxyJoin", 392, 1, "1 if another port joined on the member's behalf."),
};

static const struct field link_fields[] = {
	LID("FromLID", 0, 16, "One end of the cable."), DEC("FromPort", 16, 8, "The port there."),
	DEC("ToPort", 24, 8, "The port at the other end."), LID("ToLID", 32, 16, "The other end."),
};

#define SERVICE_KEY(bit) KEY("ServiceKey", bit, 128, "Guards the name against other registrations.")
#define SERVICE_NAME(bit) STRING("ServiceName", bit, 512, "What the service calls itself.")
static const struct field service_fields[] = {
	FORMATTED(format_service_id, "ServiceID", 0, 64, "What a connection request asks for."),
	GID("ServiceGID", 64, 128, "The port that offers the service."),
	PKEY("ServiceP_Key", 192, 16, "The partition in which it does."),
	CODE(lease_names, "ServiceLease", 224, 32, "Seconds until the record lapses."),
	SERVICE_KEY(256), SERVICE_NAME(384),
};
static const struct field association_fields[] = { SERVICE_KEY(0), SERVICE_NAME(128) };

#define SERVICE_DATA(bits, at) \
	{ TABLE("ServiceData" #bits, 0, 16, \
		((const struct field[]){ HEX("ServiceData" #bits, 0, bits, "The service's own data.") }), \
		128 / (bits)), .bit = (at) }
#define FOUR(name, a, b, c, d) name "[" #a "] " name "[" #b "] " name "[" #c "] " name "[" #d "] "

/* libibmad has the layout, but no header has these service IDs, so the heading says "assumed". */
#define IS_ATS { 0, 56, 0x10000ce1004154, 0x10000ce1004154 }
static const struct field ats_fields[] = {
	FORMATTED(format_ipv4, "ATSNodeAddr", 96, 32, "The port's IP address."),
	HEX("ATSMagicKey", 128, 16, "Marks the fields that follow as present."),
	HEX("ATSNodeType", 144, 16, "The kind of node."),
	STRING("ATSNodeName", 256, 256, "The node's name."),
};

static const struct field trace_fields[] = {
	HEX("GIDPrefix", 0, 64, "The subnet in which the IDs hold."),
	DEC("IDGeneration", 64, 16, "Changes whenever the IDs do."),
	ENUM(node_type_names, "NodeType", 88, 8, "The kind of node at this hop."),
	HEX("NodeID", 96, 64, "Stands for the node; it need not be a GUID."),
	HEX("ChassisID", 160, 64, "Stands for its chassis."),
	HEX("EntryPortID", 224, 64, "Stands for the port by which the path enters."),
	HEX("ExitPortID", 288, 64, "Stands for the port by which it leaves."),
	DEC("EntryPort", 352, 8, "The port by which the path enters."),
	DEC("ExitPort", 360, 8, "The port by which it leaves."),
};

static const struct field subscriber_fields[] = {
	GID("SubscriberGID", 0, 128, "The port that subscribed."),
	DEC("Enum", 128, 16, "Tells its subscriptions apart."),
};

#define OWNER LID("LID", 0, 16, "The switch or port that the record is about.")
#define BLOCK(bit, bits) DEC("BlockNum", bit, bits, "Which block of the table this is.")
#define PORT(name, bit) DEC(name, bit, 8, "The port that the record is about.")
static const struct field lid_key[] = { OWNER };
static const struct field block_key[] = { OWNER, BLOCK(16, 16) };
static const struct field guid_key[] = { OWNER, BLOCK(16, 8) };
static const struct field pkey_key[] = { OWNER, BLOCK(16, 16), PORT("PortNum", 32) };
static const struct field lane_key[] = { OWNER, PORT("InputPortNum", 16), PORT("OutputPortNum", 24) };
static const struct field arbitration_key[] = { OWNER, PORT("OutputPortNum", 16), BLOCK(24, 8) };
static const struct field multicast_key[] = {
	OWNER, DEC("Position", 16, 4, "Which 16 ports the masks cover."), BLOCK(23, 9),
};
static const struct field port_key[] = {
	LID("EndportLID", 0, 16, "The port, or its switch."), PORT("PortNum", 16),
	HEX("Options", 24, 8, "0x80: the asker understands extended speeds."),
};

#define WRAPS(name, id, size, key, at, inner, ...) \
	PARTS({ ROWS(name, id, size, key) }, { &(inner), .bit = (at), __VA_ARGS__ })

const struct payload sa_payloads[] = {
	{ PARTS({ ROWS("ClassPortInfo", 0x01, 72, class_port_info_fields) }), .aliases = "cpi" },
	{ sa_notice_parts, .headline = NOTICE_HEADLINE },
	{ PARTS({ ROWS("NodeRecord", 0x11, 108, lid_key) }, { &node_info, .bit = 32 },
		{ &node_description, .bit = 352 }),
	  .components = "LID - BaseVers ClassVers NodeType NumPorts SystemGuid Guid PortGuid PartCap "
			"DevId Revision LocalPort VendorId NodeDesc",
	  .headline = "LID =NodeDesc", .aliases = "nr" },
	{ WRAPS("PortInfoRecord", 0x12, 68, port_key, 32, port_info, .reading = READ_LINK),
	  .components = "EndportLID PortNum Options Mkey GidPrefix Lid SMLid CapMask DiagCode "
			"MkeyLeasePeriod LocalPort LinkWidthEnabled LinkWidthSupported LinkWidthActive "
			"LinkSpeedSupported LinkState PhysLinkState LinkDownDefState ProtectBits - LMC "
			"LinkSpeedActive LinkSpeedEnabled NeighborMTU SMSL VLCap InitType VLHighLimit "
			"VLArbHighCap VLArbLowCap InitReply MtuCap VLStallCount HoqLife OperVLs "
			"PartEnforceInb PartEnforceOutb FilterRawInb FilterRawOutb MkeyViolations "
			"PkeyViolations QkeyViolations GuidCap ClientReregister - SubnetTimeout - "
			"RespTimeVal LocalPhysErr OverrunErr MaxCreditHint - RoundTrip CapabilityMask2 "
			"LinkSpeedExtActive LinkSpeedExtSupported - LinkSpeedExtEnabled",
	  .headline = "EndportLID PortNum =Link", .aliases = "pir" },
	{ WRAPS("SLtoVLMappingTableRecord", 0x13, 16, lane_key, 64, sl_to_vl_table),
	  .components = "LID InputPortNum OutputPortNum", .headline = "LID", .aliases = "sl2vlr" },
	{ WRAPS("SwitchInfoRecord", 0x14, 24, lid_key, 32, switch_info),
	  .components = "LID", .headline = "LID", .aliases = "swir" },
	{ WRAPS("LinearForwardingTableRecord", 0x15, 72, block_key, 64, linear_forwarding_table,
		.numbered_by = "LID"),
	  .components = "LID BlockNum", .headline = "LID BlockNum", .aliases = "lftr lftrecord" },
	{ WRAPS("RandomForwardingTableRecord", 0x16, 72, block_key, 64, random_forwarding_table,
		.numbered_by = "index"),
	  .components = "LID BlockNum", .headline = "LID BlockNum", .aliases = "rftr rftrecord" },
	{ WRAPS("MulticastForwardingTableRecord", 0x17, 72, multicast_key, 64,
		multicast_forwarding_table, .numbered_by = "multicast LID",
		.first_index = FIRST_MULTICAST_LID, .reading = READ_PORT_MASKS),
	  .components = "LID Position - BlockNum", .headline = "LID BlockNum",
	  .aliases = "mftr mftrecord" },
	{ WRAPS("SMInfoRecord", 0x18, 25, lid_key, 32, sm_info),
	  .components = "LID - SmInfoGuid SmInfoKey SmActivity SmPriority SmState",
	  .headline = "LID =SmState", .aliases = "smir" },
	{ WRAPS("LinkSpeedWidthPairsTableRecord", 0x19, 72, lid_key, 64, speed_width_pairs),
	  .components = "LID", .headline = "LID",
	  .caveat = "This layout is unconfirmed: hold it against the bytes (-v)." },
	{ PARTS({ ROWS("LinkRecord", 0x20, 6, link_fields) }),
	  .components = "FromLID FromPort ToPort ToLID", .headline = "FromLID FromPort ToLID ToPort" },
	{ WRAPS("GUIDInfoRecord", 0x30, 72, guid_key, 64, guid_info, .numbered_by = "index"),
	  .components = "LID BlockNum - - " FOUR("GUID", 0, 1, 2, 3) FOUR("GUID", 4, 5, 6, 7),
	  .headline = "LID BlockNum", .aliases = "gir" },
	{ PARTS({ ROWS("ServiceRecord", 0x31, 176, service_fields) }, SERVICE_DATA(8, 896),
		SERVICE_DATA(16, 1024), SERVICE_DATA(32, 1152), SERVICE_DATA(64, 1280),
		{ ROWS("ATS (assumed)", 0, 64, ats_fields), .bit = 896, .when = { IS_ATS } }),
	  .components = "ServiceID ServiceGID ServiceP_Key - ServiceLease ServiceKey ServiceName "
			FOUR("ServiceData8", 0, 1, 2, 3) FOUR("ServiceData8", 4, 5, 6, 7)
			FOUR("ServiceData8", 8, 9, 10, 11) FOUR("ServiceData8", 12, 13, 14, 15)
			FOUR("ServiceData16", 0, 1, 2, 3) FOUR("ServiceData16", 4, 5, 6, 7)
			FOUR("ServiceData32", 0, 1, 2, 3) "ServiceData64[0] ServiceData64[1]",
	  .headline = "=ServiceName ServiceID", .aliases = "sr" },
	{ WRAPS("P_KeyTableRecord", 0x33, 72, pkey_key, 64, pkey_table, .numbered_by = "index"),
	  .components = "LID BlockNum PortNum", .headline = "LID PortNum", .aliases = "pktr" },
	{ PARTS({ ROWS("PathRecord", 0x35, 64, path_fields) }),
	  .components = "ServiceID8MSB ServiceID56LSB DGID SGID DLID SLID " PATH_COMPONENTS "Preference",
	  .headline = "SLID DLID SL MTU =Rate", .aliases = "pr path" },
	{ WRAPS("VLArbitrationTableRecord", 0x36, 72, arbitration_key, 64, vl_arbitration_table),
	  .components = "LID OutputPortNum BlockNum", .headline = "LID OutputPortNum",
	  .aliases = "vlar" },
	{ PARTS({ ROWS("MCMemberRecord", 0x38, 52, member_fields) }),
	  .components = "MGID PortGID Q_Key MLID MTUSelector MTU TClass P_Key RateSelector Rate "
			"PacketLifeTimeSelector PacketLifeTime SL FlowLabel HopLimit Scope JoinState "
			"ProxyJoin",
	  .headline = "MGID MLID PortGID", .aliases = "mcmr" },
	{ PARTS({ ROWS("TraceRecord", 0x39, 46, trace_fields) }),
	  .components = "GIDPrefix IDGeneration - NodeType NodeID ChassisID EntryPortID ExitPortID "
			"EntryPort ExitPort" },
	{ PARTS({ ROWS("MultiPathRecord", 0x3a, 24, multipath_fields) },
		{ ROWS("GIDs", 0, 32, gid_list_fields), .bit = 192, .reading = READ_GID_LIST }),
	  .components = PATH_COMPONENTS "ServiceID8MSB IndependenceSelector GIDScope SGIDCount "
			"DGIDCount ServiceID56LSB",
	  .headline = "SGIDCount DGIDCount", .aliases = "mpr" },
	{ PARTS({ ROWS("ServiceAssociationRecord", 0x3b, 80, association_fields) }),
	  .components = "ServiceKey ServiceName", .headline = "=ServiceName" },
	{ WRAPS("PortInfoExtendedRecord", 0x3e, 68, port_key, 32, port_info_extended),
	  .components = "EndportLID PortNum Options", .headline = "EndportLID PortNum" },
	{ WRAPS("InformInfoRecord", 0xf3, 60, subscriber_fields, 192, inform_info),
	  .components = "SubscriberGID Enum - GID LIDRangeBegin LIDRangeEnd - IsGeneric Subscribe "
			"Type TrapNumber QPN - RespTimeValue - ProducerType",
	  .headline = "SubscriberGID TrapNumber", .aliases = "iir" },
	{ 0 },
};
/* clang-format on */
