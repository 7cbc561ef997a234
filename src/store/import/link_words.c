#include "store/import/link_words.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "mad/smp.h"
#include "store/import/listing.h"

bool
scan_rate(const char **at, struct rate *rate)
{
	unsigned lanes = 0;

	*rate = (struct rate){ 0 };
	if (!scan_literal(at, "??") && !(scan_decimal(at, UINT8_MAX, &lanes) && width_code(lanes)))
		return false;
	if (!scan_literal(at, "x") && !scan_literal(at, "X") && lanes)
		return false;
	rate->lanes = (uint8_t)lanes;
	if (scan_literal(at, "???"))
		return true;

	size_t length = 0;

	while (isalnum((unsigned char)(*at)[length]))
		length++;
	for (enum speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++)
		if (**at == *speed_name(speed) && !strncmp(*at, speed_name(speed), length) &&
		    !speed_name(speed)[length])
			rate->speed = speed;
	*at += length;
	return rate->speed != SPEED_UNKNOWN;
}

bool
scan_width(const char **at, uint8_t *lanes)
{
	const char *next = *at;
	unsigned number;

	if (!scan_decimal(&next, UINT8_MAX, &number) || !width_code(number) ||
	    tolower((unsigned char)*next) != 'x')
		return false;
	*lanes = (uint8_t)number;
	*at = next + 1;
	return true;
}

bool
scan_lane_speed(const char **at, enum speed *speed)
{
	static const struct {
		unsigned least, most;
	} gigabits[SPEED_COUNT] = {
		[SPEED_SDR] = { 2, 2 },	    [SPEED_DDR] = { 5, 5 },	[SPEED_QDR] = { 10, 10 },
		[SPEED_FDR] = { 14, 14 },   [SPEED_EDR] = { 25, 26 },	[SPEED_HDR] = { 50, 53 },
		[SPEED_NDR] = { 100, 106 }, [SPEED_XDR] = { 200, 212 },
	};
	const char *next = *at;
	unsigned whole;

	if (scan_literal(at, "FDR10")) {
		*speed = SPEED_FDR10;
		return true;
	}
	if (!scan_decimal(&next, UINT16_MAX, &whole) || !whole)
		return false;
	next += strspn(next, ".0123456789");
	scan_literal(&next, "Gbps");
	for (enum speed each = SPEED_SDR; each < SPEED_COUNT; each++) {
		if (whole < gigabits[each].least || whole > gigabits[each].most)
			continue;
		*speed = scan_literal(&next, "(FDR10)") ? SPEED_FDR10 : each;
		*at = next;
		return true;
	}
	return false;
}

/* It ends in the number, after a PCI address or a slot: "B184D0F0/0/0/1". */
unsigned
adapter_port_of_label(struct slice label)
{
	const char *slash = label.length ? memrchr(label.start, '/', label.length) : NULL;
	const char *at = slash ? slash + 1 : label.start;
	unsigned number;

	if (!label.length || (slash && !isupper((unsigned char)*label.start)))
		return 0;
	if (!scan_decimal(&at, MOST_ADAPTER_PORTS, &number) || at != label.start + label.length)
		return 0;
	return number;
}

/* Quantum has "cage/split". Quantum-2 has "chip/cage/port", and "/split" after it if it is. */
unsigned
switch_port_of_label(struct slice label)
{
	const char *at = label.start;
	unsigned parts[4], count = 0;

	do {
		if (!scan_decimal(&at, MOST_PORTS, &parts[count]) || !parts[count])
			return 0;
	} while (++count < COUNT(parts) && scan_literal(&at, "/"));
	if (at < label.start + label.length)
		return 0;

	unsigned cage = count > 2 ? 1 : 0, index = parts[cage] - 1;

	/* Each part after the cage picks one of two halves. */
	for (unsigned i = cage + 1; i < count; i++) {
		if (parts[i] > 2)
			return 0;
		index = 2 * index + parts[i] - 1;
	}
	return index < MOST_PORTS ? index + 1 : 0;
}

static int
value_named(struct slice word, const struct name *full, const struct name *brief)
{
	const struct name *lists[] = { full, brief };

	word = slice_trimmed(word);
	for (size_t i = 0; i < COUNT(lists); i++)
		for (const struct name *name = lists[i]; name->name; name++)
			if (name->value && slice_is(word, name->name))
				return (int)name->value;
	return -1;
}

int
port_state_named(struct slice word)
{
	static const struct name brief[] = {
		{ PORT_DOWN, "DWN" },  { PORT_INIT, "INI" },   { PORT_INIT, "Init" },
		{ PORT_ARMED, "ARM" }, { PORT_ACTIVE, "ACT" }, { 0 },
	};

	return value_named(word, port_state_names, brief);
}

int
physical_state_named(struct slice word)
{
	static const struct name brief[] = {
		{ PHYSICAL_POLLING, "POLL" },
		{ PHYSICAL_DISABLED, "DISABLE" },
		{ PHYSICAL_LINK_UP, "LINK UP" },
		{ 0 },
	};

	return value_named(word, physical_state_names, brief);
}
