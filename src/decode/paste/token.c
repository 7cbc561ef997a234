#include "decode/paste/token.h"

#include <ctype.h>

#include "base/parse.h"

enum {
	TAB_GAP = 4,
	LEAST_OFFSET_DIGITS = 4, /* unless it starts with a numeral */
	MOST_PARTS_OF_A_DATE = 3,
	MOST_PARTS_OF_AN_ADDRESS = 4,
};

static bool
is_separator(char c)
{
	return c && hex_value(c) < 0 && strchr(" \t,\"'`{};", c);
}

const char *
skip_hex(const char *at)
{
	while (hex_value(*at) >= 0)
		at++;
	return at;
}

const char *
word_start(const struct word *word)
{
	return word->has_0x ? word->digits - strlen("0x") : word->digits;
}

const char *
skip_0x(const char *at)
{
	return at[0] == '0' && (at[1] == 'x' || at[1] == 'X') ? at + 2 : at;
}

/* "name=" and "name:" are tokens of their own, and so is "0010:" before a word of another size. */
static const char *
token_end(const char *start)
{
	const char *digits = skip_0x(start), *at = skip_hex(digits);
	bool is_name = at == digits || !strchr(JOINTS, *at);

	if (*at == ':' && at > digits) {
		const char *after = skip_hex(at + 1);
		ptrdiff_t length = at - digits, next_length = after - (at + 1);
		bool is_joined_on = *after && strchr(JOINTS, *after);

		if (next_length != length && next_length > 1 && !is_joined_on)
			return at + 1;
	}
	for (; *at && !is_separator(*at); at++)
		if (*at == '=' || (*at == ':' && is_name))
			return at + 1;
	return at;
}

struct token
token_after(const char *at)
{
	struct token token = { 0 };

	for (; is_separator(*at); at++) {
		if (*at == '\t')
			token.gap += TAB_GAP;
		else if (*at == ' ')
			token.gap++;
		else if (*at == ';' && token.gap && at[-1] <= ' ')
			break; /* after white space, a semicolon starts a comment */
	}
	if (*at && strcmp(at, "\\")) {
		token.start = at;
		token.end = *at == ';' ? at + 1 : token_end(at);
	}
	return token;
}

/* Whether joined words are bytes, unlike the parts of a date, a time or an IP address. */
static bool
are_joined_bytes(const struct token *token, const struct word *first, size_t count,
		 size_t narrowest, size_t widest)
{
	if (count > MOST_PARTS_OF_AN_ADDRESS && widest == 2)
		return true;
	if (count < 2 || widest != narrowest || widest % 2)
		return false;

	bool ends_line = !*token->end;
	bool halves_row = count == 2 && first->digits[widest] == '-';

	return count > MOST_PARTS_OF_A_DATE || ends_line || halves_row;
}

enum token_kind
read_token(const struct token *token, hex_word_list *words)
{
	size_t first = words->count, widest = 0, narrowest = SIZE_MAX;

	for (const char *at = token->start; at < token->end;) {
		const char *digits = skip_0x(at), *end = skip_hex(digits);
		size_t length = (size_t)(end - digits);

		if (!length || (end < token->end && !strchr(JOINTS, *end))) {
			words->count = first;
			return TOKEN_OTHER;
		}
		vec_push(words, (struct word){ digits, (uint32_t)length, digits != at });
		widest = MAX(widest, length);
		narrowest = MIN(narrowest, length);
		at = end + 1;
	}

	size_t count = words->count - first;
	char last = token->end[-1];

	if (count == 1 && last == ':' &&
	    (widest >= LEAST_OFFSET_DIGITS || isdigit((unsigned char)*token->start)))
		return TOKEN_LABEL;
	if ((count == 1 && hex_value(last) >= 0) ||
	    are_joined_bytes(token, &words->items[first], count, narrowest, widest))
		return TOKEN_HEX;
	words->count = first;
	return TOKEN_OTHER;
}
