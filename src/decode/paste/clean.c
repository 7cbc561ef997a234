#include "decode/paste/clean.h"

#include "base/plain_text.h"
#include "decode/paste/token.h"

enum { SAMPLE_SIZE = 512, FULL_MAIL_LINE = 72, ENOUGH_STAND_INS = 3, ROW_LENGTH = 36 };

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

/* What syslog, quoted-printable mail and web pages write for a character. Any text may hold one. */
enum encoding { SYSLOG, MAIL, WEB, ANY_TEXT };

/* The first that fits is taken, so a shorter one stands for the rest of its block. */
/* clang-format off */
static const struct stand_in {
	const char *from;
	char to; /* 0 for nothing */
	enum encoding encoding;
} stand_ins[] = {
	{ "#012", '\n', SYSLOG }, { "#011", '\t', SYSLOG },
	{ "=\n", 0, MAIL }, { "=20", ' ', MAIL }, { "=09", '\t', MAIL }, { "=3D", '=', MAIL },
	{ "=C2=A0", ' ', MAIL },
	{ "&nbsp;", ' ', WEB }, { "&gt;", '>', WEB }, { "&lt;", '<', WEB }, { "&quot;", '"', WEB },
#define ANY(from, to) { (from), (to), ANY_TEXT }
	ANY("\u00ad", 0), ANY("\u200b", 0), ANY("\u200e", 0), ANY("\u2060", 0), ANY("\ufeff", 0),
	ANY("‘", '\''), ANY("’", '\''), ANY("“", '"'), ANY("”", '"'), ANY("–", '-'), ANY("…", '.'),
	ANY("\xe2\x80", ' '), ANY("\u3000", ' '), ANY("\xe2\x94", '|'), ANY("×", 'x'), ANY("\xa0", ' '),
};
/* clang-format on */

static const struct stand_in *
stand_in_at(const char *at)
{
	for (size_t i = 0; (*at & 0x80 || strchr("#=&", *at)) && i < COUNT(stand_ins); i++)
		if (!strncmp(at, stand_ins[i].from, strlen(stand_ins[i].from)))
			return &stand_ins[i];
	return NULL;
}

/* An encoding shows all over a paste, not only in its comments. */
static bool
is_encoded(const char *text, enum encoding encoding)
{
	size_t all = 0, outside_comments = 0, lines = 0;

	for (const char *line = text, *end; *line; line = end + !!*end, lines++) {
		end = strchrnul(line, '\n');

		const char *comment = memmem(line, (size_t)(end - line), " #", 2);

		for (const char *at = line; at < end; at++) {
			const struct stand_in *found = stand_in_at(at);
			bool is_break = found && !found->to;

			/* Mail breaks only a full line, and one that is all hex leaves no doubt. */
			if (!found || found->encoding != encoding ||
			    (is_break && at - line < FULL_MAIL_LINE))
				continue;
			if (is_break && line + strspn(line, HEX_TEXT) == at)
				return true;
			all++;
			outside_comments += !comment || at < comment;
		}
	}
	return outside_comments >= ENOUGH_STAND_INS || (all >= ENOUGH_STAND_INS && all > lines);
}

static void
make_ascii(struct text *text)
{
	const bool applies[] = { is_encoded(text->data, SYSLOG), is_encoded(text->data, MAIL),
				 is_encoded(text->data, WEB), [ANY_TEXT] = true };
	char *to = text->data;

	for (const char *at = text->data, *end = at + text->length; at < end; to += *to != '\0') {
		const struct stand_in *found = stand_in_at(at);
		bool is_wide = *at & 0x80, stands_in = found && applies[found->encoding];
		char plain = *at < ' ' && *at != '\n' && *at != '\t' ? ' ' : *at;

		plain = is_wide ? '?' : plain;
		at += stands_in ? strlen(found->from) : 1;
		while (is_wide && (*at & 0xc0) == 0x80)
			at++;
		*to = stands_in ? found->to : plain;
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

/* A diff adds rows, in full or like those that it removes; "+1" and a phone number are neither. */
static bool
is_diff(const char *text)
{
	for (const char *above = "", *line = text; *line; line += *line == '\n') {
		line += strspn(line, " >");

		size_t length = strcspn(line, "\n"),
		       hex = length ? 1 + strspn(line + 1, HEX_TEXT) : 0;
		bool replaces = *above == '-' && strcspn(above, "\n") == length;

		if (*line == '+' &&
		    (hex >= ROW_LENGTH ||
		     (replaces && (above[1] == line[1] || (hex == length && above[1] != ' ')))))
			return true;
		above = line;
		line += length;
	}
	return false;
}

bool
clean_paste(struct text *text, struct error *err)
{
	if (!text_make_plain(text, "the paste", err))
		return false;
	make_ascii(text);

	bool drops_removed = is_diff(text->data);

	for (char *line = text->data; *line;) {
		size_t length = strcspn(line, "\n"), quote = strspn(line, " \t>|+-");

		if (quote && is_negative_element(line + quote - 1))
			quote--;
		else if (drops_removed && line[strspn(line, " >")] == '-')
			quote = length;
		memset(line, ' ', quote);
		line += length + (line[length] == '\n');
	}
	return true;
}
