/* The attributes that every class has: ClassPortInfo, Notice and InformInfo, 13.4.8 and 14.2.5.1.
 */
#include "mad/families.h"
#include "mad/pma.h"

/* clang-format off */
static const struct name type_names[] = {
	{ 0, "fatal" }, { 1, "urgent" }, { 2, "security" }, { 3, "subnet management" },
	{ 4, "informational" }, { 0x7f, "empty" }, { 0xffff, "all" }, { 0 },
};
static const struct name producer_names[] = {
	{ 1, "channel adapter" }, { 2, "switch" }, { 3, "router" }, { 4, "class manager" },
	{ 0xffffff, "all" }, { 0 },
};
static const struct name trap_names[] = {
	{ 64, "GID in service" }, { 65, "GID out of service" }, { 66, "multicast group created" },
	{ 67, "multicast group deleted" }, { 68, "paths no longer valid" }, { 69, "paths recomputed" },
	{ 128, "link state changed" }, { 129, "link integrity threshold reached" },
	{ 130, "buffer overrun threshold reached" }, { 131, "flow control watchdog expired" },
	{ 144, "capabilities or settings changed" }, { 145, "system image GUID changed" },
	{ 256, "bad M_Key" }, { 257, "bad P_Key" }, { 258, "bad Q_Key" },
	{ 259, "bad P_Key at a switch port" }, { 0xffff, "all" }, { 0 },
};
static const struct name change_bits[] = {
	{ 0, "NodeDescription" }, { 1, "LinkWidthEnabled" }, { 2, "LinkSpeedEnabled" },
	{ 3, "SMPriority" }, { 4, "HierarchyInfo" }, { 5, "CapabilityMask2" }, { 0 },
};

static const struct field notice_fields[] = {
	DEC("IsGeneric", 0, 1, "1 if the specification defines the notice, 0 if a vendor does."),
	CODE(type_names, "Type", 1, 7, "How serious it is."),
	LID("IssuerLID", 48, 16, "The port that noticed."),
	DEC("NoticeToggle", 64, 1, "Flips each time that a queued notice is cleared."),
	DEC("NoticeCount", 65, 15, "Notices still queued; 0 in a trap."),
};

#define PRODUCER CODE(producer_names, "ProducerType", 8, 24, "The kind of node that noticed.")
static const struct field subnet_trap_fields[] = {
	PRODUCER, CODE(trap_names, "TrapNumber", 32, 16, "What happened."),
};
static const struct field class_trap_fields[] = {
	PRODUCER, DEC("TrapNumber", 32, 16, "What happened, as this class numbers it."),
};
static const struct field vendor_trap_fields[] = {
	LISTED(SHOW_HEX, oui_names, "VendorID", 8, 24, "The vendor that defines the details."),
	HEX("DeviceID", 32, 16, "The model of the device."),
};

#define SUBJECT LID("LID", 96, 16, "The port or switch concerned.")
static const struct field gid_fields[] = { GID("GID", 128, 128, "The port that came or went.") };
static const struct field group_fields[] = { GID("MGID", 128, 128, "The multicast group.") };
static const struct field link_state_fields[] = {
	LID("LID", 80, 16, "The switch; the trap does not say which port."),
};
static const struct field threshold_fields[] = { SUBJECT, DEC("Port", 112, 8, "The port concerned.") };
static const struct field change_fields[] = {
	SUBJECT,
	DEC("OtherLocalChanges", 127, 1, "1 if ChangeFlags is in use."),
	FLAGS(port_capability_names, "CapabilityMask", 128, 32, "The port's capabilities now."),
	FLAGS(change_bits, "ChangeFlags", 160, 16, "What else changed."),
	FLAGS(port_capability2_names, "CapabilityMask2", 176, 16, "More capabilities."),
};
static const struct field image_fields[] = {
	SUBJECT, HEX("SystemImageGUID", 128, 64, "The new value."),
};
static const struct field m_key_fields[] = {
	LID("LID", 96, 16, "The sender of the offending SMP."),
	LID("DrSLID", 112, 16, "The DrSLID of that SMP."),
	HEX("BadMethod", 128, 8, "The method of that SMP."),
	HEX("BadAttributeID", 144, 16, "The attribute of that SMP."),
	HEX("BadAttributeModifier", 160, 32, "The modifier of that SMP."),
	KEY("BadM_Key", 192, 64, "The key that it carried."),
	DEC("DRNotice", 264, 1, "1 if it came by directed route."),
	DEC("DRPathTruncated", 265, 1, "1 if its path was too long to fit here."),
	DEC("DRHopCount", TRAP_HOP_COUNT, "The length of its path."),
	SHOWN(SHOW_PATH, "DRNoticeReturnPath", 272, 240, "The way back to its sender."),
};

#define OFFENDER(sl, qp, gid) \
	DEC("SL", sl, 4, "The service level of the offending packet."), \
	HEX("QP1", qp, 24, "Its source queue pair."), \
	HEX("QP2", (qp) + 32, 24, "Its destination queue pair."), \
	GID("GID1", gid, 128, "Its source, if it had a GRH."), \
	GID("GID2", (gid) + 128, 128, "Its destination, if it had a GRH.")
#define LIDS \
	LID("LID1", 96, 16, "The source of the offending packet."), \
	LID("LID2", 112, 16, "Its destination.")

static const struct field key_fields[] = {
	LIDS, HEX("Key", 128, 32, "The P_Key or Q_Key that it carried."), OFFENDER(160, 168, 224),
};
static const struct field switch_pkey_fields[] = {
	HEX("DataValid", 80, 16, "Which of the fields are filled in."),
	LIDS, PKEY("P_Key", 128, 16, "The P_Key that it carried."), OFFENDER(144, 152, 208),
	LID("SwitchLID", 464, 16, "The switch that dropped it."),
	DEC("Port", 480, 8, "The port that dropped it."),
};
static const struct field issuer_fields[] = { GID("IssuerGID", 512, 128, "The port that noticed.") };

#define GENERIC(value) { 0, 1, (value), (value) }
#define TRAPS(least, most, rows, subject) \
	ROWS("Details", 0, 64, rows), .headline = (subject), .when = { GENERIC(1), { 32, 16, (least), (most) } }
#define NOTICE(size, generic_rows) \
	{ ROWS("Notice", 0x02, size, notice_fields) }, \
	{ ROWS("Trap", 0, 6, generic_rows), .when = { GENERIC(1) } }, \
	{ ROWS("Trap", 0, 6, vendor_trap_fields), .when = { GENERIC(0) }, .headline = "VendorID DeviceID" }
#define DETAILS \
	{ TRAPS(64, 65, gid_fields, "GID") }, { TRAPS(66, 67, group_fields, "MGID") }, \
	{ TRAPS(128, 128, link_state_fields, "LID") }, \
	{ TRAPS(129, 131, threshold_fields, "LID port=Port") }, \
	{ TRAPS(144, 144, change_fields, "LID") }, \
	{ TRAPS(145, 145, image_fields, "LID SystemImageGUID") }, \
	{ TRAPS(256, 256, m_key_fields, "SLID=LID IssuerLID"), .reading = READ_RETURN_PATH }, \
	{ TRAPS(257, 258, key_fields, "Key SLID=LID1 DLID=LID2") }, \
	{ TRAPS(259, 259, switch_pkey_fields, "P_Key SLID=LID1 DLID=LID2 SwitchLID port=Port") }

const struct part smp_notice_parts[] = { NOTICE(64, subnet_trap_fields), DETAILS, { 0 } };
const struct part sa_notice_parts[] = {
	NOTICE(80, subnet_trap_fields), DETAILS, { ROWS("Issuer", 0, 80, issuer_fields) }, { 0 },
};

static const struct name range_names[] = { { 0xffff, "all" }, { 0 } };
static const struct field inform_info_fields[] = {
	GID("GID", 0, 128, "The port to hear about; 0 to choose by LID."),
	CODE(range_names, "LIDRangeBegin", 128, 16, "The first LID to hear about."),
	DEC("LIDRangeEnd", 144, 16, "The last LID to hear about; 0 for the first alone."),
	DEC("IsGeneric", 176, 8, "1 for the specification's traps, 0 for a vendor's."),
	DEC("Subscribe", 184, 8, "1 subscribes, 0 unsubscribes."),
	CODE(type_names, "Type", 192, 16, "The seriousness to hear about."),
	CODE(trap_names, "TrapNumber", 208, 16, "The trap to hear about; DeviceID if not generic."),
	HEX("QPN", 224, 24, "The queue pair that takes the reports."),
	TIME("RespTimeValue", 251, 5, "The longest that the subscriber takes to answer."),
	CODE(producer_names, "ProducerType", 264, 24, "The kind of node; VendorID if not generic."),
};
const struct attribute inform_info = { "InformInfo", 0, 0x03, 36, LAYOUT(inform_info_fields), 0 };

static const struct name capability_bits[] = { GENERAL_CAPABILITIES, { 0 } };
static const struct field class_port_info_fields[] = { CLASS_PORT_INFO_FIELDS(capability_bits, NULL) };

const struct payload general_payloads[] = {
	{ PARTS({ ROWS("ClassPortInfo", 0x01, 72, class_port_info_fields) }), .aliases = "cpi" },
	{ PARTS(NOTICE(80, class_trap_fields)), .headline = "TrapNumber IssuerLID" },
	{ PARTS({ .attribute = &inform_info }), .headline = "Subscribe TrapNumber" },
	{ 0 },
};
/* clang-format on */
