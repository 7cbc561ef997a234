/* The optional performance attributes, with their rows borrowed from libibmad. */
#include <infiniband/mad.h>
#include <string.h>

#include "base/memory.h"
#include "mad/borrowed.h"
#include "mad/header.h"
#include "mad/pma.h"

enum { MOST_FIELDS = 44 };

/* clang-format off */
static const struct source {
	const char *name;
	uint16_t id;
	int first, end;
	bool own_selects; /* else it begins with PortSelect and CounterSelect, as PortCounters does */
	const char *help;
} sources[] = {
	{ "PortSamplesControl", 0x10, IB_PSC_OPCODE_F, IB_PSC_LAST_F, true,
	  "Sets up a timed sample of chosen counters." },
	{ "PortSamplesResult", 0x11, IB_PSR_TAG_F, IB_PSR_LAST_F, true,
	  "The outcome of a timed sample." },
	{ "PortRcvErrorDetails", 0x15, IB_PC_RCV_LOCAL_PHY_ERR_F, IB_PC_RCV_ERR_LAST_F, false,
	  "One cause of PortRcvErrors or PortRcvSwitchRelayErrors." },
	{ "PortXmitDiscardDetails", 0x16, IB_PC_XMT_INACT_DISC_F, IB_PC_XMT_DISC_LAST_F, false,
	  "One cause of PortXmitDiscards." },
	{ "PortOpRcvCounters", 0x17, IB_PC_PORT_OP_RCV_COUNTERS_FIRST_F,
	  IB_PC_PORT_OP_RCV_COUNTERS_LAST_F, false, "Traffic received with the chosen opcode." },
	{ "PortFlowCtlCounters", 0x18, IB_PC_PORT_FLOW_CTL_COUNTERS_FIRST_F,
	  IB_PC_PORT_FLOW_CTL_COUNTERS_LAST_F, false, "Flow control packets, which carry credits." },
	{ "PortVLOpPackets", 0x19, IB_PC_PORT_VL_OP_PACKETS_FIRST_F,
	  IB_PC_PORT_VL_OP_PACKETS_LAST_F, false,
	  "Packets received on one virtual lane with the chosen opcode." },
	{ "PortVLOpData", 0x1a, IB_PC_PORT_VL_OP_DATA_FIRST_F, IB_PC_PORT_VL_OP_DATA_LAST_F, false,
	  "Data received on one virtual lane with the chosen opcode, in units of 4 octets." },
	{ "PortVLXmitFlowCtlUpdateErrors", 0x1b, IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIRST_F,
	  IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_LAST_F, false,
	  "Credit updates that failed to come on one virtual lane." },
	{ "PortVLXmitWaitCounters", 0x1c, IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_FIRST_F,
	  IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_LAST_F, false, "PortXmitWait on one virtual lane." },
	{ "PortExtendedSpeedsCounters", 0x1f, IB_PESC_PORT_SELECT_F, IB_PESC_LAST_F, true,
	  "Physical errors and their correction, at FDR and above." },
	{ "PortExtendedSpeedsCountersRSFEC", 0x1f, IB_PESC_RSFEC_FIRST_F, IB_PESC_RSFEC_LAST_F, true,
	  "Physical errors and their Reed-Solomon correction." },
	{ "SwPortVLCongestion", 0x30, IB_PC_SW_PORT_VL_CONGESTION_FIRST_F,
	  IB_PC_SW_PORT_VL_CONGESTION_LAST_F, false,
	  "Packets discarded by congestion on one virtual lane." },
	{ "PortRcvConCtrl", 0x31, IB_PC_RCV_CON_CTRL_FIRST_F, IB_PC_RCV_CON_CTRL_LAST_F, false,
	  "Packets received with a congestion mark." },
	{ "PortSLRcvFECN", 0x32, IB_PC_SL_RCV_FECN_FIRST_F, IB_PC_SL_RCV_FECN_LAST_F, false,
	  "Forward congestion marks received on one service level." },
	{ "PortSLRcvBECN", 0x33, IB_PC_SL_RCV_BECN_FIRST_F, IB_PC_SL_RCV_BECN_LAST_F, false,
	  "Backward congestion marks received on one service level." },
	{ "PortXmitConCtrl", 0x34, IB_PC_XMIT_CON_CTRL_FIRST_F, IB_PC_XMIT_CON_CTRL_LAST_F, false,
	  "Time that the port spent congested." },
	{ "PortVLXmitTimeCong", 0x35, IB_PC_VL_XMIT_TIME_CONG_FIRST_F,
	  IB_PC_VL_XMIT_TIME_CONG_LAST_F, false, "Time that one virtual lane spent congested." },
	{ "PortXmitDataSL", 0x36, IB_PC_XMT_DATA_SL_FIRST_F, IB_PC_XMT_DATA_SL_LAST_F, false,
	  "Data sent on one service level, in units of 4 octets." },
	{ "PortRcvDataSL", 0x37, IB_PC_RCV_DATA_SL_FIRST_F, IB_PC_RCV_DATA_SL_LAST_F, false,
	  "Data received on one service level, in units of 4 octets." },
};
/* clang-format on */

static enum show
show_of(const struct source *source, const struct field *field)
{
	enum { PORT_SAMPLES_RESULT = 0x11 };
	bool samples = source->id <= PORT_SAMPLES_RESULT;

	if (strstr(field->name, "CounterSelect") || strstr(field->name, "Mask"))
		return SHOW_HEX;
	return samples || !strcmp(field->name, "PortSelect") ? SHOW_DEC : SHOW_COUNTER;
}

static struct attribute
borrow(const struct source *source, struct field fields[MOST_FIELDS])
{
	size_t count = 0;
	unsigned end_bit = 0;

	if (!source->own_selects)
		count = borrow_fields(fields, IB_PC_PORT_SELECT_F, IB_PC_COUNTER_SELECT_F + 1);
	count += borrow_fields(fields + count, source->first, source->end);
	for (size_t i = 0; i < count; i++) {
		fields[i].show = show_of(source, &fields[i]);
		fields[i].help = source->help;
		end_bit = MAX(end_bit, (unsigned)fields[i].bit + fields[i].bits);
	}
	return (struct attribute){ .name = source->name,
				   .class = CLASS_PMA,
				   .id = source->id,
				   .size = (uint16_t)((end_bit + 7) / 8),
				   .layout = { fields, count } };
}

const struct attribute *const *
pma_detail_attributes(void)
{
	static struct field fields[COUNT(sources)][MOST_FIELDS];
	static struct attribute attributes[COUNT(sources)];
	static const struct attribute *list[COUNT(sources) + 1];

	for (size_t i = 0; i < COUNT(sources) && !list[i]; i++) {
		attributes[i] = borrow(&sources[i], fields[i]);
		list[i] = &attributes[i];
	}
	return list;
}
