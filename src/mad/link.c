#include "mad/link.h"

#include <stdio.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/smp.h"

/* Bits of PortInfo's speed fields. */
enum { SDR_TO_QDR = 0x7, QDR_ALONE = 0x4, FDR_TO_NDR = 0xf };

static const struct {
	const char *name;
	double lane_gigabits; /* of data, after line coding */
} speeds_known[SPEED_COUNT] = {
	[SPEED_SDR] = { "SDR", 2 },	[SPEED_DDR] = { "DDR", 4 },
	[SPEED_QDR] = { "QDR", 8 },	[SPEED_FDR10] = { "FDR10", 10 },
	[SPEED_FDR] = { "FDR", 13.64 }, [SPEED_EDR] = { "EDR", 25 },
	[SPEED_HDR] = { "HDR", 50 },	[SPEED_NDR] = { "NDR", 100 },
	[SPEED_XDR] = { "XDR", 200 },
};

/* In the order of their bits, which is not that of their size. */
static const struct {
	const char *name;
	unsigned lanes;
} widths_known[] = { { "1X", 1 }, { "4X", 4 }, { "8X", 8 }, { "12X", 12 }, { "2X", 2 } };

struct position {
	unsigned bit, width;
};

static const struct {
	struct position width, basic, mellanox, extended, extended2;
} aspects[] = {
	[LINK_ACTIVE] = { { PORT_INFO_WIDTH_ACTIVE },
			  { PORT_INFO_SPEED_ACTIVE },
			  { MELLANOX_SPEED_ACTIVE },
			  { PORT_INFO_SPEED_EXT_ACTIVE },
			  { PORT_INFO_SPEED_EXT2_ACTIVE } },
	[LINK_ENABLED] = { { PORT_INFO_WIDTH_ENABLED },
			   { PORT_INFO_SPEED_ENABLED },
			   { MELLANOX_SPEED_ENABLED },
			   { PORT_INFO_SPEED_EXT_ENABLED },
			   { PORT_INFO_SPEED_EXT2_ENABLED } },
	[LINK_SUPPORTED] = { { PORT_INFO_WIDTH_SUPPORTED },
			     { PORT_INFO_SPEED_SUPPORTED },
			     { MELLANOX_SPEED_SUPPORTED },
			     { PORT_INFO_SPEED_EXT_SUPPORTED },
			     { PORT_INFO_SPEED_EXT2_SUPPORTED } },
};

static unsigned
read_at(const uint8_t *bytes, struct position at)
{
	return (unsigned)bits_get(bytes, at.bit, at.width);
}

unsigned
link_speeds(const struct link_fields *fields, enum link_aspect aspect)
{
	const uint8_t *info = fields->port_info;
	unsigned basic = read_at(info, aspects[aspect].basic);
	unsigned extended = read_at(info, aspects[aspect].extended);

	if (basic == ALL_SPEEDS)
		basic = read_at(info, aspects[LINK_SUPPORTED].basic);
	if (extended == ALL_EXTENDED_SPEEDS)
		extended = read_at(info, aspects[LINK_SUPPORTED].extended);
	else if (extended == NO_EXTENDED_SPEEDS)
		extended = 0;

	unsigned speeds = (basic & SDR_TO_QDR) << SPEED_SDR;

	/* PortInfo shows a link that runs at FDR10 as QDR. */
	if (fields->mellanox_port_info && (aspect != LINK_ACTIVE || basic == QDR_ALONE))
		speeds |= (read_at(fields->mellanox_port_info, aspects[aspect].mellanox) & 1)
			  << SPEED_FDR10;
	if (!(fields->capabilities & CAP_EXTENDED_SPEEDS))
		return speeds;
	speeds |= (extended & FDR_TO_NDR) << SPEED_FDR;
	if (fields->capabilities & CAP_MASK2 && fields->capabilities2 & CAP2_EXTENDED_SPEEDS2)
		speeds |= (read_at(info, aspects[aspect].extended2) & 1) << SPEED_XDR;
	return speeds;
}

unsigned
link_widths(const struct link_fields *fields, enum link_aspect aspect)
{
	unsigned code = read_at(fields->port_info, aspects[aspect].width), widths = 0;

	if (aspect == LINK_ENABLED && code == ALL_WIDTHS)
		code = read_at(fields->port_info, aspects[LINK_SUPPORTED].width);
	for (size_t i = 0; i < COUNT(widths_known); i++)
		widths |= (code >> i & 1) << widths_known[i].lanes;
	return widths;
}

static unsigned
highest_bit(unsigned set)
{
	return set ? 31 - (unsigned)__builtin_clz(set) : 0;
}

struct rate
link_best(unsigned widths, unsigned speeds)
{
	return (struct rate){ (uint8_t)highest_bit(widths), (enum speed)highest_bit(speeds) };
}

struct rate
link_active(const struct link_fields *fields)
{
	unsigned widths = link_widths(fields, LINK_ACTIVE);
	bool several = widths & (widths - 1);

	return link_best(several ? 0 : widths, link_speeds(fields, LINK_ACTIVE));
}

const char *
speed_name(enum speed speed)
{
	return speeds_known[speed].name;
}

unsigned
width_code(unsigned lanes)
{
	for (size_t i = 0; i < COUNT(widths_known); i++)
		if (widths_known[i].lanes == lanes)
			return 1U << i;
	return 0;
}

const char *
width_name(unsigned lanes)
{
	return width_code(lanes) ? widths_known[highest_bit(width_code(lanes))].name : NULL;
}

double
rate_bits_a_second(struct rate rate)
{
	return rate.lanes * speeds_known[rate.speed].lane_gigabits * 1e9;
}

struct brief
format_rate(struct rate rate)
{
	const char *width = width_name(rate.lanes), *speed = speed_name(rate.speed);
	struct brief out;

	snprintf(out.text, sizeof out.text, "%s %s", width ? width : "?", speed ? speed : "?");
	return out;
}

bool
has_mellanox_port_info(uint32_t vendor, uint16_t device)
{
	enum { BULL = 0x119f };
	/* Makers of Mellanox-based devices use their own vendor IDs, so only Bull's is checked. */
	static const struct {
		uint16_t vendor, first, last;
	} devices[] = {
		{ 0, 0xc738, 0xc73b },	  { 0, 0xc839, 0xc839 },    { 0, 0xcb20, 0xcb20 },
		{ 0, 0xcf08, 0xcf09 },	  { 0, 0xd2f0, 0xd2f0 },    { 0, 0x1003, 0x101b },
		{ 0, 0xa2d2, 0xa2d2 },	  { BULL, 0x1b02, 0x1b02 }, { BULL, 0x1b33, 0x1b33 },
		{ BULL, 0x1b40, 0x1b41 }, { BULL, 0x1b50, 0x1b50 }, { BULL, 0x1b60, 0x1b61 },
		{ BULL, 0x1b73, 0x1b73 }, { BULL, 0x1b83, 0x1b83 }, { BULL, 0x1b93, 0x1b94 },
		{ BULL, 0x1ba0, 0x1ba0 }, { BULL, 0x1bb4, 0x1bb5 }, { BULL, 0x1bc4, 0x1bc6 },
		{ BULL, 0x1bd0, 0x1bd5 }, { BULL, 0x1bf0, 0x1bf0 },
	};

	for (size_t i = 0; i < COUNT(devices); i++)
		if ((!devices[i].vendor || devices[i].vendor == vendor) &&
		    device >= devices[i].first && device <= devices[i].last)
			return true;
	return false;
}
