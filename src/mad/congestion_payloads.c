/* Congestion control, IBA volume 1, annex A10, with its rows borrowed from libibmad. */
#include <infiniband/mad.h>
#include <string.h>

#include "base/memory.h"
#include "mad/borrowed.h"
#include "mad/families.h"
#include "mad/pma.h"

enum {
	INFO,
	KEY_INFO,
	LOG,
	SWITCH_LOG,
	SWITCH_EVENTS,
	CA_LOG,
	CA_EVENTS,
	SWITCH_SETTING,
	PORT_SETTINGS,
	CA_SETTING,
	CA_ENTRIES,
	CONTROL_TABLE,
	CONTROL_ENTRIES,
	TIMESTAMP,
	SOURCE_COUNT
};

enum { MOST_FIELDS = 8 };

/* clang-format off */
#define RANGE(name) IB_CC_##name##_FIRST_F, IB_CC_##name##_LAST_F
static const struct source {
	const char *name;
	uint16_t id, size, entries;
	int first, end;
	const char *help;
} sources[SOURCE_COUNT] = {
	[INFO] = { "CongestionInfo", 0x11, 4, 0, RANGE(CONGESTION_INFO),
		   "What the node can do about congestion." },
	[KEY_INFO] = { "CongestionKeyInfo", 0x12, 16, 0, RANGE(CONGESTION_KEY_INFO),
		       "The protection of the congestion settings." },
	[LOG] = { "CongestionLog", 0x13, 224, 0, RANGE(CONGESTION_LOG),
		  "The kind of log: type 1 is a switch's, and 2 an adapter's." },
	[SWITCH_LOG] = { "Switch", 0, 40, 0, RANGE(CONGESTION_LOG_SWITCH),
			 "Congestion since the log was last read. Times are in 1.024 us." },
	[SWITCH_EVENTS] = { "Events", 0, 180, 15, RANGE(CONGESTION_LOG_ENTRY_SWITCH),
			    "A packet that was marked as congested." },
	[CA_LOG] = { "Adapter", 0, 12, 0, RANGE(CONGESTION_LOG_CA),
		     "Thresholds passed since the log was last read. Times are in 1.024 us." },
	[CA_EVENTS] = { "Events", 0, 208, 13, RANGE(CONGESTION_LOG_ENTRY_CA),
			"A flow that passed its threshold." },
	[SWITCH_SETTING] = { "SwitchCongestionSetting", 0x14, 76, 0, RANGE(SWITCH_CONGESTION_SETTING),
			     "When the switch marks packets as congested." },
	[PORT_SETTINGS] = { "SwitchPortCongestionSetting", 0x15, 128, 32,
			    RANGE(SWITCH_PORT_CONGESTION_SETTING_ELEMENT),
			    "When this port marks packets as congested." },
	[CA_SETTING] = { "CACongestionSetting", 0x16, 132, 0, RANGE(CA_CONGESTION_SETTING),
			 "Whether flows slow down by queue pair or by service level, and which do." },
	[CA_ENTRIES] = { "Service levels", 0, 128, 16, RANGE(CA_CONGESTION_ENTRY),
			 "How this service level slows down and recovers." },
	[CONTROL_TABLE] = { "CongestionControlTable", 0x17, 132, 0, RANGE(CONGESTION_CONTROL_TABLE),
			    "The last entry of the table that is in use." },
	[CONTROL_ENTRIES] = { "Entries", 0, 128, 64, RANGE(CONGESTION_CONTROL_TABLE_ENTRY),
			      "The delay between packets at this step of slowing down." },
	[TIMESTAMP] = { "TimeStamp", 0x18, 4, 0, RANGE(TIMESTAMP), "The node's clock, in 1.024 us." },
};

static struct attribute attributes[SOURCE_COUNT];

static const struct name capability_bits[] = { GENERAL_CAPABILITIES, { 8, "EnhancedPort0" }, { 0 } };
static const struct field class_port_info_fields[] = { CLASS_PORT_INFO_FIELDS(capability_bits, NULL) };
static const struct field by_block[] = { { "block", 16, 16, .show = SHOW_DEC } };

#define PART(which, at, ...) { &attributes[which], .bit = (at), __VA_ARGS__ }
#define LOG_OF(type) .when = { { 0, 8, (type), (type) } }

const struct payload congestion_payloads[] = {
	{ PARTS({ ROWS("ClassPortInfo", 0x01, 72, class_port_info_fields) }), .aliases = "cpi" },
	{ PARTS(PART(INFO, 0)) },
	{ PARTS(PART(KEY_INFO, 0)) },
	{ PARTS(PART(LOG, 0), PART(SWITCH_LOG, 0, LOG_OF(1)), PART(SWITCH_EVENTS, 320, LOG_OF(1)),
		PART(CA_LOG, 0, LOG_OF(2)), PART(CA_EVENTS, 96, LOG_OF(2))),
	  .headline = "LogEventsCounter ThresholdEventCounter", .at = 32 },
	{ PARTS(PART(SWITCH_SETTING, 0)), .headline = "Threshold" },
	{ PARTS(PART(PORT_SETTINGS, 0, .numbered_by = "port")), LAYOUT(by_block) },
	{ PARTS(PART(CA_SETTING, 0), PART(CA_ENTRIES, 32)) },
	{ PARTS(PART(CONTROL_TABLE, 0), PART(CONTROL_ENTRIES, 32, .numbered_by = "index")),
	  LAYOUT(by_block), .headline = "CCTI_Limit" },
	{ PARTS(PART(TIMESTAMP, 0)), .headline = "=Timestamp" },
	{ 0 },
};
/* clang-format on */

static enum show
show_of(const struct field *field)
{
	if (field->bits > 64)
		return SHOW_PORTS;
	if (strstr(field->name, "LID"))
		return SHOW_LID;
	if (field->secret || strstr(field->name, "Map") || strstr(field->name, "QP") ||
	    strstr(field->name, "Flags") || strstr(field->name, "Info"))
		return SHOW_HEX;
	return SHOW_DEC;
}

void
congestion_payloads_prepare(void)
{
	static struct field fields[SOURCE_COUNT][MOST_FIELDS];

	for (size_t i = 0; i < SOURCE_COUNT && !attributes[i].name; i++) {
		const struct source *source = &sources[i];
		size_t count = borrow_fields(fields[i], source->first, source->end);

		for (struct field *field = fields[i]; field < fields[i] + count; field++) {
			field->secret = !strcmp(field->name, "CC_Key");
			field->show = show_of(field);
			field->help = source->help;
		}
		attributes[i] = (struct attribute){ .name = source->name,
						    .id = source->id,
						    .size = source->size,
						    .layout = { fields[i], count },
						    .entries = source->entries };
	}
}
