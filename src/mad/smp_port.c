/* PortInfo and its two extensions. */
#include "mad/header.h"
#include "mad/link.h"
#include "mad/smp.h"

/* clang-format off */
const struct name port_capability_names[] = {
	{ 1, "IsSM" }, { 2, "IsNoticeSupported" }, { 3, "IsTrapSupported" },
	{ 4, "IsOptionalIPDSupported" }, { 5, "IsAutomaticMigrationSupported" },
	{ 6, "IsSLMappingSupported" }, { 7, "IsMKeyNVRAM" }, { 8, "IsPKeyNVRAM" },
	{ 9, "IsLedInfoSupported" }, { 10, "IsSMdisabled" }, { 11, "IsSystemImageGUIDsupported" },
	{ 12, "IsPkeySwitchExternalPortTrapSupported" }, { 13, "IsCableInfoSupported" },
	{ 14, "IsExtendedSpeedsSupported" }, { 15, "IsCapabilityMask2Supported" },
	{ 16, "IsCommunicationManagementSupported" }, { 17, "IsSNMPTunnelingSupported" },
	{ 18, "IsReinitSupported" }, { 19, "IsDeviceManagementSupported" },
	{ 20, "IsVendorClassSupported" }, { 21, "IsDRNoticeSupported" },
	{ 22, "IsCapabilityMaskNoticeSupported" }, { 23, "IsBootManagementSupported" },
	{ 24, "IsLinkRoundTripLatencySupported" }, { 25, "IsClientRegistrationSupported" },
	{ 26, "IsOtherLocalChangesNoticeSupported" }, { 27, "IsLinkSpeedWidthPairsTableSupported" },
	{ 28, "IsVendorSpecificMadsTableSupported" }, { 29, "IsMcastPkeyTrapSuppressionSupported" },
	{ 30, "IsMulticastFDBTopSupported" }, { 31, "IsHierarchyInfoSupported" }, { 0 },
};

const struct name port_capability2_names[] = {
	{ 0, "IsSetNodeDescriptionSupported" }, { 1, "IsPortInfoExtendedSupported" },
	{ 2, "IsVirtualizationSupported" }, { 3, "IsSwitchPortStateTableSupported" },
	{ 4, "IsLinkWidth2xSupported" }, { 5, "IsLinkSpeedHDRSupported" },
	{ 6, "IsMKeyProtectBitsExtSupported" }, { 7, "IsEnhancedTrap128Supported" },
	{ 8, "IsPartitionTopSupported" }, { 9, "IsEnhancedQoSArbiterSupported" },
	{ 10, "IsLinkSpeedNDRSupported" }, { 11, "IsExtendedSpeeds2Supported" },
	{ 12, "IsLinkSpeedXDRSupported" }, { 0 },
};

const struct name port_state_names[] = {
	{ 0, "NoChange" }, { PORT_DOWN, "Down" }, { PORT_INIT, "Initialize" },
	{ PORT_ARMED, "Armed" }, { PORT_ACTIVE, "Active" }, { 0 },
};

const struct name physical_state_names[] = {
	{ 0, "NoChange" }, { 1, "Sleep" }, { PHYSICAL_POLLING, "Polling" },
	{ PHYSICAL_DISABLED, "Disabled" }, { 4, "PortConfigurationTraining" },
	{ PHYSICAL_LINK_UP, "LinkUp" }, { 6, "LinkErrorRecovery" }, { 7, "PhyTest" }, { 0 },
};

const struct name mtu_names[] = {
	{ 1, "256" }, { 2, "512" }, { 3, "1024" }, { 4, "2048" }, { 5, "4096" }, { 0 },
};

const struct name vl_count_names[] = {
	{ 0, "NoChange" }, { 1, "VL0" }, { 2, "VL0-1" }, { 3, "VL0-3" }, { 4, "VL0-7" },
	{ 5, "VL0-14" }, { 0 },
};

static const struct name width_bits[] = {
	{ 0, "1X" }, { 1, "4X" }, { 2, "8X" }, { 3, "12X" }, { 4, "2X" }, { 0 },
};
static const struct name speed_bits[] = { { 0, "SDR" }, { 1, "DDR" }, { 2, "QDR" }, { 0 } };
static const struct name extended_speed_bits[] = {
	{ 0, "FDR" }, { 1, "EDR" }, { 2, "HDR" }, { 3, "NDR" }, { 0 },
};
static const struct name extended2_speed_bits[] = { { 0, "XDR" }, { 0 } };
static const struct name mellanox_speed_bits[] = { { 0, "FDR10" }, { 0 } };

static const struct name protection_names[] = {
	{ 0, "anyone may read the key" }, { 1, "reads succeed, the key is hidden" },
	{ 2, "reads need the key" }, { 3, "reads need the key" }, { 0 },
};
static const struct name init_type_bits[] = {
	{ 0, "NoLoad" }, { 1, "PreserveContent" }, { 2, "PreservePresence" },
	{ 3, "DoNotResuscitate" }, { 0 },
};
static const struct name init_reply_bits[] = {
	{ 0, "NoLoadReply" }, { 1, "PreserveContentReply" }, { 2, "PreservePresenceReply" }, { 0 },
};
static const struct name high_limit_names[] = { { 0, "one packet" }, { 255, "no limit" }, { 0 } };
static const struct name fec_mode_names[] = {
	{ 0, "no FEC" }, { 1, "Fire code" }, { 2, "Reed-Solomon" },
	{ 3, "low-latency Reed-Solomon" }, { 4, "second Reed-Solomon mode" }, { 0 },
};
static const struct name extended_capability_bits[] = { { 0, "IsFECModeSupported" }, { 0 } };
/* clang-format on */

void
format_lifetime(struct text *out, uint64_t value)
{
	enum { LONGEST_FINITE = 19 };
	static const struct field finite = { .bits = 5, .show = SHOW_TIME };

	if (value > LONGEST_FINITE)
		text_printf(out, "%u (infinite)", (unsigned)value);
	else
		field_format_value(out, &finite, value);
}

static void
format_extended_enabled(struct text *out, uint64_t value)
{
	static const struct field mask = { .show = SHOW_CHOICES, .names = extended_speed_bits };

	if (value == NO_EXTENDED_SPEEDS)
		text_add(out, "disabled");
	else if (value == ALL_EXTENDED_SPEEDS)
		text_add(out, "all supported");
	else
		field_format_value(out, &mask, value);
}

static void
format_lease(struct text *out, uint64_t seconds)
{
	text_add_decimal(out, seconds);
	text_add(out, seconds ? " s" : " (never expires)");
}

static void
format_round_trip(struct text *out, uint64_t ticks)
{
	text_add_decimal(out, ticks);
	if (ticks)
		text_printf(out, " (%u ns)", (unsigned)ticks * 4);
}

/* clang-format off */
/* PortInfo, 14.2.5.6. */
static const struct field port_info_fields[] = {
	{ "Mkey",               0, 64, .show = SHOW_HEX, .secret = true,
	  .help = "The key that management packets must carry; shown with -K." },
	{ "GidPrefix",          PORT_INFO_GID_PREFIX, .show = SHOW_HEX,
	  .help = "The subnet's half of the port's GIDs." },
	{ "Lid",                PORT_INFO_LID, .show = SHOW_LID,
	  .help = "The address that the SM gave the port; 0 if it has none yet." },
	{ "SMLid",              PORT_INFO_SM_LID, .show = SHOW_LID,
	  .help = "Where the port sends traps and SA queries: the master SM." },
	{ "CapMask",            PORT_INFO_CAPABILITIES, .show = SHOW_FLAGS,
	  .names = port_capability_names, .help = "The optional features that the port has." },
	{ "DiagCode",           192, 16, .show = SHOW_HEX,
	  .help = "The result of the port's self-test; 0 is healthy." },
	{ "MkeyLeasePeriod",    208, 16, .format = format_lease,
	  .help = "How long after a wrong M_Key the protection lapses, if the SM stays silent." },
	{ "LocalPort",          224, 8,
	  .help = "The port by which the request arrived, not the one described here." },
	{ "LinkWidthEnabled",   PORT_INFO_WIDTH_ENABLED, .show = SHOW_CHOICES, .names = width_bits,
	  .help = "The lane counts that the port may train to." },
	{ "LinkWidthSupported", PORT_INFO_WIDTH_SUPPORTED, .show = SHOW_CHOICES,
	  .names = width_bits, .help = "The lane counts that the hardware can use." },
	{ "LinkWidthActive",    PORT_INFO_WIDTH_ACTIVE, .show = SHOW_CHOICES, .names = width_bits,
	  .must_agree = true, .help = "The lanes in use; meaningless while the port is down." },
	{ "LinkSpeedSupported", PORT_INFO_SPEED_SUPPORTED, .show = SHOW_CHOICES,
	  .names = speed_bits, .help = "The speeds up to QDR that the hardware can use." },
	{ "LinkState",          PORT_INFO_STATE, .show = SHOW_ENUM, .names = port_state_names,
	  .must_agree = true, .help = "Only Active carries data; Initialize waits for the SM." },
	{ "PhysLinkState",      PORT_INFO_PHYSICAL_STATE, .show = SHOW_ENUM,
	  .names = physical_state_names, .must_agree = true,
	  .help = "LinkUp is a trained cable; Polling is looking for one." },
	{ "LinkDownDefState",   268, 4, .show = SHOW_ENUM, .names = physical_state_names,
	  .help = "What the port does after its link goes down." },
	{ "ProtectBits",        272, 2, .names = protection_names,
	  .help = "What a read without the right M_Key gets." },
	{ "LMC",                PORT_INFO_LMC, .help = "The port answers to 2^LMC consecutive LIDs." },
	{ "LinkSpeedActive",    PORT_INFO_SPEED_ACTIVE, .show = SHOW_CHOICES, .names = speed_bits,
	  .help = "The speed in use, unless an extended speed overrides it: see Link." },
	{ "LinkSpeedEnabled",   PORT_INFO_SPEED_ENABLED, .show = SHOW_CHOICES, .names = speed_bits,
	  .help = "The speeds up to QDR that the port may train to." },
	{ "NeighborMTU",        PORT_INFO_NEIGHBOR_MTU, .show = SHOW_ENUM, .names = mtu_names,
	  .must_agree = true, .help = "The largest payload sent on this link, in bytes." },
	{ "SMSL",               PORT_INFO_SM_SL, .help = "The service level for reaching the SM." },
	{ "VLCap",              PORT_INFO_VL_CAP, .show = SHOW_ENUM, .names = vl_count_names,
	  .help = "The data virtual lanes that the hardware has." },
	{ "InitType",           300, 4, .show = SHOW_FLAGS, .names = init_type_bits,
	  .help = "What the port asks the SM to keep when it initialises it." },
	{ "VLHighLimit",        PORT_INFO_VL_HIGH_LIMIT, .names = high_limit_names,
	  .help = "High-priority data sent, in 4 KiB, before low priority gets a turn." },
	{ "VLArbHighCap",       PORT_INFO_VL_HIGH_CAP,
	  .help = "Entries in the high-priority arbitration table." },
	{ "VLArbLowCap",        PORT_INFO_VL_LOW_CAP,
	  .help = "Entries in the low-priority arbitration table." },
	{ "InitReply",          328, 4, .show = SHOW_FLAGS, .names = init_reply_bits,
	  .help = "The SM's answer to InitType." },
	{ "MtuCap",             PORT_INFO_MTU_CAP, .show = SHOW_ENUM, .names = mtu_names,
	  .help = "The largest payload that the hardware takes, in bytes." },
	{ "VLStallCount",       336, 3,
	  .help = "Packets dropped in a row by HoqLife before the lane counts as stalled." },
	{ "HoqLife",            339, 5, .format = format_lifetime,
	  .help = "How long a packet may wait at the head of a queue." },
	{ "OperVLs",            PORT_INFO_OPERATIONAL_VLS, .show = SHOW_ENUM,
	  .names = vl_count_names, .must_agree = true, .help = "The data virtual lanes in use." },
	{ "PartEnforceInb",     348, 1, .help = "Arriving packets of other partitions are dropped." },
	{ "PartEnforceOutb",    349, 1, .help = "Leaving packets of other partitions are dropped." },
	{ "FilterRawInb",       350, 1, .help = "Arriving raw packets are dropped." },
	{ "FilterRawOutb",      351, 1, .help = "Leaving raw packets are dropped." },
	{ "MkeyViolations",     352, 16, .show = SHOW_COUNTER,
	  .help = "Management packets that came with a wrong M_Key." },
	{ "PkeyViolations",     368, 16, .show = SHOW_COUNTER,
	  .help = "Packets that came from a partition that the port is not in." },
	{ "QkeyViolations",     384, 16, .show = SHOW_COUNTER,
	  .help = "Datagrams that came with a wrong Q_Key." },
	{ "GuidCap",            PORT_INFO_GUID_CAP, .help = "Entries in the port's GUID table." },
	{ "ClientReregister",   408, 1,
	  .help = "Set by an SM to make clients join their groups and subscribe again." },
	{ "McastPkeyTrapSuppressionEnabled", 409, 2,
	  .help = "Multicast packets with a wrong P_Key raise no trap." },
	{ "SubnetTimeout",      411, 5, .show = SHOW_TIME,
	  .help = "The longest that a packet takes to cross the subnet." },
	{ "RespTimeVal",        419, 5, .show = SHOW_TIME,
	  .help = "The longest that the port takes to answer an SMP." },
	{ "LocalPhysErr",       424, 4,
	  .help = "The threshold of physical errors that counts as a link integrity error." },
	{ "OverrunErr",         428, 4,
	  .help = "Flow control periods in a row with an overrun that count as excessive." },
	{ "MaxCreditHint",      432, 16,
	  .help = "The most flow control credits that the port expects to need." },
	{ "LinkSpeedExtActive2",    PORT_INFO_SPEED_EXT2_ACTIVE, .show = SHOW_CHOICES,
	  .names = extended2_speed_bits,
	  .help = "The speed in use beyond NDR; valid with IsExtendedSpeeds2Supported." },
	{ "LinkSpeedExtSupported2", PORT_INFO_SPEED_EXT2_SUPPORTED, .show = SHOW_CHOICES,
	  .names = extended2_speed_bits, .help = "The speeds beyond NDR that the hardware can use." },
	{ "LinkSpeedExtEnabled2",   PORT_INFO_SPEED_EXT2_ENABLED, .show = SHOW_CHOICES,
	  .names = extended2_speed_bits, .help = "The speeds beyond NDR that the port may train to." },
	{ "RoundTrip",          456, 24, .format = format_round_trip,
	  .help = "The measured round trip of the link, in units of 4 ns; 0 if not measured." },
	{ "CapabilityMask2",    PORT_INFO_CAPABILITIES2, .show = SHOW_FLAGS,
	  .names = port_capability2_names,
	  .help = "More optional features; valid with IsCapabilityMask2Supported." },
	{ "LinkSpeedExtActive", PORT_INFO_SPEED_EXT_ACTIVE, .show = SHOW_CHOICES,
	  .names = extended_speed_bits, .must_agree = true,
	  .help = "The speed in use from FDR to NDR; it overrides LinkSpeedActive." },
	{ "LinkSpeedExtSupported", PORT_INFO_SPEED_EXT_SUPPORTED, .show = SHOW_CHOICES,
	  .names = extended_speed_bits,
	  .help = "The speeds from FDR to NDR that the hardware can use." },
	{ "LinkSpeedExtEnabled",   PORT_INFO_SPEED_EXT_ENABLED, .format = format_extended_enabled,
	  .help = "The speeds from FDR to NDR that the port may train to." },
};

#define FEC_MODES(speed, bit) \
	{ speed "FECModeSupported", (bit), 16, .show = SHOW_HEX, \
	  .help = "The error correction modes that the port has at " speed "." }, \
	{ speed "FECModeEnabled", (bit) + 16, 16, .show = SHOW_HEX, \
	  .help = "The error correction modes that the port may use at " speed "." }

/* PortInfoExtended, 14.2.5.19. libibmad 44 misplaces the HDR and NDR fields. */
static const struct field port_info_extended_fields[] = {
	{ "CapMask",       0, 32, .show = SHOW_FLAGS, .names = extended_capability_bits,
	  .help = "Which of the other fields are valid." },
	{ "FECModeActive", PORT_INFO_EXTENDED_FEC_ACTIVE, .names = fec_mode_names,
	  .must_agree = true, .help = "The forward error correction in use." },
	FEC_MODES("FDR", 48),
	FEC_MODES("EDR", 80),
	FEC_MODES("HDR", 112),
	FEC_MODES("NDR", 144),
};

static const struct field mellanox_port_info_fields[] = {
	{ "StateChangeEnable",  24, 8, .show = SHOW_HEX,
	  .help = "Whether a change of these fields retrains the link." },
	{ "LinkSpeedSupported", MELLANOX_SPEED_SUPPORTED, .show = SHOW_CHOICES,
	  .names = mellanox_speed_bits, .help = "Mellanox's own speeds that the hardware can use." },
	{ "LinkSpeedEnabled",   MELLANOX_SPEED_ENABLED, .show = SHOW_CHOICES,
	  .names = mellanox_speed_bits, .help = "Mellanox's own speeds that the port may train to." },
	{ "LinkSpeedActive",    MELLANOX_SPEED_ACTIVE, .show = SHOW_CHOICES,
	  .names = mellanox_speed_bits, .must_agree = true,
	  .help = "FDR10 here overrides QDR in PortInfo." },
};

const struct attribute port_info = { "PortInfo", CLASS_SMP, 0x15, 64, LAYOUT(port_info_fields), 0 };
const struct attribute port_info_extended =
	{ "PortInfoExtended", CLASS_SMP, 0x33, 64, LAYOUT(port_info_extended_fields), 0 };
const struct attribute mellanox_port_info =
	{ "MlnxExtPortInfo", CLASS_SMP, 0xff90, 64, LAYOUT(mellanox_port_info_fields), 0 };
/* clang-format on */
