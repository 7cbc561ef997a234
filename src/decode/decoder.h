/* What the files that build a MAD's tree share. */
#pragma once

#include "decode/mad.h"

struct decoder {
	struct tree *tree;
	const struct found *found;
	const struct mad_class *class;
	const struct payload *payload; /* or NULL */
	size_t data_at, data_end;      /* in bytes; the end is within the tree's */
	bool is_answer;		       /* the payload tells how things are */

	size_t payload_item; /* the index of its first item */
	size_t records;	     /* of an SA table */
	bool is_table, is_empty;
	const char *first_missing; /* the field at which the bytes ran out */
	size_t first_missing_bit;
	struct text scratch;
};

/* Where a payload lies: alone, as one record of many, or as a member of an Aggregate. */
struct placement {
	const struct payload *payload;
	size_t at, end;		 /* in bytes; the end may lie beyond the tree's */
	const uint8_t *modifier; /* four bytes, or NULL */
	const char *label;	 /* goes before each heading; may be NULL */
};

/* Whether these bytes are all there, with none in a gap. */
bool decoder_has(const struct decoder *d, size_t at, size_t size);
/* The MAD's four bytes of it, or NULL if they are not there. */
const uint8_t *decoder_modifier(const struct decoder *d);
/* Reads bits of the tree's bytes; 0 if they are not all there. */
uint64_t decoder_read(const struct decoder *d, size_t bit, unsigned bits);
/* Moves the scratch text into the tree's arena. */
const char *decoder_keep(struct decoder *d);
/* Remembers if the bytes end too soon, and returns NULL unless a part of the field will do. */
struct item *decoder_add(struct decoder *d, const struct field *field, size_t base_bit);

void add_payload(struct decoder *d, const struct placement *where);
/* Everything from data_at on: one payload or a table of them, and the rest as hex. */
void add_data(struct decoder *d);

/* These add nothing if there is nothing to say. */
void describe_modifier(struct text *out, const struct payload *payload, const uint8_t *modifier);
void describe_status(struct text *out, const struct mad_class *class, uint16_t status);
void describe_components(struct text *out, const struct payload *payload, uint64_t mask);
void add_summary(struct decoder *d);
