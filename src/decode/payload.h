/* One payload: its parts, their tables, and what takes more than a row to explain. */
#pragma once

#include "decode/decoder.h"

/* Where a payload lies: alone, as one record of many, or as a member of an Aggregate. */
struct placement {
	const struct payload *payload;
	size_t at, end;		 /* in bytes; the end may lie beyond the tree's */
	const uint8_t *modifier; /* four bytes, or NULL */
	const char *label;	 /* goes before each heading; may be NULL */
};

void add_payload(struct decoder *d, const struct placement *where);
