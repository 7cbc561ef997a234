/* The one description of a field, and of an attribute as a table of fields. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum show {
	SHOW_DEC,
	SHOW_HEX,
	SHOW_ENUM,    /* `names` gives each value */
	SHOW_FLAGS,   /* hex, then the `names` of the set bits; a name's value is its bit number */
	SHOW_CHOICES, /* as flags, read as alternatives: "1X or 4X" */
	SHOW_LID,
	SHOW_GUID,
	SHOW_GID,
	SHOW_PKEY,
	SHOW_TIME,    /* 4.096 us times 2 to the value */
	SHOW_COUNTER, /* sticks at all ones */
	SHOW_STRING,  /* untrusted text, perhaps unterminated */
	SHOW_BYTES,
	SHOW_PATH,	     /* a port for each hop, after an unused byte */
	SHOW_PORTS,	     /* a mask whose last bit is port 0 */
	SHOW_LOW_BYTE_FIRST, /* a number of two bytes, in NVMe's order */
};

struct name { /* a list of them ends with a NULL name */
	uint32_t value;
	const char *name;
};

struct field {
	const char *name; /* as smpquery or perfquery prints it */
	uint16_t bit;	  /* from the first bit of the attribute */
	uint16_t bits;	  /* beyond 64, both numbers are multiples of 8 */
	enum show show;
	const struct name *names;
	/* Replaces `show` for a field of up to 64 bits whose meaning takes more than a list. */
	void (*format)(struct text *out, uint64_t value);
	const char *help;
	bool secret;	 /* a key: hidden without -K, and never stored */
	bool must_agree; /* the two ends of a healthy cable have the same value */
};

struct layout {
	const struct field *fields;
	size_t count;
};

#define LAYOUT(table) \
	{ \
		(table), sizeof(table) / sizeof((table)[0]) \
	}

struct attribute {
	const char *name;
	uint8_t class; /* CLASS_SMP stands for both SMP classes */
	uint16_t id;
	uint16_t size;	      /* in bytes */
	struct layout layout; /* of the whole, or of one entry of a table */
	uint16_t entries;     /* a table's entries, which fill `size` evenly; else 0 */
};

/* Adds the meaning of the field that starts at `bit` of `bytes`. */
void field_format(struct text *out, const struct field *field, const uint8_t *bytes, unsigned bit);
/* The same for a value already read, of up to 64 bits. */
void field_format_value(struct text *out, const struct field *field, uint64_t value);
/* The number that the field's bits stand for. It also turns a number into its bits. */
uint64_t field_number(const struct field *field, uint64_t value);
/* Adds "0x" and every digit of the bits. */
void field_format_raw(struct text *out, const uint8_t *bytes, unsigned bit, unsigned bits);

/* How many of the bytes are left without the zeroes at their end. */
size_t without_zero_tail(const uint8_t *bytes, size_t size);
/* Adds "0,1,7": the first `count` bytes. */
void format_path(struct text *out, const uint8_t *ports, size_t count);
/* Adds "1-4, 9" for a big-endian mask whose last bit stands for `first`. */
void format_members(struct text *out, const uint8_t *mask, size_t size, unsigned first);

const char *name_of(const struct name *names, uint64_t value);			/* or NULL */
const struct field *layout_find(const struct layout *layout, const char *name); /* or NULL */

/* Writes a field that the program itself names: a wrong name is a bug, and aborts. */
void attribute_set(const struct attribute *attribute, uint8_t *bytes, const char *name,
		   uint64_t value);
/* Zeroes the attribute's keys. */
void attribute_blank_keys(const struct attribute *attribute, uint8_t *bytes);
