/* The headers of every class, IBA volume 1, 13.4.3, 13.6.2, 14.2.1, 15.2.1 and 16. */
#include "mad/families.h"

/* clang-format off */
static const struct name base_names[] = {
	{ BASE_INFINIBAND, "InfiniBand" }, { BASE_OMNI_PATH, "Omni-Path" }, { 0 },
};
static const struct name direction_names[] = { { 0, "outbound" }, { 1, "returning" }, { 0 } };
const struct name rmpp_type_names[] = {
	{ 0, "not RMPP" }, { RMPP_DATA, "data" }, { 2, "ACK" }, { 3, "stop" }, { 4, "abort" }, { 0 },
};
static const struct name rmpp_flag_bits[] = { { 0, "Active" }, { 1, "First" }, { 2, "Last" }, { 0 } };
static const struct name rmpp_status_names[] = {
	{ 0, "normal" }, { 1, "resources exhausted" }, { 118, "took too long" },
	{ 119, "bad length" }, { 120, "bad segment number" }, { 121, "bad type" },
	{ 122, "window too small" }, { 123, "segment too big" }, { 124, "bad status" },
	{ 125, "unsupported version" }, { 126, "too many retries" }, { 127, "unspecified" }, { 0 },
};
static const struct name rmpp_time_names[] = { { 31, "not given" }, { 0 } };

#define OPENING \
	CODE(base_names, "BaseVersion", MAD_BASE_VERSION, "The format of the MAD."), \
	HEX("MgmtClass", MAD_CLASS, "Which manager and agent are talking."), \
	DEC("ClassVersion", MAD_CLASS_VERSION, "The version of that class."), \
	HEX("Method", MAD_METHOD, "What to do with the attribute; the top bit marks a response.")
#define CLOSING \
	HEX("TransactionID", MAD_TID, \
	    "Pairs a response with its request. Linux fills in the upper half as it sends."), \
	HEX("AttributeID", MAD_ATTRIBUTE, "What the MAD is about, within its class."), \
	HEX("AttributeModifier", MAD_MODIFIER, "Which one of them: a port or a block, say.")
#define STATUS(...) HEX("Status", __VA_ARGS__, "How the request went; 0 in the request itself.")

static const struct field common_fields[] = {
	OPENING,
	STATUS(MAD_STATUS_WORD),
	HEX("ClassSpecific", 48, 16, "Unused by most classes."),
	CLOSING,
};

static const struct field directed_common_fields[] = {
	OPENING,
	CODE(direction_names, "Direction", 32, 1, "The D bit: on the way out, or on the way back."),
	STATUS(33, 15),
	DEC("HopPointer", SMP_HOP_POINTER, "How far along its path the SMP is."),
	DEC("HopCount", SMP_HOP_COUNT, "How many cables the path has; at most 63."),
	CLOSING,
};

#define M_KEY KEY("M_Key", SMP_M_KEY, "Must match the port's own key, if it has one.")
#define ROUTE(slid, dlid, at) \
	M_KEY, \
	{ "DrSLID", slid, .show = SHOW_LID, \
	  .help = "The sender, if the route begins by LID; else permissive." }, \
	{ "DrDLID", dlid, .show = SHOW_LID, \
	  .help = "The target, if the route ends by LID; else permissive." }, \
	SHOWN(SHOW_PATH, "InitialPath", (at) * 8, 512, "The port by which the SMP leaves each node."), \
	SHOWN(SHOW_PATH, "ReturnPath", (at) * 8 + 512, 512, "The port by which it entered each node.")

static const struct field smp_fields[] = { M_KEY };
static const struct field directed_fields[] = {
	ROUTE(SMP_DR_SLID, SMP_DR_DLID, SMP_INITIAL_PATH_AT),
};
static const struct field omni_path_directed_fields[] = {
	ROUTE(OMNI_PATH_DR_SLID, OMNI_PATH_DR_DLID, 40),
};

static const struct field rmpp_fields[] = {
	DEC("RMPPVersion", 192, 8, "1 if the transfer may take several packets."),
	CODE(rmpp_type_names, "RMPPType", RMPP_TYPE, "The part that this packet plays."),
	CODE(rmpp_time_names, "RRespTime", 208, 5, "The time to answer: 4.096 us times 2 to this."),
	FLAGS(rmpp_flag_bits, "RMPPFlags", RMPP_FLAGS, "Without Active, the other fields mean nothing."),
	CODE(rmpp_status_names, "RMPPStatus", 216, 8, "Why a transfer was stopped or aborted."),
	DEC("SegmentNumber", RMPP_SEGMENT, "From 1; in an ACK, the last one received."),
	DEC("PayloadLength", RMPP_LENGTH, "Bytes in all (first segment) or in this one (last)."),
};
const struct field rmpp_new_window =
	DEC("NewWindowLast", RMPP_LENGTH, "The last segment that may be sent before the next ACK.");

#define STEP DEC("AttributeOffset", SA_ATTRIBUTE_OFFSET, "From one record to the next, in 8 bytes.")
#define MASK HEX("ComponentMask", SA_COMPONENT_MASK, "The fields that a record must match.")
#define OUI LISTED(SHOW_HEX, oui_names, "OUI", VENDOR_OUI, "The vendor that defines the attribute.")

static const struct field sa_fields[] = {
	KEY("SM_Key", SA_SM_KEY, "Shows that the asker is trusted; 0 if it is not."), STEP, MASK,
};
static const struct field pa_fields[] = { OUI, STEP, MASK };
static const struct field vendor_fields[] = { OUI };

#define HIDDEN_HEADER(heading, name, help) \
	{ .attribute = &(const struct attribute){ \
		heading, 0, 0, 32, { (const struct field[]){ KEY(name, 192, 64, help) }, 1 }, 0 } }
#define KEY_HEADER(heading, name) HIDDEN_HEADER(heading, name, "Must match the agent's key, if it has one.")
#define RESERVED_HEADER(heading) \
	HIDDEN_HEADER(heading, "Reserved", "Other classes have their key here, so it is hidden like one.")

static const struct attribute common = { "Header", 0, 0, MAD_HEADER_SIZE, LAYOUT(common_fields), 0 };
static const struct attribute directed_common =
	{ "Header", 0, 0, MAD_HEADER_SIZE, LAYOUT(directed_common_fields), 0 };
static const struct attribute rmpp = { "RMPP", 0, 0, 36, LAYOUT(rmpp_fields), 0 };

#define HEADERS(...) { { .attribute = &common }, __VA_ARGS__, { 0 } }
#define RMPP { .attribute = &rmpp }

const struct part plain_headers[] = { { .attribute = &common }, { 0 } };
const struct part smp_headers[] = HEADERS({ ROWS("SMP", 0, 32, smp_fields) });
const struct part directed_headers[] = {
	{ .attribute = &directed_common }, { ROWS("SMP", 0, MAD_SIZE, directed_fields) }, { 0 },
};
const struct part omni_path_directed_headers[] = {
	{ .attribute = &directed_common }, { ROWS("SMP", 0, 176, omni_path_directed_fields) }, { 0 },
};
const struct part sa_headers[] = HEADERS(RMPP, { ROWS("SA", 0, SA_DATA_AT, sa_fields) });
const struct part omni_path_pa_headers[] = HEADERS(RMPP, { ROWS("PA", 0, SA_DATA_AT, pa_fields) });
const struct part vendor_headers[] = HEADERS(RMPP, { ROWS("Vendor", 0, 40, vendor_fields) });
const struct part pma_headers[] = HEADERS(RESERVED_HEADER("PMA"));
const struct part baseboard_headers[] = HEADERS(KEY_HEADER("BM", "B_Key"));
const struct part congestion_headers[] = HEADERS(KEY_HEADER("CC", "CC_Key"));
const struct part mellanox_headers[] = HEADERS(KEY_HEADER("Vendor", "VS_Key"));
/* clang-format on */
