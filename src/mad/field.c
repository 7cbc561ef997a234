#include "mad/field.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/units.h"
#include "mad/bits.h"
#include "mad/header.h"

enum { LONG_ZERO_TAIL = 12 }; /* in bytes */

const char *
name_of(const struct name *names, uint64_t value)
{
	for (; names && names->name; names++)
		if (names->value == value)
			return names->name;
	return NULL;
}

static void
add_hex(struct text *out, uint64_t value, unsigned bits)
{
	text_add_bytes(out, "0x", 2);
	text_add_hex(out, value, (bits + 3) / 4);
}

static void
add_set_bits(struct text *out, const struct name *names, uint64_t value, const char *separator)
{
	for (uint64_t left = value; left; left &= left - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(left);
		const char *name = name_of(names, bit);

		if (left != value)
			text_add(out, separator);
		text_add(out, name ? name : "bit ");
		if (!name)
			text_add_decimal(out, bit);
	}
}

static void
add_remark(struct text *out, const char *remark)
{
	if (!remark)
		return;
	text_add_bytes(out, " (", 2);
	text_add(out, remark);
	text_add_char(out, ')');
}

static void
add_lid(struct text *out, uint64_t lid, unsigned bits)
{
	if (bits == 16 && lid >= FIRST_MULTICAST_LID && lid != PERMISSIVE_LID) {
		add_hex(out, lid, bits);
		add_remark(out, "multicast");
		return;
	}
	text_add_decimal(out, lid);
	if (lid == all_ones(bits))
		add_remark(out, "permissive");
}

static void
add_time(struct text *out, uint64_t exponent)
{
	static struct brief cache[64]; /* formatting a real number is slow */

	text_add_decimal(out, exponent);
	if (exponent >= COUNT(cache))
		return;
	if (!cache[exponent].text[0])
		cache[exponent] = format_seconds(4.096e-6 * (double)(UINT64_C(1) << exponent));
	add_remark(out, cache[exponent].text);
}

uint64_t
field_number(const struct field *field, uint64_t value)
{
	return field->show == SHOW_LOW_BYTE_FIRST ? __builtin_bswap16((uint16_t)value) : value;
}

void
field_format_value(struct text *out, const struct field *field, uint64_t value)
{
	const char *name;

	if (field->format) {
		field->format(out, value);
		return;
	}
	switch (field->show) {
	case SHOW_ENUM:
		name = name_of(field->names, value);
		if (name) {
			text_add(out, name);
		} else {
			text_add_decimal(out, value);
			add_remark(out, "undefined");
		}
		break;
	case SHOW_FLAGS:
		add_hex(out, value, field->bits);
		if (value)
			text_add_char(out, ' ');
		add_set_bits(out, field->names, value, ", ");
		break;
	case SHOW_CHOICES:
		if (!value)
			text_add(out, "none");
		add_set_bits(out, field->names, value, " or ");
		break;
	case SHOW_LID:
		add_lid(out, value, field->bits);
		break;
	case SHOW_PKEY:
		add_hex(out, value, field->bits);
		if (value & PKEY_BASE)
			add_remark(out, value & PKEY_FULL ? "full" : "limited");
		break;
	case SHOW_TIME:
		add_time(out, value);
		break;
	case SHOW_COUNTER:
		text_add_decimal(out, value);
		if (value == all_ones(field->bits))
			add_remark(out, "saturated");
		break;
	case SHOW_LOW_BYTE_FIRST:
		value = field_number(field, value);
		/* fall through */
	case SHOW_DEC:
		text_add_decimal(out, value);
		add_remark(out, name_of(field->names, value));
		break;
	default:
		add_hex(out, value, field->bits);
		add_remark(out, name_of(field->names, value));
	}
}

void
field_format_raw(struct text *out, const uint8_t *bytes, unsigned bit, unsigned bits)
{
	if (bits <= 64) {
		add_hex(out, bits ? bits_get(bytes, bit, bits) : 0, bits);
		return;
	}
	text_add(out, "0x");
	for (unsigned done = 0; done < bits; done += 64) {
		unsigned step = MIN(bits - done, 64);

		text_add_hex(out, bits_get(bytes, bit + done, step), (step + 3) / 4);
	}
}

void
format_path(struct text *out, const uint8_t *ports, size_t count)
{
	if (!count)
		return;

	/* A directed SMP shows three paths, so the digits are written in place. */
	char *at = text_extend(out, count * strlen("255,"));

	for (size_t i = 0; i < count; i++) {
		if (ports[i] >= 100)
			*at++ = (char)('0' + ports[i] / 100);
		if (ports[i] >= 10)
			*at++ = (char)('0' + ports[i] / 10 % 10);
		*at++ = (char)('0' + ports[i] % 10);
		*at++ = ',';
	}
	text_truncate(out, (size_t)(at - 1 - out->data));
}

static bool
is_member(const uint8_t *mask, size_t size, size_t number)
{
	return number < size * 8 && mask[size - 1 - number / 8] >> number % 8 & 1;
}

void
format_members(struct text *out, const uint8_t *mask, size_t size, unsigned first)
{
	size_t before = out->length;

	for (size_t low = 0; low < size * 8; low++) {
		size_t high = low;

		if (!is_member(mask, size, low))
			continue;
		while (is_member(mask, size, high + 1))
			high++;
		if (out->length > before)
			text_add(out, ", ");
		text_add_decimal(out, first + low);
		if (high > low) {
			text_add_char(out, '-');
			text_add_decimal(out, first + high);
		}
		low = high;
	}
	if (out->length == before)
		text_add(out, "none");
}

size_t
without_zero_tail(const uint8_t *bytes, size_t size)
{
	while (size >= 8 && !bits_get(bytes + size - 8, 0, 64))
		size -= 8;
	while (size && !bytes[size - 1])
		size--;
	return size;
}

/* Hex in groups of four bytes; a long tail of zeroes is counted instead. */
static void
add_bytes(struct text *out, const uint8_t *bytes, size_t size)
{
	size_t shown = without_zero_tail(bytes, size);

	if (size - shown < LONG_ZERO_TAIL)
		shown = size;
	else
		shown = (shown + 3) / 4 * 4;
	for (size_t i = 0; i < shown; i++) {
		if (i && i % 4 == 0)
			text_add_char(out, ' ');
		text_add_hex(out, bytes[i], 2);
	}
	if (shown < size) {
		if (shown)
			text_add(out, ", then ");
		text_add_decimal(out, size - shown);
		text_add(out, " zero bytes");
	}
}

void
field_format(struct text *out, const struct field *field, const uint8_t *bytes, unsigned bit)
{
	const uint8_t *first = bytes + bit / 8;
	char gid[INET6_ADDRSTRLEN];

	if (field->show == SHOW_STRING)
		text_add_bytes(out, first, strnlen((const char *)first, field->bits / 8));
	else if (field->bits <= 64)
		field_format_value(out, field, bits_get(bytes, bit, field->bits));
	else if (field->show == SHOW_GID && field->bits == 128)
		text_add(out, inet_ntop(AF_INET6, first, gid, sizeof gid));
	else if (field->show == SHOW_PATH)
		format_path(out, first, 1 + without_zero_tail(first + 1, field->bits / 8 - 1));
	else if (field->show == SHOW_PORTS)
		format_members(out, first, field->bits / 8, 0);
	else
		add_bytes(out, first, field->bits / 8);
}

const struct field *
layout_find(const struct layout *layout, const char *name)
{
	for (size_t i = 0; i < layout->count; i++)
		if (!strcasecmp(layout->fields[i].name, name))
			return &layout->fields[i];
	return NULL;
}

void
attribute_set(const struct attribute *attribute, uint8_t *bytes, const char *name, uint64_t value)
{
	const struct field *field = layout_find(&attribute->layout, name);

	if (!field)
		abort();
	bits_set(bytes, field->bit, field->bits, value);
}

void
attribute_blank_keys(const struct attribute *attribute, uint8_t *bytes)
{
	for (size_t i = 0; i < attribute->layout.count; i++) {
		const struct field *field = &attribute->layout.fields[i];

		if (field->secret)
			bits_set(bytes, field->bit, field->bits, 0);
	}
}
