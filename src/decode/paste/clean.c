#include "decode/paste/clean.h"

#include "base/parse.h"
#include "base/plain_text.h"
#include "decode/paste/token.h"
#include "mad/catalog.h"

enum {
	SAMPLE_SIZE = 512,
	MOST_CONTROL_PERCENT = 5, /* of the characters of a text */
	FULL_ROW_LENGTH = 36,
};

bool
is_raw_binary(const uint8_t *data, size_t size)
{
	size_t controls = 0, sample = MIN(size, SAMPLE_SIZE);

	if (!size || has_utf16_mark(data, size))
		return false;
	if (data[0] == BASE_INFINIBAND || data[0] == BASE_OMNI_PATH)
		return true;
	/* Text may hold white space, a bell, and the controls from Ctrl-Z on, such as Escape. */
	for (size_t i = 0; i < sample; i++)
		if (data[i] < '\a' || (data[i] > '\r' && data[i] < '\032'))
			controls++;
	return controls * 100 > sample * MOST_CONTROL_PERCENT;
}

/* Whether this is the end of the tag that starts a message in syslog, such as "OpenSM[77]: ". */
static bool
ends_syslog_tag(const char *at)
{
	size_t digits = *at == '[' ? strspn(at + 1, DECIMAL_DIGITS) : 0;

	return digits && starts_with(at + 1 + digits, "]: ");
}

/* Syslog keeps a message on one line, with #012 for each of its line breaks and #011 for a tab. */
static void
unfold_syslog(struct text *text)
{
	char *to = text->data;
	bool in_message = false;

	for (const char *from = text->data; *from;) {
		if (*from == '\n')
			in_message = false;
		else if (ends_syslog_tag(from))
			in_message = true;
		if (in_message && (starts_with(from, "#012") || starts_with(from, "#011"))) {
			*to++ = starts_with(from, "#012") ? '\n' : '\t';
			from += strlen("#012");
		} else {
			*to++ = *from++;
		}
	}
	text_truncate(text, (size_t)(to - text->data));
}

/* A list of signed bytes, as gdb and Java print it, may be wrapped before a minus sign. */
static bool
is_negative_element(const char *at)
{
	size_t digits = *at == '-' ? strspn(at + 1, DECIMAL_DIGITS) : 0;

	return digits && digits <= strlen("128") && at[1] != '0' && at[1 + digits] &&
	       strchr(",]}", at[1 + digits]);
}

/* A diff adds a full row, or one like the row that it removes. "+1 from me" is neither. */
static bool
is_added_row(const char *line, const char *above)
{
	if (*line != '+')
		return false;

	size_t length = strcspn(line, "\n"), hex_length = 1 + strspn(line + 1, HEX_TEXT);

	if (hex_length >= FULL_ROW_LENGTH)
		return true;
	if (*above != '-' || strcspn(above, "\n") != length)
		return false;
	return above[1] == line[1] || (hex_length == length && above[1] != ' ');
}

static char *
next_line(char *line)
{
	char *end = strchrnul(line, '\n');

	return *end ? end + 1 : end;
}

static bool
is_diff(char *text)
{
	const char *above = "";

	for (char *line = text; *line; line = next_line(line)) {
		line += strspn(line, " >");
		if (is_added_row(line, above))
			return true;
		above = line;
	}
	return false;
}

bool
clean_paste(struct text *text, struct error *err)
{
	if (!text_make_plain(text, "the paste", err))
		return false;
	text_make_ascii(text);
	unfold_syslog(text);

	bool drops_removed_rows = is_diff(text->data);

	for (char *line = text->data; *line; line = next_line(line)) {
		size_t marks = strspn(line, " \t>|+-");

		if (marks && is_negative_element(line + marks - 1))
			marks--;
		else if (drops_removed_rows && line[strspn(line, " >")] == '-')
			marks = strcspn(line, "\n");
		memset(line, ' ', marks);
	}
	return true;
}
