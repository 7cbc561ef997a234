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

	size_t payload_item;	    /* the index of its first item */
	const char *subject;	    /* the headline of the latest part that had one, or NULL */
	const char *modifier_words; /* what the header has said of the modifier, or NULL */
	size_t records;		    /* of an SA table */
	bool is_table, is_empty;
	bool has_hidden_bytes;	   /* and a note that says so */
	bool lacks_segments;	   /* the bytes are one segment of a table that has more */
	const char *first_missing; /* the field at which the bytes ran out */
	size_t first_missing_bit;
	struct text scratch;
};

/* Whether these bytes are all there, with none in a gap. */
bool decoder_has(const struct decoder *d, size_t at, size_t size);
/* Whether the bytes from `at` to `end` are all zero, as far as they are there. */
bool decoder_is_zero(const struct decoder *d, size_t at, size_t end);
/* The MAD's four bytes of it, or NULL if they are not there. */
const uint8_t *decoder_modifier(const struct decoder *d);

/* Reads bits of the tree's bytes; 0 if they are not all there. */
static inline uint64_t
decoder_read(const struct decoder *d, size_t bit, unsigned bits)
{
	return bit + bits <= d->tree->size * 8 ? bits_get(d->tree->bytes, (unsigned)bit, bits) : 0;
}

/* Moves the scratch text into the tree's arena. */
const char *decoder_keep(struct decoder *d);
/* Remembers if the bytes end too soon, and returns NULL unless a part of the field will do. */
struct item *decoder_add(struct decoder *d, const struct field *field, size_t base_bit);
