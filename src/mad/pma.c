/* The counters that ibscope reads all the time. Those of pma_detail.c come from libibmad. */
#include "mad/pma.h"

#include "mad/header.h"

/* clang-format off */
static const struct name capability_bits[] = {
	{ 0, "Trap" }, { 1, "Notice" }, { 2, "CapabilityMask2" }, { 8, "AllPortSelect" },
	{ 9, "ExtendedWidth" }, { 10, "ExtendedWidthNoIETF" }, { 11, "SamplesOnly" },
	{ 12, "PortXmitWait" }, { 13, "InhibitLimitedPKeyMulticastConstraint" },
	{ 14, "RSFECCounters" }, { 15, "QP1Dropped" }, { 0 },
};
static const struct name capability2_bits[] = {
	{ 0, "PMKey" }, { 1, "AdditionalPortCountersExtended" }, { 0 },
};

static const struct field class_port_info_fields[] = {
	CLASS_PORT_INFO_FIELDS(capability_bits, capability2_bits),
};

#define PORT_SELECT \
	{ "PortSelect", PMA_PORT_SELECT, .help = "The port that is counted; 255 sums them all." }
#define SELECT(name, bit, bits) \
	{ name, bit, bits, .show = SHOW_HEX, .help = "Which counters a Set would clear." }

/* A counter that both attributes hold, with its one line of help. */
#define COUNTER(name, bit, bits, about) { name, bit, bits, .show = SHOW_COUNTER, .help = (about) }
#define SYMBOL(...) COUNTER("SymbolErrorCounter", __VA_ARGS__, \
	"Damaged symbols on the wire. If it rises, suspect the cable or a connector.")
#define RECOVERY(...) COUNTER("LinkErrorRecoveryCounter", __VA_ARGS__, \
	"Times that the link retrained after errors and stayed up.")
#define DOWNED(...) COUNTER("LinkDownedCounter", __VA_ARGS__, \
	"Times that the link went down. A reboot of either end counts too.")
#define RCV_ERRORS(...) COUNTER("PortRcvErrors", __VA_ARGS__, \
	"Packets that arrived damaged or malformed on this cable.")
#define REMOTE(...) COUNTER("PortRcvRemotePhysicalErrors", __VA_ARGS__, \
	"Packets that an earlier switch marked as bad: the fault is upstream.")
#define RELAY(...) COUNTER("PortRcvSwitchRelayErrors", __VA_ARGS__, \
	"Packets that the switch could not forward; some are normal with multicast.")
#define DISCARDS(...) COUNTER("PortXmitDiscards", __VA_ARGS__, \
	"Packets dropped on the way out, because the port was down or congested.")
#define XMIT_CONSTRAINT(...) COUNTER("PortXmitConstraintErrors", __VA_ARGS__, \
	"Packets not sent because of partition or raw packet filtering.")
#define RCV_CONSTRAINT(...) COUNTER("PortRcvConstraintErrors", __VA_ARGS__, \
	"Arriving packets dropped by partition or raw packet filtering.")
#define INTEGRITY(...) COUNTER("LocalLinkIntegrityErrors", __VA_ARGS__, \
	"Times that physical errors passed the LocalPhysErr threshold.")
#define OVERRUNS(...) COUNTER("ExcessiveBufferOverrunErrors", __VA_ARGS__, \
	"Times that the far end kept sending more than its credits allowed.")
#define QP1(...) COUNTER("QP1Dropped", __VA_ARGS__, \
	"General management packets dropped for lack of room.")
#define VL15(...) COUNTER("VL15Dropped", __VA_ARGS__, \
	"Subnet management packets dropped for lack of room.")
#define XMIT_DATA(...) COUNTER("PortXmitData", __VA_ARGS__, "Data sent, in units of 4 octets.")
#define RCV_DATA(...) COUNTER("PortRcvData", __VA_ARGS__, "Data received, in units of 4 octets.")
#define XMIT_PACKETS(...) COUNTER("PortXmitPkts", __VA_ARGS__, "Packets sent.")
#define RCV_PACKETS(...) COUNTER("PortRcvPkts", __VA_ARGS__, "Packets received.")
#define WAIT(...) COUNTER("PortXmitWait", __VA_ARGS__, \
	"Ticks in which the port had data but could not send: congestion ahead.")

/* PortCounters, 16.1.3.5. libibmad 44 misplaces QP1Dropped. */
static const struct field narrow_fields[] = {
	PORT_SELECT,
	SELECT("CounterSelect", 16, 16),
	SYMBOL(32, 16),
	RECOVERY(48, 8),
	DOWNED(56, 8),
	RCV_ERRORS(64, 16),
	REMOTE(80, 16),
	RELAY(96, 16),
	DISCARDS(112, 16),
	XMIT_CONSTRAINT(128, 8),
	RCV_CONSTRAINT(136, 8),
	SELECT("CounterSelect2", 144, 8),
	INTEGRITY(152, 4),
	OVERRUNS(156, 4),
	QP1(160, 16),
	VL15(176, 16),
	XMIT_DATA(192, 32),
	RCV_DATA(224, 32),
	XMIT_PACKETS(256, 32),
	RCV_PACKETS(288, 32),
	WAIT(320, 32),
};

/* PortCountersExtended, 16.1.4.11. */
static const struct field wide_fields[] = {
	PORT_SELECT,
	SELECT("CounterSelect", 16, 16),
	SELECT("CounterSelect2", 32, 32),
	XMIT_DATA(64, 64),
	RCV_DATA(128, 64),
	XMIT_PACKETS(192, 64),
	RCV_PACKETS(256, 64),
	COUNTER("PortUnicastXmitPkts", 320, 64, "Packets sent to one destination."),
	COUNTER("PortUnicastRcvPkts", 384, 64, "Packets received for one destination."),
	COUNTER("PortMulticastXmitPkts", 448, 64, "Packets sent to a multicast group."),
	COUNTER("PortMulticastRcvPkts", 512, 64, "Packets received for a multicast group."),
	SYMBOL(576, 64),
	RECOVERY(640, 64),
	DOWNED(704, 64),
	RCV_ERRORS(768, 64),
	REMOTE(832, 64),
	RELAY(896, 64),
	DISCARDS(960, 64),
	XMIT_CONSTRAINT(1024, 64),
	RCV_CONSTRAINT(1088, 64),
	INTEGRITY(1152, 64),
	OVERRUNS(1216, 64),
	VL15(1280, 64),
	WAIT(1344, 64),
	QP1(1408, 64),
};

const struct attribute pma_class_port_info =
	{ "ClassPortInfo", CLASS_PMA, 0x01, 72, LAYOUT(class_port_info_fields), 0 };
const struct attribute port_counters =
	{ "PortCounters", CLASS_PMA, 0x12, 44, LAYOUT(narrow_fields), 0 };
const struct attribute port_counters_extended =
	{ "PortCountersExtended", CLASS_PMA, 0x1d, 184, LAYOUT(wide_fields), 0 };

static const char *const counter_names[COUNTER_COUNT] = {
	[COUNTER_XMIT_DATA] = "PortXmitData",
	[COUNTER_RCV_DATA] = "PortRcvData",
	[COUNTER_XMIT_PACKETS] = "PortXmitPkts",
	[COUNTER_RCV_PACKETS] = "PortRcvPkts",
	[COUNTER_UNICAST_XMIT] = "PortUnicastXmitPkts",
	[COUNTER_UNICAST_RCV] = "PortUnicastRcvPkts",
	[COUNTER_MULTICAST_XMIT] = "PortMulticastXmitPkts",
	[COUNTER_MULTICAST_RCV] = "PortMulticastRcvPkts",
	[COUNTER_XMIT_WAIT] = "PortXmitWait",
	[COUNTER_XMIT_DISCARDS] = "PortXmitDiscards",
	[COUNTER_SYMBOL_ERRORS] = "SymbolErrorCounter",
	[COUNTER_LINK_RECOVERIES] = "LinkErrorRecoveryCounter",
	[COUNTER_LINK_DOWNED] = "LinkDownedCounter",
	[COUNTER_RCV_ERRORS] = "PortRcvErrors",
	[COUNTER_REMOTE_PHYSICAL_ERRORS] = "PortRcvRemotePhysicalErrors",
	[COUNTER_RELAY_ERRORS] = "PortRcvSwitchRelayErrors",
	[COUNTER_XMIT_CONSTRAINT_ERRORS] = "PortXmitConstraintErrors",
	[COUNTER_RCV_CONSTRAINT_ERRORS] = "PortRcvConstraintErrors",
	[COUNTER_LINK_INTEGRITY_ERRORS] = "LocalLinkIntegrityErrors",
	[COUNTER_BUFFER_OVERRUNS] = "ExcessiveBufferOverrunErrors",
	[COUNTER_VL15_DROPPED] = "VL15Dropped",
	[COUNTER_QP1_DROPPED] = "QP1Dropped",
};
/* clang-format on */

struct counter_rows {
	const struct field *narrow, *wide;
};

static const struct counter_rows *
rows_of(enum counter counter)
{
	static _Thread_local struct counter_rows found[COUNTER_COUNT];
	struct counter_rows *rows = &found[counter];

	if (!rows->wide) {
		rows->narrow = layout_find(&port_counters.layout, counter_names[counter]);
		rows->wide = layout_find(&port_counters_extended.layout, counter_names[counter]);
	}
	return rows;
}

const struct field *
counter_narrow(enum counter counter)
{
	return rows_of(counter)->narrow;
}

const struct field *
counter_wide(enum counter counter)
{
	return rows_of(counter)->wide;
}

const struct attribute *
pma_attribute(uint16_t id)
{
	static const struct attribute *const usual[] = { &pma_class_port_info, &port_counters,
							 &port_counters_extended, NULL };

	for (const struct attribute *const *each = usual; *each; each++)
		if ((*each)->id == id)
			return *each;
	for (const struct attribute *const *each = pma_detail_attributes(); *each; each++)
		if ((*each)->id == id)
			return *each;
	return NULL;
}
