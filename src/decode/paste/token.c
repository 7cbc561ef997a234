#include "decode/paste/token.h"

#include <ctype.h>

#include "base/parse.h"

enum { TAB_GAP = 4 };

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
skip_0x(const char *at)
{
	return at[0] == '0' && (at[1] | 0x20) == 'x' ? at + 2 : at;
}

/* "name=" and "name:" are tokens of their own, and so is "0010:" before a word of another size. */
static const char *
token_end(const char *start)
{
	const char *digits = skip_0x(start), *at = skip_hex(digits);
	bool is_name = at == digits || !strchr(JOINTS, *at);

	if (*at == ':' && at > digits) {
		const char *after = skip_hex(at + 1);

		if (after - at - 1 != at - digits && after - at > 2 &&
		    !strchr(JOINTS, *after ? *after : ' '))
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

	/* After a space, a semicolon starts a comment. */
	for (; is_separator(*at) && !(*at == ';' && token.gap && at[-1] <= ' '); at++)
		token.gap += *at == '\t' ? TAB_GAP : *at == ' ';
	if (*at && !(at[0] == '\\' && !at[1])) {
		token.start = at;
		token.end = *at == ';' ? at + 1 : token_end(at);
	}
	return token;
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

	if (count == 1 && last == ':' && (widest >= 4 || isdigit((unsigned char)*token->start)))
		return TOKEN_LABEL;
	/* A few that are joined are a date or a time, unless they end the line or a dash halves the
	 * row. */
	if ((count == 1 && hex_value(last) >= 0) || (count > 4 && widest == 2) ||
	    (count > 1 && widest == narrowest && widest % 2 == 0 &&
	     (count > 3 || !*token->end ||
	      (count == 2 && words->items[first].digits[widest] == '-'))))
		return TOKEN_HEX;
	words->count = first;
	return TOKEN_OTHER;
}
