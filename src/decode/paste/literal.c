#include "decode/paste/literal.h"

#include <ctype.h>

#include "base/parse.h"
#include "decode/paste/token.h"

/* Fewer than this is a list of something else, such as a path or a process ID. */
enum { LEAST_ELEMENTS = 8, LEAST_HEX_ELEMENTS = 4 };
enum { MOST_TRIES_A_LINE = 16, LOOK_AHEAD = 64, MOST_NUMBER_DIGITS = 16, MOST_REPEAT_DIGITS = 9 };

struct element {
	uint64_t decimal, hex; /* a number without 0x is read both ways */
	uint64_t repeats;
};

struct literal {
	struct cursor cursor;
	VEC(struct element) elements;
	uint64_t count; /* with the repeats */
	size_t widest;	/* the digits of a number with 0x; 0 if none has it */
	bool has_escape, looks_hex;
	unsigned broken_line; /* the first on which a string was wrapped, or 0 */
};

static void
advance(struct cursor *cursor)
{
	if (*cursor->at == '\n')
		cursor->line++;
	cursor->at++;
}

/* Moves past `word` if it comes next. */
static bool
skip_word(struct cursor *cursor, const char *word)
{
	if (!starts_with(cursor->at, word))
		return false;
	cursor->at += strlen(word);
	return true;
}

/* Skips white space, commas, comments, and the backslash that continues a line. */
static void
skip_between(struct cursor *cursor)
{
	while (*cursor->at) {
		const char *at = cursor->at;

		if (starts_with(at, "/*")) {
			while (*cursor->at && !skip_word(cursor, "*/"))
				advance(cursor);
		} else if (*at == '#' || starts_with(at, "//") || starts_with(at, "<-")) {
			cursor->at += strcspn(at, "\n");
		} else if (strchr(" \t\n,", *at) || starts_with(at, "\\\n")) {
			advance(cursor);
		} else {
			return;
		}
	}
}

static void
add_element(struct literal *literal, uint64_t decimal, uint64_t hex)
{
	vec_push(&literal->elements, (struct element){ decimal, hex, 1 });
	literal->count++;
}

static unsigned
read_digits(const char **at, int base, int most)
{
	unsigned value = 0;

	for (; most-- && hex_value(**at) >= 0 && hex_value(**at) < base; ++*at)
		value = value * (unsigned)base + (unsigned)hex_value(**at);
	return value;
}

/* The cursor is on the backslash, and stays on the character that is wrong. */
static bool
read_escape(struct literal *literal)
{
	static const char letters[] = "abtnvfre\\'\"?", meanings[] = "\a\b\t\n\v\f\r\033\\'\"?";
	const char **at = &literal->cursor.at, *start = ++*at, *letter = strchr(letters, *start);
	unsigned value;

	if (*start == 'x') {
		++*at;
		value = read_digits(at, 16, 2);
		literal->has_escape = true;
		if (*at == start + 1 || (*at == start + 2 && isalnum((unsigned char)**at)))
			return false;
	} else if (*start >= '0' && *start <= '7') {
		value = read_digits(at, 8, 3) & 0xff;
		literal->has_escape = true;
	} else if (*start && letter) {
		value = (uint8_t)meanings[letter - letters];
		++*at;
	} else {
		return *start == '\n';
	}
	add_element(literal, value, value);
	return true;
}

/* A line break inside the quotes is a mailer's. Without quotes, only escapes count. */
static bool
read_string(struct literal *literal)
{
	struct cursor *cursor = &literal->cursor;
	char quote = '\0';

	if (*cursor->at != '\\')
		quote = *cursor->at++;
	while (quote ? *cursor->at != quote : *cursor->at == '\\') {
		if (!*cursor->at || (*cursor->at == '\n' && !literal->has_escape))
			return !*cursor->at;
		if (*cursor->at == '\\' && !read_escape(literal))
			return false;
		if (*cursor->at == '\n' && quote) {
			if (!literal->broken_line && cursor->at[-1] != '\\')
				literal->broken_line = cursor->line;
			advance(cursor);
			cursor->at += strspn(cursor->at, " \t");
		} else if (quote && *cursor->at && *cursor->at != quote && *cursor->at != '\\') {
			add_element(literal, (uint8_t)*cursor->at, (uint8_t)*cursor->at);
			cursor->at++;
		}
	}
	if (quote)
		cursor->at++;
	return true;
}

static bool
read_number(struct literal *literal)
{
	struct cursor *cursor = &literal->cursor;
	bool negative = skip_word(cursor, "-");
	const char *digits = skip_0x(cursor->at), *end = skip_hex(digits);
	bool has_0x = digits > cursor->at;
	size_t length = (size_t)(end - digits);
	uint64_t decimal = 0, hex = 0;

	for (const char *at = digits; at < end; at++) {
		bool is_letter = *at > '9', follows_zero = at > digits && *digits == '0';

		decimal = decimal * 10 + (unsigned)hex_value(*at);
		hex = hex << 4 | (unsigned)hex_value(*at);
		if (!has_0x && (is_letter || follows_zero))
			literal->looks_hex = true;
	}
	cursor->at = end;
	/* 0x8l is more likely a typo for 0x81 than a long. */
	if (length && *end != 'l')
		cursor->at += strspn(end, "uUlL");
	if (!length || length > MOST_NUMBER_DIGITS || isalnum((unsigned char)*cursor->at))
		return false;
	if (has_0x) {
		literal->widest = MAX(literal->widest, length);
		decimal = hex;
	}
	add_element(literal, negative ? -decimal & 0xff : decimal, hex);
	return true;
}

/* gdb folds a run into: '\000' <repeats 20 times> */
static bool
read_repeats(struct literal *literal)
{
	struct cursor *cursor = &literal->cursor;

	skip_between(cursor);

	unsigned repeats = read_digits(&cursor->at, 10, MOST_REPEAT_DIGITS);

	skip_between(cursor);
	if (!repeats || !literal->elements.count || !skip_word(cursor, "times>"))
		return false;
	vec_last(&literal->elements)->repeats = repeats;
	literal->count += repeats - 1;
	return true;
}

static bool
is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* An element of ['0x1', '0x81'] or of ["01", "81"]. */
static bool
is_quoted_number(const char *at)
{
	return is_quote(*at) &&
	       (skip_0x(at + 1) > at + 1 || (skip_hex(at + 1) == at + 3 && at[3] == *at));
}

/* Returns false with the cursor on what is wrong. */
static bool
read_elements(struct literal *literal, bool in_brackets)
{
	struct cursor *cursor = &literal->cursor;
	bool ok = true;

	while (ok && literal->count <= PASTE_LIMIT) {
		struct cursor before = *cursor;

		skip_between(cursor);
		if (cursor->at[0] == 'b' && is_quote(cursor->at[1]))
			cursor->at++;
		if (skip_word(cursor, "<repeats")) {
			ok = read_repeats(literal);
		} else if (in_brackets && !literal->has_escape && is_quoted_number(cursor->at)) {
			char quote = *cursor->at++;

			literal->looks_hex = true;
			ok = read_number(literal) && *cursor->at == quote;
			if (ok)
				cursor->at++;
		} else if (is_quote(*cursor->at) || (cursor->at[0] == '\\' && cursor->at[1])) {
			ok = read_string(literal);
		} else if (!in_brackets) {
			*cursor = before;
			return true;
		} else if (!*cursor->at || strchr("}].", *cursor->at)) {
			return true;
		} else {
			ok = read_number(literal);
		}
	}
	return ok;
}

static void
add_bytes(const struct literal *literal, unsigned line, struct dump *dump)
{
	bool in_hex = literal->looks_hex && !literal->widest;
	size_t size = 1;

	vec_each (element, &literal->elements)
		while (size < 8 && (literal->widest > 2 * size ||
				    (in_hex ? element->hex : element->decimal) >> 8 * size))
			size *= 2;
	if (!dump_has_room(dump, literal->count * size, literal->cursor.at))
		return;
	dump_mark(dump, AT_START, line)->word_size = (uint8_t)size;
	if (!literal->widest && !literal->has_escape && !in_hex)
		dump_note(dump, "The numbers from line %u on were read as decimal.", line);
	if (literal->broken_line)
		dump_note(dump,
			  "The string is wrapped at the end of line %u. If a space was lost there, "
			  "the later bytes are out of place.",
			  literal->broken_line);
	vec_each (element, &literal->elements)
		for (uint64_t i = 0; i < element->repeats; i++)
			dump_add_number(dump, in_hex ? element->hex : element->decimal, size);
}

/* Whether a literal that broke off goes on with hex numbers or escapes. */
static bool
is_followed_by_bytes(const struct literal *literal, const char *start)
{
	const char *at = literal->cursor.at, *stops = literal->count ? "=]}{[" : "=]}{[\n";
	const char *prefix = strchr("{[", *start) ? "0x" : "\\x";
	size_t prefixes = 0;

	for (const char *next = at; *next && next < at + LOOK_AHEAD && !strchr(stops, *next);
	     next++)
		if (starts_with(next, prefix))
			prefixes++;
	return prefixes >= LEAST_HEX_ELEMENTS && *at != '\n';
}

static bool
read_from(struct cursor *cursor, const char *start, struct dump *dump)
{
	bool in_brackets = *start == '{' || *start == '[';
	struct literal literal = { .cursor = { in_brackets ? start + 1 : start, cursor->line,
					       start } };
	bool whole = read_elements(&literal, in_brackets);
	bool sure = literal.widest || literal.has_escape;
	bool is_cut = !whole && is_followed_by_bytes(&literal, start);
	bool found = is_cut || ((in_brackets || sure) &&
				literal.count >= (sure ? LEAST_HEX_ELEMENTS : LEAST_ELEMENTS));

	if (found && dump) {
		size_t before = dump->bytes.length;

		add_bytes(&literal, cursor->line, dump);
		if (!whole)
			dump_damage(dump, TYPO, literal.cursor.at);
		dump_end_block(dump, before, is_cut);
		*cursor = literal.cursor;
	}
	if (!found && in_brackets && !literal.count)
		cursor->searched = literal.cursor.at;
	vec_free(&literal.elements);
	return found;
}

bool
literal_read(struct cursor *cursor, const char *limit, struct dump *dump)
{
	const char *at = cursor->at;

	for (int tries = 0; tries < MOST_TRIES_A_LINE; tries++, at++) {
		at += strcspn(at, "{[\"'\\\n");
		if (!*at || *at == '\n' || (limit && at >= limit))
			break;
		if (at >= cursor->searched && read_from(cursor, at, dump))
			return true;
	}
	return false;
}
