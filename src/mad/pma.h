/* Performance management attributes, IBA volume 1, 16.1. */
#pragma once

#include "mad/field.h"

extern const struct attribute pma_class_port_info, port_counters, port_counters_extended;

/*
 * Every other performance attribute that libibmad knows, ending with NULL. The two forms of
 * PortExtendedSpeedsCounters share an ID; the one for Reed-Solomon links comes second.
 */
const struct attribute *const *pma_detail_attributes(void);

/* Any performance attribute by its ID, or NULL. */
const struct attribute *pma_attribute(uint16_t id);

#define PMA_PORT_SELECT 8, 8

#define CLASS_PORT_INFO_CAPABILITIES 16, 16
#define CLASS_PORT_INFO_CAPABILITIES2 32, 27
#define CLASS_PORT_INFO_REDIRECT_SL 200, 4
#define CLASS_PORT_INFO_REDIRECT_LID 224, 16
#define CLASS_PORT_INFO_REDIRECT_PKEY 240, 16
#define CLASS_PORT_INFO_REDIRECT_QP 264, 24
#define CLASS_PORT_INFO_REDIRECT_QKEY 288, 32

/* The rows of ClassPortInfo, 13.4.8.1, whose capability bits each class names for itself. */
/* clang-format off */
#define CLASS_PORT_INFO_FIELDS(capability_names, capability2_names) \
	{ "BaseVersion",     0, 8, .help = "The MAD format that the agent speaks." }, \
	{ "ClassVersion",    8, 8, .help = "The highest version of the class that it speaks." }, \
	{ "CapabilityMask",  CLASS_PORT_INFO_CAPABILITIES, .show = SHOW_FLAGS, \
	  .names = (capability_names), .help = "The optional features of the agent." }, \
	{ "CapabilityMask2", CLASS_PORT_INFO_CAPABILITIES2, .show = SHOW_FLAGS, \
	  .names = (capability2_names), .help = "More optional features." }, \
	{ "RespTimeVal",     59, 5, .show = SHOW_TIME, \
	  .help = "The longest that the agent takes to answer." }, \
	{ "RedirectGID",     64, 128, .show = SHOW_GID, .help = "Where to ask instead." }, \
	{ "RedirectTC",      192, 8, .help = "The traffic class for asking there." }, \
	{ "RedirectSL",      CLASS_PORT_INFO_REDIRECT_SL, \
	  .help = "The service level for asking there." }, \
	{ "RedirectFL",      204, 20, .help = "The flow label for asking there." }, \
	{ "RedirectLID",     CLASS_PORT_INFO_REDIRECT_LID, .show = SHOW_LID, \
	  .help = "Where to ask instead; 0 means by GID." }, \
	{ "RedirectPKey",    CLASS_PORT_INFO_REDIRECT_PKEY, .show = SHOW_PKEY, \
	  .help = "The partition for asking there." }, \
	{ "RedirectQP",      CLASS_PORT_INFO_REDIRECT_QP, .show = SHOW_HEX, \
	  .help = "The queue pair to ask there." }, \
	{ "RedirectQKey",    CLASS_PORT_INFO_REDIRECT_QKEY, .show = SHOW_HEX, \
	  .help = "The Q_Key of that queue pair." }, \
	{ "TrapGID",         320, 128, .show = SHOW_GID, .help = "Where the agent sends traps." }, \
	{ "TrapTC",          448, 8, .help = "The traffic class of traps." }, \
	{ "TrapSL",          456, 4, .help = "The service level of traps." }, \
	{ "TrapFL",          460, 20, .help = "The flow label of traps." }, \
	{ "TrapLID",         480, 16, .show = SHOW_LID, \
	  .help = "Where the agent sends traps; 0 for nowhere." }, \
	{ "TrapPKey",        496, 16, .show = SHOW_PKEY, .help = "The partition of traps." }, \
	{ "TrapHL",          512, 8, .help = "The hop limit of traps." }, \
	{ "TrapQP",          520, 24, .show = SHOW_HEX, .help = "The queue pair that takes traps." }, \
	{ "TrapQKey",        544, 32, .show = SHOW_HEX, .help = "The Q_Key of that queue pair." }
/* clang-format on */

enum {
	PMA_CAP_EXTENDED = 1 << 9,
	PMA_CAP_EXTENDED_NO_CASTS = 1 << 10,
	PMA_CAP_XMIT_WAIT = 1 << 12,
	PMA_CAP_RS_FEC = 1 << 14,
	PMA_CAP_QP1_DROPPED = 1 << 15,
	PMA_CAP2_EXTENDED_ERRORS = 1 << 1,
};

enum counter {
	COUNTER_XMIT_DATA, /* both data counters are in units of 4 octets */
	COUNTER_RCV_DATA,
	COUNTER_XMIT_PACKETS,
	COUNTER_RCV_PACKETS,
	COUNTER_UNICAST_XMIT,
	COUNTER_UNICAST_RCV,
	COUNTER_MULTICAST_XMIT,
	COUNTER_MULTICAST_RCV,
	COUNTER_XMIT_WAIT,
	COUNTER_XMIT_DISCARDS,
	COUNTER_SYMBOL_ERRORS,
	COUNTER_LINK_RECOVERIES,
	COUNTER_LINK_DOWNED,
	COUNTER_RCV_ERRORS,
	COUNTER_REMOTE_PHYSICAL_ERRORS,
	COUNTER_RELAY_ERRORS,
	COUNTER_XMIT_CONSTRAINT_ERRORS,
	COUNTER_RCV_CONSTRAINT_ERRORS,
	COUNTER_LINK_INTEGRITY_ERRORS,
	COUNTER_BUFFER_OVERRUNS,
	COUNTER_VL15_DROPPED,
	COUNTER_QP1_DROPPED,
	COUNTER_COUNT
};

enum { OCTETS_PER_DATA_UNIT = 4 };

/* A counter's row in PortCounters (NULL if it has none) and in PortCountersExtended. */
const struct field *counter_narrow(enum counter counter);
const struct field *counter_wide(enum counter counter);

static inline const char *
counter_name(enum counter counter)
{
	return counter_wide(counter)->name;
}
