/* Numbers and words as people type them. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* 0 to 15, or -1. */
static inline int
hex_value(int c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static inline bool
starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* The whole string, in decimal or after 0x, up to `most`. A leading zero is not octal. */
bool parse_number(const char *string, uint64_t most, uint64_t *number);

/* 0x and up to 16 digits, or 16 digits grouped in any way by colons, dashes or dots. */
bool parse_guid(const char *string, uint64_t *guid);

/* Cuts white space from both ends, in place. */
char *trim(char *string);

/* Insertions, deletions, changes and swaps between the first 64 bytes, ignoring case. */
unsigned edit_distance(const char *a, const char *b);
unsigned edit_distance_below(const char *a, const char *b, unsigned limit); /* or else `limit` */

/* Finds `given` among those that `word` yields before NULL. Else fails with `complaint` and all. */
bool parse_word(const char *given, const char *(*word)(size_t index), size_t *index,
		const char *complaint, struct error *err);
