/*
 * Packs many numbers, most of them small. Each one's length in bits goes to the column of its kind,
 * and the columns are deflated; its lower bits, which are noise, are kept as they are.
 */
#pragma once

#include <endian.h>
#include <string.h>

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

/*
 * A blob holds at most 2^18 numbers. A length is kept less that of `scale`, so that the noise of
 * fast ports and of slow ones looks alike.
 */
void pack(struct packer *packer, enum column_kind kind, uint64_t number, uint64_t scale);
/* Replaces `out`, and leaves the packer empty. */
void packer_finish(struct packer *packer, struct text *out);

/* Once it is damaged, what it gives means nothing. */
struct unpacker {
	const uint8_t *next[PACK_KINDS], *end[PACK_KINDS];
	const uint8_t *bits;
	size_t bit, bit_count;
	struct text buffer; /* kept from one use to the next; the owner frees it */
	bool damaged;
};

void unpacker_start(struct unpacker *unpacker, const uint8_t *bytes, size_t size);

static inline unsigned
bit_length(uint64_t number)
{
	return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

static inline uint64_t
unpack(struct unpacker *unpacker, enum column_kind kind, uint64_t scale)
{
	if (unpacker->next[kind] == unpacker->end[kind]) {
		unpacker->damaged = true;
		return 0;
	}

	unsigned code = *unpacker->next[kind]++;

	if (!code)
		return 0;

	unsigned count = (code - 1 + bit_length(scale)) % 64, shift = unpacker->bit % 8;
	const uint8_t *at = unpacker->bits + unpacker->bit / 8;
	uint64_t word;

	if (code > 64 || unpacker->bit + count > unpacker->bit_count) {
		unpacker->damaged = true;
		return 0;
	}
	memcpy(&word, at, sizeof word);
	word = le64toh(word) >> shift;
	if (shift + count > 64)
		word |= (uint64_t)at[8] << (64 - shift);
	unpacker->bit += count;
	return (word & ((UINT64_C(1) << count) - 1)) | UINT64_C(1) << count;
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
