/* One true width and speed, out of the several fields that PortInfo spreads them over. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/units.h"

enum speed { /* slowest first */
	     SPEED_UNKNOWN,
	     SPEED_SDR,
	     SPEED_DDR,
	     SPEED_QDR,
	     SPEED_FDR10,
	     SPEED_FDR,
	     SPEED_EDR,
	     SPEED_HDR,
	     SPEED_NDR,
	     SPEED_XDR,
	     SPEED_COUNT
};

struct rate {
	uint8_t lanes; /* 0 if unknown */
	enum speed speed;
};

/* What decides a port's speed. A switch's capabilities are those of its port 0. */
struct link_fields {
	const uint8_t *port_info;
	const uint8_t *mellanox_port_info; /* or NULL */
	uint32_t capabilities, capabilities2;
};

/* Values of the Enabled fields that are codes, not masks. */
enum { ALL_SPEEDS = 15, NO_EXTENDED_SPEEDS = 30, ALL_EXTENDED_SPEEDS = 31, ALL_WIDTHS = 255 };

enum link_aspect { LINK_ACTIVE, LINK_ENABLED, LINK_SUPPORTED };

/* Sets of speeds and of widths: bit n stands for enum speed n, or for n lanes. */
unsigned link_speeds(const struct link_fields *fields, enum link_aspect aspect);
unsigned link_widths(const struct link_fields *fields, enum link_aspect aspect);
struct rate link_best(unsigned widths, unsigned speeds);
struct rate link_active(const struct link_fields *fields);

const char *speed_name(enum speed speed);    /* "HDR"; NULL if unknown */
const char *width_name(unsigned lanes);	     /* "4X"; NULL if there is no such width */
unsigned width_code(unsigned lanes);	     /* as in LinkWidthActive; 0 if there is none */
double rate_bits_a_second(struct rate rate); /* of data; 0 if unknown */
struct brief format_rate(struct rate rate);  /* "4X HDR", with "?" for an unknown part */

/* Whether this device may be asked for Mellanox's ExtendedPortInfo. */
bool has_mellanox_port_info(uint32_t vendor, uint16_t device);
