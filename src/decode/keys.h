/*
 * Keys where no layout marks them. Without -K, bytes of no known field are hidden where keys
 * usually lie, and wherever they are dense enough to be one. Flags and small numbers stay.
 */
#pragma once

#include "decode/decoder.h"

/* Whether the class may have a header of its own, with a key, where we expect its data. */
bool keys_may_precede_data(const struct mad_class *class);

/* Whether the four bytes at `at`, a multiple of four, look like a part of a random key. */
bool keys_word_is_dense(const uint8_t *bytes, size_t size, size_t at);

/*
 * Zeroes what lies between the class's header and its data, what follows that data, and what may be
 * a key in the unused part of a directed route. Call it before the headers are added.
 */
void keys_hide_reserved(struct decoder *d);

/*
 * Zeroes the bytes of the data that may be a key, apart from those that `covered` flags, which may
 * be NULL. Returns a flag for each byte of the tree that says if it is hidden, or NULL if none is.
 */
const uint8_t *keys_hide_unexplained(struct decoder *d, const uint8_t *covered);
