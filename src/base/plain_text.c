#include "base/plain_text.h"

#include <iconv.h>

#include "base/memory.h"
#include "base/parse.h"

#define BYTE_ORDER_MARK "\ufeff"
#define NO_BREAK_SPACE "\u00a0"

/* A character that stands where plain text has an ASCII one, or none. */
struct look_alike {
	const char *bytes, *ascii;
};

static const struct look_alike curled[] = {
	{ "‘", "'" }, { "’", "'" }, { "“", "\"" }, { "”", "\"" }, { "–", "-" }, { 0 },
};

/* The first that fits is taken. The first bytes of a character stand for its whole block. */
static const struct look_alike other_look_alikes[] = {
	{ "\u00ad", "" }, /* soft hyphen */
	{ "\u200b", "" }, /* zero-width space */
	{ "\u200e", "" }, /* left-to-right mark */
	{ "\u2060", "" }, /* word joiner */
	{ BYTE_ORDER_MARK, "" },
	{ "…", "." },
	{ "×", "x" },
	{ "\xe2\x80", " " }, /* other spaces, dashes and bullets */
	{ "\xe2\x94", "|" }, /* box drawing */
	{ "\u3000", " " },   /* ideographic space */
	{ "\xa0", " " },     /* Latin-1's no-break space */
	{ 0 },
};

bool
has_utf16_mark(const void *bytes, size_t size)
{
	return size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
}

static bool
convert_utf16(struct text *contents)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	struct text utf8 = { 0 };
	size_t in_left = contents->length, out_left = in_left * 2;
	char *in = contents->data, *out = text_extend(&utf8, out_left);
	bool ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;

	iconv_close(converter);
	text_truncate(&utf8, utf8.length - out_left);
	text_free(contents);
	*contents = utf8;
	return ok;
}

/* The length of a terminal's control sequence, or 0. Within a quoted name, only colours count. */
static size_t
control_length(const char *at, bool in_quotes)
{
	if (at[0] != '\033' || at[1] != '[')
		return 0;

	size_t length = 2 + strspn(at + 2, "0123456789;?");

	if (in_quotes && at[length] != 'm' && at[length] != 'K')
		return 0;
	return at[length] > ' ' ? length + 1 : length;
}

/* Most files are. A pass of memchr() for each byte is faster than one of strcspn() for all. */
static bool
is_plain_already(const struct text *contents)
{
	static const char suspects[] = { '\0', '\r', '\033', '\xc2', '\xef' };

	for (size_t i = 0; i < sizeof suspects; i++)
		if (memchr(contents->data, suspects[i], contents->length))
			return false;
	return true;
}

bool
text_make_plain(struct text *contents, const char *name, struct error *err)
{
	if (has_utf16_mark(contents->data, contents->length) && !convert_utf16(contents))
		return fail(err, ERROR_INPUT, "%s is UTF-16, but damaged or cut short", name);

	const char *end = text_extend(contents, 0), *from = contents->data;
	char *to = contents->data;
	bool in_quotes = false;

	if (is_plain_already(contents))
		return true;
	if (starts_with(from, BYTE_ORDER_MARK))
		from += strlen(BYTE_ORDER_MARK);
	while (from < end) {
		if (*from == '\r') {
			/* A terminal log ends its lines with several CRs and one LF. */
			size_t run = strspn(from, "\r"), breaks = from[run] == '\n' ? 0 : run;

			to = (char *)memset(to, '\n', breaks) + breaks;
			from += run;
		} else if (control_length(from, in_quotes)) {
			from += control_length(from, in_quotes);
		} else if (starts_with(from, NO_BREAK_SPACE)) {
			*to++ = ' ';
			from += strlen(NO_BREAK_SPACE);
		} else {
			if (*from == '"')
				in_quotes = !in_quotes;
			else if (*from == '\n')
				in_quotes = false;
			*to++ = *from++;
		}
	}
	text_truncate(contents, (size_t)(to - contents->data));
	return true;
}

static bool
is_ascii(char c)
{
	return !(c & 0x80);
}

static const struct look_alike *
find_look_alike(const struct look_alike *list, const char *at)
{
	for (; !is_ascii(*at) && list->bytes; list++)
		if (starts_with(at, list->bytes))
			return list;
	return NULL;
}

void
text_straighten(struct text *text)
{
	const char *end = text_extend(text, 0), *from = text->data;
	char *to = text->data;

	/* Every curled character starts with this byte, and most files have none. */
	if (!memchr(from, '\xe2', text->length))
		return;
	while (from < end) {
		const char *line_end = strchrnul(from, '\n');
		bool was_curled = from + strcspn(from, "\"'\n") == line_end;

		while (from <= line_end && from < end) {
			const struct look_alike *found = find_look_alike(curled, from);

			if (found && was_curled) {
				*to++ = *found->ascii;
				from += strlen(found->bytes);
			} else {
				*to++ = *from++;
			}
		}
	}
	text_truncate(text, (size_t)(to - text->data));
}

static char
printable_or_space(char c)
{
	return c >= ' ' || c == '\n' || c == '\t' ? c : ' ';
}

static const char *
after_character(const char *at)
{
	do
		at++;
	while ((*at & 0xc0) == 0x80);
	return at;
}

void
text_make_ascii(struct text *text)
{
	const char *end = text_extend(text, 0), *from = text->data;
	char *to = text->data;

	while (from < end) {
		if (is_ascii(*from)) {
			*to++ = printable_or_space(*from++);
			continue;
		}

		const struct look_alike *found = find_look_alike(curled, from);

		if (!found)
			found = find_look_alike(other_look_alikes, from);
		from = after_character(from);
		if (!found)
			*to++ = '?';
		else if (*found->ascii)
			*to++ = *found->ascii;
	}
	text_truncate(text, (size_t)(to - text->data));
}
