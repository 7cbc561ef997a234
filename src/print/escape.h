/* Untrusted bytes made safe for output. Every renderer goes through here, and nobody else must. */
#pragma once

#include "base/text.h"

enum charset {
	CHARSET_ASCII,
	CHARSET_TERMINAL, /* UTF-8 that the locale can also measure */
	CHARSET_FILE,	  /* UTF-8, whatever the locale */
};

/* Adds `string`, with \xNN for each byte that is not printable text. Returns its columns. */
int escape_text(struct text *out, const char *string, enum charset charset);

/* How many bytes at the start of a string, which ends at `end`, are printable ASCII. */
size_t count_printable(const char *string, const char *end);

/*
 * Adds the inside of a JSON string, with U+FFFD for each byte that is not UTF-8. It also escapes
 * the characters that JSON allows but a terminal obeys.
 */
void escape_json(struct text *out, const char *string);
/* How many bytes at the start of `string` escape_json() surely leaves as they are. */
size_t count_plain_in_json(const char *string);

/* Of a string that escape_text() made: its columns, and how many bytes fit in `columns`. */
int escaped_width(const char *escaped);
size_t escaped_prefix(const char *escaped, int columns);

/* A bar of a sparkline: `level` runs from 0 to 8. */
const char *spark_glyph(int level, enum charset charset);
