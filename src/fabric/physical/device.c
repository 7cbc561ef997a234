#include "fabric/physical/device.h"

#include <math.h>
#include <stdio.h>

struct firmware
device_firmware(const struct node *node)
{
	const struct record *record = register_find(node->ports, &general_info);
	struct firmware full = { 0 }, brief = { 0 };

	for (unsigned i = 0; record && i < FIRMWARE_PARTS; i++) {
		full.parts[i] = (uint32_t)MAX(record_field(record, GENERAL_INFO_VERSION(i)), 0);
		brief.parts[i] =
			(uint32_t)MAX(record_field(record, GENERAL_INFO_SHORT_VERSION(i)), 0);
		full.is_known |= full.parts[i] != 0;
		brief.is_known |= brief.parts[i] != 0;
	}
	/* Part of a version, from a damaged file, would pass for an older one. */
	for (unsigned i = 0; full.is_known && i < FIRMWARE_PARTS; i++)
		if (!record_knows(record, GENERAL_INFO_VERSION(i)))
			return (struct firmware){ 0 };
	return full.is_known ? full : brief;
}

int
compare_firmware(struct firmware a, struct firmware b)
{
	for (unsigned i = 0; i < FIRMWARE_PARTS; i++)
		if (a.parts[i] != b.parts[i])
			return COMPARE(a.parts[i], b.parts[i]);
	return 0;
}

struct brief
format_firmware(struct firmware firmware)
{
	struct brief words = { "" };

	if (firmware.is_known)
		snprintf(words.text, sizeof words.text, "%u.%u.%u", firmware.parts[0],
			 firmware.parts[1], firmware.parts[2]);
	return words;
}

struct register_text
device_psid(const struct node *node)
{
	return register_text(register_find(node->ports, &general_info), GENERAL_INFO_PSID);
}

double
device_uptime_s(const struct node *node)
{
	double seconds =
		register_count(register_find(node->ports, &general_info), GENERAL_INFO_UPTIME);

	return seconds > 0 ? seconds : NAN;
}

static double
degrees(const struct node *node, unsigned bit, unsigned width)
{
	double eighths = register_signed(register_find(node->ports, &mtmp), bit, width);

	return eighths != 0 ? eighths / 8 : NAN;
}

double
device_temperature_c(const struct node *node)
{
	return degrees(node, MTMP_TEMPERATURE);
}

double
device_warning_c(const struct node *node)
{
	return degrees(node, MTMP_WARNING);
}

struct fans
device_fans(struct node *node)
{
	int64_t present = record_field(register_find(node->ports, &mfcr), MFCR_TACHOMETERS);
	int64_t slow = MAX(record_field(register_find(node->ports, &fore), FORE_TOO_SLOW), 0);
	struct fans fans = { 0 };
	bool any_turns = false;

	for (unsigned number = 1; present > 0 && number < TACHOMETERS; number++) {
		const struct record *record = record_find(register_query_at(node, &mfsm, number));
		double rpm = register_count(record, MFSM_RPM);

		if (!(present >> number & 1))
			continue;
		fans.list[fans.count++] =
			(struct fan){ number, record, rpm, .is_slow = slow >> number & 1 };
		any_turns |= rpm > 0;
	}
	/* A managed switch runs its fans itself, and its chip may read zero for all of them. */
	for (struct fan *fan = fans.list; fan < fans.list + fans.count; fan++) {
		if (!any_turns && !fan->is_slow)
			fan->rpm = NAN;
		fan->is_stopped = fan->rpm == 0;
	}
	return fans;
}
