/*
 * Which registers may be asked for, and with which bits. A Get of a register can clear counters
 * or latched alarms, so a request is no bytes of its caller's: only a row of this table, a
 * number and a plane.
 */
#pragma once

#include "mad/registers/layouts.h"

/* What a request may say besides its page. */
enum register_index {
	INDEX_NONE,
	INDEX_PORT, /* by either numbering */
	INDEX_LOCAL_PORT,
	INDEX_TACHOMETER,
};

struct allowed_register {
	const struct attribute *attribute;
	uint16_t id;
	uint8_t page; /* of PDDR, or PPCNT's group; else 0 */
	enum register_index index;
	const char *contents; /* for messages: "error rates" */
};

struct register_request {
	uint16_t id;
	uint8_t page;
	uint8_t number;	 /* of a port or a tachometer */
	bool is_ib_port; /* rather than the chip's local port */
	uint8_t plane;	 /* of a multi-plane port, from 1; else 0 */
};

/* The index of a register's records. A node's own may add a local port or a tachometer to it. */
#define REGISTER_KEY(id, page) ((uint32_t)(id) << 16 | (uint32_t)(page) << 8)

const struct allowed_register *allowed_register_of(const struct attribute *attribute); /* or NULL */

/* Fills REGISTER_SIZE bytes, from zeroes. False if the request is not allowed. */
bool allowed_register_build(const struct register_request *request, uint8_t *bytes);

/* Whether REGISTER_SIZE bytes of a reply are about the page and the index that were asked for. */
bool allowed_register_is_answered(const struct register_request *request, const uint8_t *bytes);
