/* The one place where the bytes of a file or a paste become text. */
#pragma once

#include "base/text.h"

bool has_utf16_mark(const void *bytes, size_t size);

/*
 * Leaves UTF-8 with LF line ends, and without a byte order mark, no-break spaces or a terminal's
 * colour codes. UTF-16 must have its mark. `name` is for the message.
 */
bool text_make_plain(struct text *contents, const char *name, struct error *err);

/*
 * For plain text that a tool printed: undoes the curled quotes and long dashes of a mail program.
 * A line that still has a straight quote was not curled, so it keeps what it has.
 */
void text_straighten(struct text *text);

/* For plain text: leaves one ASCII character for each column, with '?' where none is alike. */
void text_make_ascii(struct text *text);
