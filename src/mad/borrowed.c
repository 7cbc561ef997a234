#include "mad/borrowed.h"

#include <infiniband/mad.h>
#include <string.h>

#include "mad/header.h"

/*
 * libibmad does not export positions, but writing a field's greatest value reveals its own. That
 * value is read from it first, since it lets a greater one spill into the neighbouring field.
 */
static struct field
measure(enum MAD_FIELDS id)
{
	uint64_t ones[MAD_SIZE / 8], greatest[MAD_SIZE / 8] = { 0 }, written[MAD_SIZE / 8] = { 0 };
	const uint8_t *bytes = (const uint8_t *)written;
	struct field field = { .name = mad_field_name(id) };

	memset(ones, 0xff, sizeof ones);
	mad_decode_field((uint8_t *)ones, id, greatest);
	mad_encode_field((uint8_t *)written, id, greatest);
	for (unsigned at = 0; at < MAD_SIZE; at++) {
		if (!bytes[at])
			continue;
		if (!field.bits)
			field.bit = (uint16_t)(at * 8 + (unsigned)__builtin_clz(bytes[at]) - 24);
		field.bits += (uint16_t)__builtin_popcount(bytes[at]);
	}
	field.show = field.bits > 64 ? SHOW_BYTES : SHOW_DEC;
	return field;
}

size_t
borrow_fields(struct field *fields, int first, int end)
{
	for (int id = first; id < end; id++)
		fields[id - first] = measure((enum MAD_FIELDS)id);
	return (size_t)(end - first);
}
