#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

bool
parse_number(const char *string, uint64_t most, uint64_t *number)
{
	bool is_hex = !strncasecmp(string, "0x", 2);
	const char *digits = string + (is_hex ? 2 : 0);

	if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;

	uint64_t value = strtoull(digits, NULL, is_hex ? 16 : 10);

	if (errno || value > most)
		return false;
	*number = value;
	return true;
}

bool
parse_guid(const char *string, uint64_t *guid)
{
	enum { GUID_DIGITS = 16 };
	bool prefixed = !strncasecmp(string, "0x", 2);
	uint64_t value = 0;
	int digits = 0;

	for (string += prefixed ? 2 : 0; *string; string++) {
		if (digits && strchr(":-.", *string))
			continue;
		if (hex_value(*string) < 0 || digits == GUID_DIGITS)
			return false;
		digits++;
		value = value << 4 | (unsigned)hex_value(*string);
	}
	*guid = value;
	return prefixed ? digits > 0 : digits == GUID_DIGITS;
}

char *
trim(char *string)
{
	while (isspace((unsigned char)*string))
		string++;
	for (size_t length = strlen(string); length && isspace((unsigned char)string[length - 1]);)
		string[--length] = '\0';
	return string;
}

static bool
same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

unsigned
edit_distance(const char *a, const char *b)
{
	return edit_distance_below(a, b, UINT_MAX);
}

unsigned
edit_distance_below(const char *a, const char *b, unsigned limit)
{
	enum { LONGEST = 64 };
	size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
	unsigned cost[LONGEST + 1][LONGEST + 1];

	if (MAX(rows, columns) - MIN(rows, columns) >= limit)
		return limit;
	cost[rows][columns] = 0;
	for (size_t i = 0; i <= rows; i++) {
		unsigned least = (unsigned)i;

		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = (unsigned)(i + j);
				continue;
			}
			unsigned best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			unsigned replacing = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;

			best = MIN(best, cost[i - 1][j - 1] + replacing);
			/* Two neighbours that are swapped count as one slip. */
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
			least = MIN(least, best);
		}
		/* No later row has a lower cost. */
		if (least >= limit)
			return limit;
	}
	return MIN(cost[rows][columns], limit);
}

bool
parse_word(const char *given, const char *(*word)(size_t index), size_t *index,
	   const char *complaint, struct error *err)
{
	error_set(err, ERROR_INPUT, "%s:", complaint);
	for (*index = 0; word(*index); ++*index) {
		if (!strcmp(given, word(*index)))
			return true;
		error_set(err, ERROR_INPUT, "%s %s", err->message, word(*index));
	}
	return false;
}
