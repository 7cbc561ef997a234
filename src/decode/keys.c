#include "decode/keys.h"

#include <string.h>

enum { PATH_SIZE = MOST_HOPS + 1 };

bool
keys_may_precede_data(const struct mad_class *class)
{
	return class->base_version != BASE_OMNI_PATH && class->data_at == MAD_HEADER_SIZE &&
	       !class->payloads;
}

void
keys_note_hidden(struct decoder *d)
{
	if (d->tree->show_keys || d->has_hidden_bytes)
		return;
	d->has_hidden_bytes = true;
	tree_add_note(d->tree,
		      "Bytes of no known field may hold a key, and are hidden (-K shows them).");
}

static void
blank(struct decoder *d, size_t at, size_t end)
{
	end = MIN(end, d->tree->size);
	if (at < end)
		memset(d->tree->bytes + at, 0, end - at);
}

static void
hide(struct decoder *d, size_t at, size_t end)
{
	if (at >= end || decoder_is_zero(d, at, end))
		return;
	blank(d, at, end);
	keys_note_hidden(d);
}

static void
hide_around_data(struct decoder *d, size_t at, size_t end)
{
	hide(d, at, MIN(end, d->data_at));
	hide(d, MAX(at, d->data_end), end);
}

/*
 * Past the last hop a path means nothing, and a sender may leave a piece of its memory there, such
 * as another MAD. OpenSM does so in most requests, so it is not worth a note.
 */
static void
blank_unused_path(struct decoder *d, size_t path_at)
{
	blank(d, path_at + decoder_read(d, SMP_HOP_COUNT) + 1, path_at + PATH_SIZE);
}

void
keys_hide_reserved(struct decoder *d)
{
	size_t reached = MAD_HEADER_SIZE;

	if (d->tree->show_keys)
		return;
	/* The first header is the common one, which has no gaps. */
	for (const struct part *part = d->class->headers + 1; part->attribute; part++) {
		const struct layout *layout = &part->attribute->layout;

		for (size_t i = 0; i < layout->count; i++) {
			const struct field *field = &layout->fields[i];

			if (field->bit / 8U > reached)
				hide_around_data(d, reached, field->bit / 8);
			if (field->show == SHOW_PATH)
				blank_unused_path(d, field->bit / 8);
			reached = (field->bit + field->bits + 7U) / 8;
		}
	}
	hide_around_data(d, reached, d->tree->size);
}

void
keys_hide_segment(struct decoder *d)
{
	if (d->tree->show_keys || decoder_is_zero(d, d->data_at, d->data_end))
		return;
	blank(d, d->data_at, d->data_end);
	tree_add_note(d->tree,
		      "The segment's bytes may hold a key, and are hidden (-K shows them).");
}
