#include "print/escape.h"

#include <limits.h>
#include <wchar.h>

#include "base/memory.h"

/* Returns the length of the UTF-8 character at `at`, or 0 if it is malformed. */
static size_t
read_character(const char *at, uint32_t *code)
{
	/* For each length, the lowest code that needs so many bytes. */
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)at;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;

	size_t length = 2;

	if (bytes[0] >= 0xf0)
		length = 4;
	else if (bytes[0] >= 0xe0)
		length = 3;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* Control characters, and those that hide or reorder the text around them. */
static bool
is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
	       (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2060 && code <= 0x2069) || code == 0xfeff;
}

/* The columns that a character takes, or -1 if it must be escaped. */
static int
columns_of(uint32_t code, enum charset charset)
{
	if (is_control(code) || charset == CHARSET_ASCII)
		return -1;
	return charset == CHARSET_FILE ? 1 : wcwidth((wchar_t)code);
}

static bool
is_printable_word(const char *bytes)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX, top_bits = ones * 0x80;
	uint64_t word;

	memcpy(&word, bytes, sizeof word);
	/* A byte below the space borrows, and DEL carries, into its top bit. */
	return !((word | (word - ones * ' ') | (word + ones)) & top_bits);
}

size_t
count_printable(const char *string, const char *end)
{
	enum { WORD = sizeof(uint64_t) };
	size_t length = (size_t)(end - string), count = 0;

	if (length >= WORD) {
		while (count < length - WORD && is_printable_word(string + count))
			count += WORD;
		/* The last word overlaps the one before it. */
		if (count >= length - WORD && is_printable_word(end - WORD))
			return length;
	}
	while (string[count] >= ' ' && string[count] < 0x7f)
		count++;
	return count;
}

int
escape_text(struct text *out, const char *string, enum charset charset)
{
	const char *end = string + strlen(string);
	int columns = 0;

	while (*string) {
		const char *plain = string;
		uint32_t code;

		string += count_printable(string, end);
		text_add_bytes(out, plain, (size_t)(string - plain));
		columns += (int)(string - plain);
		if (!*string)
			break;

		size_t length = read_character(string, &code);
		int width = length ? columns_of(code, charset) : -1;

		if (width < 0) {
			text_add(out, "\\x");
			text_add_hex(out, (uint8_t)*string++, 2);
			columns += 4;
		} else {
			text_add_bytes(out, string, length);
			string += length;
			columns += width;
		}
	}
	return columns;
}

size_t
count_plain_in_json(const char *string)
{
	const char *at = string;

	while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
		at++;
	return (size_t)(at - string);
}

/* Returns how many bytes of `at` it took. */
static size_t
add_json_character(struct text *out, const char *at)
{
	static const char letters[] = {
		['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
		['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
	};
	uint32_t code;
	size_t length = read_character(at, &code);

	if (!length) {
		text_add(out, "\ufffd");
		return 1;
	}
	if (code < COUNT(letters) && letters[code]) {
		text_add_char(out, '\\');
		text_add_char(out, letters[code]);
	} else if (is_control(code)) {
		text_add(out, "\\u");
		text_add_hex(out, code, 4);
	} else {
		text_add_bytes(out, at, length);
	}
	return length;
}

void
escape_json(struct text *out, const char *string)
{
	while (*string) {
		size_t plain = count_plain_in_json(string);

		text_add_bytes(out, string, plain);
		string += plain;
		if (*string)
			string += add_json_character(out, string);
	}
}

/* Returns how many bytes fit in `most_columns`, and sets `columns` to what they take. */
static size_t
measure(const char *escaped, int most_columns, int *columns)
{
	size_t at = 0;

	for (*columns = 0; escaped[at];) {
		uint32_t code;
		size_t length = read_character(escaped + at, &code);
		int width = length > 1 ? wcwidth((wchar_t)code) : 1;

		if (width < 0)
			width = 1;
		if (*columns + width > most_columns)
			break;
		*columns += width;
		at += MAX(length, 1);
	}
	return at;
}

int
escaped_width(const char *escaped)
{
	int columns;

	measure(escaped, INT_MAX / 2, &columns);
	return columns;
}

size_t
escaped_prefix(const char *escaped, int columns)
{
	int used;

	return measure(escaped, columns, &used);
}

const char *
spark_glyph(int level, enum charset charset)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const marks[] = { " ", "_", ".", ",", "-", "=", "+", "*", "#" };

	level = MIN(MAX(level, 0), (int)COUNT(bars) - 1);
	return charset == CHARSET_ASCII ? marks[level] : bars[level];
}
