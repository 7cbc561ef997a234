#include "decode/decoder.h"

#include <string.h>

#include "mad/bits.h"

bool
decoder_has(const struct decoder *d, size_t at, size_t size)
{
	const struct tree *tree = d->tree;

	return at + size <= tree->size && (!tree->known || !memchr(tree->known + at, 0, size));
}

bool
decoder_is_zero(const struct decoder *d, size_t at, size_t end)
{
	const uint8_t *first = d->tree->bytes + MIN(at, d->tree->size);

	end = MIN(end, d->tree->size);
	return at >= end || (!*first && !memcmp(first, first + 1, end - at - 1));
}

const uint8_t *
decoder_modifier(const struct decoder *d)
{
	size_t at = BIT_OF(MAD_MODIFIER) / 8;

	return decoder_has(d, at, 4) ? d->tree->bytes + at : NULL;
}

const char *
decoder_keep(struct decoder *d)
{
	const char *kept =
		arena_copy(&d->tree->arena, text_string(&d->scratch), d->scratch.length + 1);

	text_clear(&d->scratch);
	return kept;
}

struct item *
decoder_add(struct decoder *d, const struct field *field, size_t base_bit)
{
	struct item *item = tree_add_field(d->tree, field, (unsigned)base_bit);
	size_t bit = base_bit + field->bit, all_bits = d->tree->size * 8;

	if (item)
		return item;
	if (!d->first_missing || bit < d->first_missing_bit) {
		d->first_missing = field->name;
		d->first_missing_bit = bit;
	}
	if (bit + 64 >= all_bits || (field->show != SHOW_PATH && field->show != SHOW_STRING))
		return NULL;

	/* The start of a path or of a text is worth having. */
	struct field *start = arena_copy(&d->tree->arena, field, sizeof *field);

	start->bits = (uint16_t)(all_bits - bit);
	return tree_add_field(d->tree, start, (unsigned)base_bit);
}
