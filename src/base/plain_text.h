/* The one place where the bytes of a file or a paste become text. */
#pragma once

#include "base/text.h"

/*
 * Leaves UTF-8 with LF line ends, and without a byte order mark, no-break spaces or a terminal's
 * colour codes. UTF-16 must have its mark. `name` is for the message.
 */
bool text_make_plain(struct text *contents, const char *name, struct error *err);
