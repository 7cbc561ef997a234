/*
 * Keys where no layout marks them. People choose keys such as 1, so nothing in a byte shows that it
 * is no part of one. Without -K, every byte that belongs to no known field is therefore hidden.
 */
#pragma once

#include "decode/decoder.h"

/* Whether the class may have a header of its own, with a key, where we expect its data. */
bool keys_may_precede_data(const struct mad_class *class);

/*
 * Zeroes what is neither the data nor a field of a header, and the unused part of a directed route.
 * Call it before the headers are added.
 */
void keys_hide_reserved(struct decoder *d);

/* Zeroes the data of an RMPP segment, whose fields are shown where the transfer is whole. */
void keys_hide_segment(struct decoder *d);

/* Tells the reader that bytes are hidden, and what shows them. With -K it does nothing. */
void keys_note_hidden(struct decoder *d);
