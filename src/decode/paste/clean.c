#include "decode/paste/clean.h"

#include <string.h>

#include "base/memory.h"
#include "base/plain_text.h"

enum { SAMPLE_SIZE = 512, LONGEST_MAIL_LINE = 76 };

bool
is_raw_binary(const uint8_t *data, size_t size)
{
	size_t controls = 0, sample = MIN(size, SAMPLE_SIZE);

	if (size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2)))
		return false;
	for (size_t i = 0; i < sample; i++)
		controls += data[i] < '\a' || (data[i] > '\r' && data[i] < 0x1a);
	return size && (data[0] == 1 || data[0] == 0x80 || controls * 20 > sample);
}

/* The first that fits is taken, so a shorter one stands for the rest of its block. */
static const struct {
	const char *from;
	size_t more; /* further bytes that belong to it */
	char to;     /* 0 for nothing */
} stand_ins[] = {
	{ "\xc2\xad", 0, 0 },	     { "\xe2\x80\x8b", 0, 0 },	 { "\xe2\x80\x8e", 0, 0 },
	{ "\xe2\x81\xa0", 0, 0 },    { "\xef\xbb\xbf", 0, 0 },	 { "\xe2\x80\x98", 0, '\'' },
	{ "\xe2\x80\x99", 0, '\'' }, { "\xe2\x80\x9c", 0, '"' }, { "\xe2\x80\x9d", 0, '"' },
	{ "\xe2\x80\x93", 0, '-' },  { "\xe2\x80\xa6", 0, '.' }, { "\xe2\x80", 1, ' ' },
	{ "\xe3\x80\x80", 0, ' ' },  { "\xe2\x94", 1, '|' },	 { "\xc3\x97", 0, 'x' },
	{ "\xa0", 0, ' ' },	     { "=C2=A0", 0, ' ' },	 { "&nbsp;", 0, ' ' },
	{ "&gt;", 0, '>' },	     { "&lt;", 0, '<' },	 { "&quot;", 0, '"' },
	{ "#012", 0, '\n' },	     { "#011", 0, '\t' },
};

/* Reads what may not be plain ASCII. Returns how many bytes it takes. */
static size_t
read_special(const char *at, const char *end, size_t column, char *plain)
{
	size_t length = 1;

	for (size_t i = 0; i < COUNT(stand_ins); i++) {
		size_t size = strlen(stand_ins[i].from);

		*plain = stand_ins[i].to;
		if (!strncmp(at, stand_ins[i].from, size))
			return MIN(size + stand_ins[i].more, (size_t)(end - at));
	}
	*plain = 0;
	/* Quoted-printable mail hides a space at the end of a line, and breaks long lines. */
	if (!strncmp(at, "=20\n", 4))
		return 3;
	if (!strncmp(at, "=\n", 2) && column + 4 >= LONGEST_MAIL_LINE)
		return 2;
	while (at[0] & 0x80 && (at[length] & 0xc0) == 0x80)
		length++;
	*plain = (char)(at[0] & 0x80 ? '?' : at[0] < ' ' ? ' ' : at[0]);
	return length;
}

static void
make_ascii(struct text *text)
{
	char *to = text->data, *line = to;

	for (const char *at = text->data, *end = at + text->length; at < end;) {
		char plain = *at;

		if (plain == '\n' || plain == '\t' ||
		    (plain >= ' ' && plain < 0x7f && plain != '=' && plain != '&' && plain != '#'))
			at++;
		else
			at += read_special(at, end, (size_t)(to - line), &plain);
		if (plain)
			*to++ = plain;
		if (plain == '\n')
			line = to;
	}
	text_truncate(text, (size_t)(to - text->data));
}

/* A list of signed bytes, as gdb and Java print it, may be wrapped before a minus sign. */
static bool
is_negative_element(const char *at)
{
	size_t digits = *at == '-' ? strspn(at + 1, "0123456789") : 0;

	return digits && digits <= 3 && at[1] != '0' && at[1 + digits] &&
	       strchr(",]}", at[1 + digits]);
}

/* In a diff that also adds lines, those that it removes are not part of the dump. */
static void
blank_quoting(char *line, bool is_diff)
{
	while (*line) {
		size_t length = strcspn(line, "\n"), quote = strspn(line, " \t>|+-");

		if (quote && is_negative_element(line + quote - 1))
			quote--;
		else if (is_diff && line[strspn(line, " >")] == '-')
			quote = length;
		memset(line, ' ', quote);
		line += length + (line[length] == '\n');
	}
}

bool
clean_paste(struct text *text, struct error *err)
{
	if (!text_make_plain(text, "the paste", err))
		return false;
	make_ascii(text);
	blank_quoting(text->data, strstr(text->data, "\n+") != NULL);
	return true;
}
