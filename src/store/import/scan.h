/* Taking a line apart from the left. Each scan_ function skips spaces, and moves only on success.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct slice { /* not terminated; `start` is NULL if there is none */
	const char *start;
	size_t length;
};

/* Some are inline, since the readers try dozens of literals on every line. */
static inline void
scan_spaces(const char **at)
{
	while (**at == ' ' || (**at >= '\t' && **at <= '\r'))
		++*at;
}

static inline bool
scan_literal(const char **at, const char *literal)
{
	scan_spaces(at);

	const char *next = *at;

	for (; *literal; literal++) {
		if (*literal == ' ')
			scan_spaces(&next);
		else if (*next++ != *literal)
			return false;
	}
	*at = next;
	return true;
}

bool scan_decimal(const char **at, unsigned most, unsigned *number);
bool scan_hex(const char **at, uint64_t *number); /* with or without 0x */

/* "lid 12", for the `word` "lid". */
static inline bool
scan_named(const char **at, const char *word, unsigned most, unsigned *number)
{
	const char *next = *at;

	if (!scan_literal(&next, word) || !scan_decimal(&next, most, number))
		return false;
	*at = next;
	return true;
}

/* What lies between `open` and the next `close`. */
bool scan_enclosed(const char **at, char open, char close, struct slice *inside);
/* What lies between `quote` and the last one in the line, since names are not escaped. */
bool scan_name(const char **at, char quote, struct slice *name);
bool scan_end(const char **at);
bool scan_count(const char **at, uint64_t *number); /* in decimal, or in hex after 0x */
struct slice scan_word(const char **at); /* letters, digits and underscores; may be empty */

struct slice slice_trimmed(struct slice slice);
bool slice_is(struct slice slice, const char *string); /* whatever the case */

/* Seconds are enough. Takes ctime()'s form in local time, or "2025-03-31 23:43:18 UTC +0000". */
int64_t parse_date_us(const char *string); /* 0 if it is neither */
