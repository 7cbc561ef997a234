#include "store/import/scan.h"

#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/parse.h"

bool
scan_decimal(const char **at, unsigned most, unsigned *number)
{
	scan_spaces(at);

	const char *next = *at;
	uint64_t value = 0;

	while (*next >= '0' && *next <= '9' && value <= most)
		value = value * 10 + (unsigned)(*next++ - '0');
	if (next == *at || value > most)
		return false;
	*number = (unsigned)value;
	*at = next;
	return true;
}

bool
scan_hex(const char **at, uint64_t *number)
{
	scan_spaces(at);

	bool has_prefix = **at == '0' && ((*at)[1] == 'x' || (*at)[1] == 'X');
	const char *first = *at + (has_prefix ? 2 : 0), *next = first;
	uint64_t value = 0;

	while (hex_value(*next) >= 0)
		value = value << 4 | (unsigned)hex_value(*next++);
	if (next == first || next - first > 16)
		return false;
	*number = value;
	*at = next;
	return true;
}

static bool
take_up_to(const char **at, const char *end, struct slice *inside)
{
	if (!end)
		return false;
	*inside = (struct slice){ *at + 1, (size_t)(end - *at - 1) };
	*at = end + 1;
	return true;
}

bool
scan_enclosed(const char **at, char open, char close, struct slice *inside)
{
	scan_spaces(at);
	return **at == open && take_up_to(at, strchr(*at + 1, close), inside);
}

bool
scan_name(const char **at, char quote, struct slice *name)
{
	scan_spaces(at);
	return **at == quote && take_up_to(at, strrchr(*at + 1, quote), name);
}

bool
scan_end(const char **at)
{
	scan_spaces(at);
	return !**at;
}

bool
scan_count(const char **at, uint64_t *number)
{
	const char *next = *at;
	struct slice word = scan_word(&next);
	char digits[32] = "";

	if (word.length >= sizeof digits ||
	    !parse_number(memcpy(digits, word.start, word.length), UINT64_MAX, number))
		return false;
	*at = next;
	return true;
}

struct slice
scan_word(const char **at)
{
	scan_spaces(at);

	const char *start = *at;

	while (isalnum((unsigned char)**at) || **at == '_')
		++*at;
	return (struct slice){ start, (size_t)(*at - start) };
}

struct slice
slice_trimmed(struct slice slice)
{
	for (; slice.length && isspace((unsigned char)*slice.start); slice.length--)
		slice.start++;
	while (slice.length && isspace((unsigned char)slice.start[slice.length - 1]))
		slice.length--;
	return slice;
}

bool
slice_is(struct slice slice, const char *string)
{
	return slice.start && slice.length == strlen(string) &&
	       !strncasecmp(slice.start, string, slice.length);
}

int64_t
parse_date_us(const char *string)
{
	locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	struct tm date = { .tm_isdst = -1 }, zone = { 0 };
	const char *rest = strptime_l(string, " %Y-%m-%d %T", &date, english);
	const char *offset = rest ? strpbrk(rest, "+-") : NULL;
	time_t seconds = 0;

	if (offset && strptime_l(offset, "%z", &zone, english))
		seconds = timegm(&date) - zone.tm_gmtoff;
	else if (rest || strptime_l(string, " %a %b %d %T %Y", &date, english))
		seconds = mktime(&date);
	freelocale(english);
	return seconds > 0 ? seconds * SECOND : 0;
}
