/* Bit fields in wire order: bit 0 is the most significant bit of the first byte. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* `width` is 1 to 64. The caller has checked that the bits lie within the buffer. */
static inline uint64_t
bits_get(const uint8_t *bytes, unsigned bit, unsigned width)
{
	const uint8_t *next = bytes + bit / 8;
	unsigned have = 8 - bit % 8;
	uint64_t value;

	/* Most counters are so. */
	if (width == 64 && have == 8) {
		memcpy(&value, next, sizeof value);
		return be64toh(value);
	}
	value = *next++ & (0xffU >> bit % 8);
	if (width <= have)
		return value >> (have - width);
	for (width -= have; width >= 8; width -= 8)
		value = value << 8 | *next++;
	return width ? value << width | (uint64_t)(*next >> (8 - width)) : value;
}

/* Bits beyond the 64 of `value` are written as zeroes. */
static inline void
bits_set(uint8_t *bytes, unsigned bit, unsigned width, uint64_t value)
{
	/* Keys and GUIDs are so. */
	if (width == 64 && bit % 8 == 0) {
		value = htobe64(value);
		memcpy(bytes + bit / 8, &value, sizeof value);
		return;
	}
	for (unsigned end = bit + width; end > bit;) {
		unsigned shift = (8 - end % 8) % 8;
		unsigned count = end - bit < 8 - shift ? end - bit : 8 - shift;
		unsigned mask = ((1U << count) - 1) << shift;
		uint8_t *byte = &bytes[(end - 1) / 8];

		*byte = (uint8_t)((*byte & ~mask) | ((value << shift) & mask));
		value >>= count;
		end -= count;
	}
}

static inline uint64_t
all_ones(unsigned width)
{
	return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}
