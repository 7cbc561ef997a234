#include "decode/keys.h"

#include <string.h>

enum { WORD_SIZE = 4, KEY_SIZE = 8 };
enum { DENSE_BYTES_OF_A_KEY = 5 }; /* that are not zero, of its eight */
enum { AFTER_CLASS_KEY = MAD_HEADER_SIZE + KEY_SIZE, AFTER_DIRECTED_LIDS = 36, USUAL_DATA_AT = 64 };
enum { NOTICE_ID = 0x02, NOTICE_OF_SECURITY = 2 };

#define NOTICE_TYPE 1, 7

bool
keys_may_precede_data(const struct mad_class *class)
{
	return class->base_version != BASE_OMNI_PATH && class->data_at == MAD_HEADER_SIZE &&
	       !class->payloads;
}

static size_t
count_not_zero(const uint8_t *bytes, size_t at, size_t end)
{
	size_t count = 0;

	for (; at < end; at++)
		if (bytes[at])
			count++;
	return count;
}

bool
keys_word_is_dense(const uint8_t *bytes, size_t size, size_t at)
{
	size_t end = MIN(at + WORD_SIZE, size), own = count_not_zero(bytes, at, end);
	size_t before = at ? count_not_zero(bytes, at - WORD_SIZE, at) : 0;
	size_t after = count_not_zero(bytes, end, MIN(end + WORD_SIZE, size));

	return own == WORD_SIZE || own + MAX(before, after) >= DENSE_BYTES_OF_A_KEY;
}

/* Returns whether there was anything to hide. */
static bool
blank(struct decoder *d, size_t at, size_t end)
{
	if (decoder_is_zero(d, at, end))
		return false;
	memset(d->tree->bytes + at, 0, MIN(end, d->tree->size) - at);
	return true;
}

/*
 * Past the last hop a path means nothing, and a sender may leave a piece of its memory there, such
 * as another MAD. OpenSM does so in most requests, so it is not worth a note.
 */
static void
blank_unused_path(struct decoder *d, size_t path_at)
{
	size_t start = path_at + decoder_read(d, SMP_HOP_COUNT) + 1;
	size_t end = MIN(path_at + MOST_HOPS + 1, d->tree->size);

	for (size_t at = decoder_end_of_content(d, start, end); at > start;
	     at = decoder_end_of_content(d, start, at)) {
		at = (at - 1) / WORD_SIZE * WORD_SIZE;
		if (keys_word_is_dense(d->tree->bytes, end, at)) {
			blank(d, start, end);
			return;
		}
	}
}

/* The header of a directed SMP spans the whole MAD, so its idle bytes lie within it. */
static bool
blank_within_route(struct decoder *d)
{
	if (d->class->base_version == BASE_OMNI_PATH ||
	    decoder_read(d, MAD_CLASS) != CLASS_DIRECTED_SMP)
		return false;
	blank_unused_path(d, SMP_INITIAL_PATH_AT);
	blank_unused_path(d, SMP_RETURN_PATH_AT);
	return blank(d, AFTER_DIRECTED_LIDS, d->data_at);
}

void
keys_hide_reserved(struct decoder *d)
{
	size_t header_end = 0;

	if (d->tree->show_keys)
		return;
	for (const struct part *part = d->class->headers; part->attribute; part++)
		header_end = part->attribute->size;

	bool before = blank(d, header_end, d->data_at);
	bool after = blank(d, MAX(header_end, d->data_end), d->tree->size);
	bool within = blank_within_route(d);

	if (before || after || within)
		tree_add_note(
			d->tree,
			"Reserved bytes are in use, and hidden, as they may hold a key (-K).");
}

/* What the details of a notice mean depends on its class and trap, and we know only some. */
static bool
is_notice(const struct decoder *d)
{
	return d->payload && payload_head(d->payload)->id == NOTICE_ID;
}

static bool
is_unknown_register(const struct decoder *d)
{
	return d->payload->parts[1].reading == READ_REGISTER && !d->has_register;
}

/* Up to here the attribute is known, and so are the places of its keys. */
static size_t
end_of_known(const struct decoder *d)
{
	/* A payload that counts from the end of the common header begins with the class's key. */
	if (!d->payload || d->payload->at == MAD_HEADER_SIZE || is_notice(d) ||
	    is_unknown_register(d))
		return d->data_at;
	if (d->is_table || d->found->whole_in)
		return d->data_end;
	return d->data_at + payload_head(d->payload)->size;
}

/*
 * People choose keys such as 1, which only their place gives away. A class has its key after the
 * common header, and an attribute that sets a key begins with it. The data of an unknown class may
 * start right after its key, or where that of most classes does. An SA record has a LID first.
 */
static bool
is_usual_place(const struct decoder *d, size_t key_at)
{
	if (!d->payload)
		return key_at == d->data_at || key_at == AFTER_CLASS_KEY || key_at == USUAL_DATA_AT;
	/* It quotes the key that was refused, which may be right for another port. */
	if (is_notice(d))
		return decoder_read(d, d->data_at * 8 + NOTICE_TYPE) == NOTICE_OF_SECURITY;
	return d->payload->at == MAD_HEADER_SIZE && key_at == d->data_at;
}

static bool
may_be_key(const struct decoder *d, size_t word)
{
	size_t key_at = word - word % KEY_SIZE;

	if (decoder_is_zero(d, key_at, key_at + KEY_SIZE))
		return false;
	return is_usual_place(d, key_at) || keys_word_is_dense(d->tree->bytes, d->data_end, word);
}

const uint8_t *
keys_hide_unexplained(struct decoder *d, const uint8_t *covered)
{
	struct tree *tree = d->tree;
	size_t start = end_of_known(d), end = d->data_end;
	uint8_t *hidden = NULL;

	if (tree->show_keys)
		return NULL;
	for (size_t word = start - start % WORD_SIZE; word < end; word += WORD_SIZE) {
		if (!may_be_key(d, word))
			continue;
		for (size_t at = MAX(word, start); at < MIN(word + WORD_SIZE, end); at++) {
			if (covered && covered[at])
				continue;
			if (!hidden)
				hidden = arena_alloc(&tree->arena, tree->size);
			hidden[at] = true;
		}
	}
	if (!hidden)
		return NULL;

	bool hid_any = false;

	/* Only now, since each word is judged with its neighbours. */
	for (size_t at = start; at < end; at++)
		if (hidden[at] && blank(d, at, at + 1))
			hid_any = true;
	if (!hid_any)
		return NULL;
	tree_add_note(tree, "Bytes of no known field are hidden where they may hold a key (-K).");
	return hidden;
}
