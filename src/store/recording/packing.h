/*
 * Packs many numbers, most of them small. Each one's length in bits goes to the column of its kind,
 * and the columns are deflated; its lower bits, which are noise, are kept as they are.
 */
#pragma once

#include "base/text.h"

enum column_kind {
	PACK_SHAPE,
	PACK_TIME,
	PACK_DATA,
	PACK_PACKETS,
	PACK_CASTS,
	PACK_REST,
	PACK_KINDS
};

struct packer { /* all zeroes is empty */
	struct text lengths[PACK_KINDS], bits;
	uint64_t held;
	unsigned held_bits;
};

/* A column holds at most 65,535 numbers. */
void pack(struct packer *packer, enum column_kind kind, uint64_t number);
/* Replaces `out`, and leaves the packer empty. */
void packer_finish(struct packer *packer, struct text *out);

/* Once it is damaged, everything reads as zero. */
struct unpacker {
	const uint8_t *next[PACK_KINDS], *end[PACK_KINDS];
	const uint8_t *bits;
	size_t bit, bit_count;
	struct text buffer; /* kept from one use to the next; the owner frees it */
	bool damaged;
};

void unpacker_start(struct unpacker *unpacker, const uint8_t *bytes, size_t size);
uint64_t unpack_bits(struct unpacker *unpacker, unsigned length);

static inline uint64_t
unpack(struct unpacker *unpacker, enum column_kind kind)
{
	if (unpacker->next[kind] == unpacker->end[kind]) {
		unpacker->damaged = true;
		return 0;
	}

	unsigned length = *unpacker->next[kind]++;

	return length <= 1 ? length : unpack_bits(unpacker, length);
}

/* Differences of either sign become small numbers: 0, -1, 1, -2 and so on. */
static inline uint64_t
zigzag(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t
unzigzag(uint64_t number)
{
	return number >> 1 ^ (0 - (number & 1));
}
