/* The SMP attributes that are blocks of a table. Each layout is that of one entry. */
#include "mad/header.h"
#include "mad/smp.h"

/* clang-format off */
static const struct name out_port_names[] = {
	{ 0, "the switch itself" }, { NO_ROUTE, "no route" }, { 0 },
};
static const struct name lane_names[] = { { 15, "drop" }, { 0 } };

static const struct field guid_entry[] = {
	{ "GUID", 0, 64, .show = SHOW_GUID,
	  .help = "The first is the port's own GUID; the SM assigns the others, or leaves 0." },
};

static const struct field pkey_entry[] = {
	{ "PKey", 0, 16, .show = SHOW_PKEY,
	  .help = "A partition that the port is in. Two limited members cannot talk." },
};

static const struct field sl_to_vl_entry[] = {
	{ "VL", 0, 4, .names = lane_names,
	  .help = "The virtual lane on which packets of this service level leave." },
};

static const struct field vl_arbitration_entry[] = {
	{ "VL",     VL_ARBITRATION_VL, .help = "The virtual lane that gets this turn." },
	{ "Weight", VL_ARBITRATION_WEIGHT,
	  .help = "The length of the turn, in units of 64 bytes; 0 skips the entry." },
};

static const struct field linear_entry[] = {
	{ "Port", 0, 8, .names = out_port_names, .help = "Where packets to this LID leave." },
};

static const struct field random_entry[] = {
	{ "LID",   RFT_LID, .show = SHOW_LID, .help = "The first destination of this entry." },
	{ "Valid", RFT_VALID, .help = "Whether the entry is in use." },
	{ "LMC",   RFT_LMC, .help = "The entry covers 2^LMC LIDs." },
	{ "Port",  RFT_PORT, .names = out_port_names, .help = "Where packets to these LIDs leave." },
};

static const struct field multicast_entry[] = {
	{ "PortMask", 0, 16, .show = SHOW_HEX,
	  .help = "Bit n sends a copy through port 16 x position + n." },
};

const struct attribute guid_info = { "GUIDInfo", CLASS_SMP, 0x14, 64, LAYOUT(guid_entry), 8 };
const struct attribute pkey_table = { "PKeyTable", CLASS_SMP, 0x16, 64, LAYOUT(pkey_entry), 32 };
const struct attribute sl_to_vl_table =
	{ "SLtoVLMappingTable", CLASS_SMP, 0x17, 8, LAYOUT(sl_to_vl_entry), 16 };
const struct attribute vl_arbitration_table =
	{ "VLArbitrationTable", CLASS_SMP, 0x18, 64, LAYOUT(vl_arbitration_entry), 32 };
const struct attribute linear_forwarding_table =
	{ "LinearForwardingTable", CLASS_SMP, 0x19, 64, LAYOUT(linear_entry), 64 };
const struct attribute random_forwarding_table =
	{ "RandomForwardingTable", CLASS_SMP, 0x1a, 64, LAYOUT(random_entry), 16 };
const struct attribute multicast_forwarding_table =
	{ "MulticastForwardingTable", CLASS_SMP, 0x1b, 64, LAYOUT(multicast_entry), 32 };
/* clang-format on */
