#include "decode/paste/bad_hex.h"

#include <ctype.h>

#include "base/parse.h"

enum {
	LONG_WORD = 16,
	DIGITS_PER_EXTRA_TYPO = 32, /* a word may have one typo, and a long one more */
	LONGER_THAN_A_NAME = 48,
	DIGITS_OF_A_DUMP = 8, /* more than end a word of prose */
};

/* Paths, assignments, ranges and short dotted names may look like hex, but are not meant as it. */
static bool
has_punctuation_of_text(const char *digits, size_t length)
{
	for (const char *at = digits; at < digits + length; at++)
		if (strchr("=[]()<>/", *at) || starts_with(at, "..") ||
		    (length < LONG_WORD && strchr(JOINTS, *at)))
			return true;
	return false;
}

const char *
bad_hex_in(const struct token *token, size_t usual_length)
{
	const char *digits = skip_0x(token->start), *first_wrong = NULL;
	size_t length = digits < token->end ? (size_t)(token->end - digits) : 0;
	size_t wrong = 0, joints = 0;
	bool has_numeral = digits != token->start;

	if (has_punctuation_of_text(digits, length))
		return NULL;
	for (const char *at = digits; at < token->end; at++) {
		if (strchr(JOINTS, *at) || (*at == 'x' && at == token->start + 1)) {
			joints++;
		} else if (isdigit((unsigned char)*at)) {
			has_numeral = true;
		} else if (hex_value(*at) < 0) {
			if (!first_wrong)
				first_wrong = at;
			wrong++;
		}
	}
	if (joints * 2 > length)
		return NULL;
	if (length == usual_length && (has_numeral || wrong * 2 <= length))
		return first_wrong;
	if (!has_numeral && length <= 2)
		return NULL;
	return wrong <= 1 + length / DIGITS_PER_EXTRA_TYPO ? first_wrong : NULL;
}

const char *
bad_hex_before(const char *line, struct token before, const struct word *word)
{
	const char *start = word_start(word);

	if (!before.start || before.end + 2 < start)
		return NULL;
	if (before.end == start && before.end[-1] == ':')
		before.end--;

	size_t length = (size_t)(before.end - before.start);
	bool is_word = strcspn(before.start, DECIMAL_DIGITS) >= length;

	if (length == 1 && strchr("Ol", *before.start) && before.start == token_after(line).start)
		return before.start;
	/* "as" and "if" are half hex, but do not begin a line. */
	if (is_word && (before.start != token_after(line).start || length != word->length))
		return NULL;
	return bad_hex_in(&before, word->length);
}

bool
bad_hex_beside(const char *line, struct hex_row *row, const hex_word_list *words)
{
	size_t length = strlen(line), sound = 0, end = 0;
	const char *typo = NULL;

	for (size_t i = 0; i < row->count; i++) {
		const struct word *word = &words->items[row->first + i];
		size_t start = (size_t)(word_start(word) - row->line);
		size_t stop = (size_t)(word->digits - row->line) + word->length;
		struct token token = { line + MIN(start, length), line + MIN(stop, length), 0 };

		if (stop > length || isalnum((unsigned char)*token.end) ||
		    (start && isalnum((unsigned char)line[start - 1])) ||
		    memchr(token.start, ' ', stop - start))
			break;

		bool is_hex = skip_hex(skip_0x(token.start)) >= token.end;
		const char *wrong = is_hex ? NULL : bad_hex_in(&token, word->length);

		if (!is_hex && !wrong)
			break;
		if (is_hex)
			sound++;
		else if (!typo)
			typo = wrong;
		end = stop;
	}

	/* A wide gap after the words sets off a comment. */
	bool ends_there =
		!token_after(line + end).start || (sound && token_after(line + end).gap > 2);
	bool is_greeting = !sound && row->count > 1 && !strpbrk(line, DECIMAL_DIGITS);
	bool is_like_row = sound > ENOUGH_TOKENS || (sound && sound + 1 == row->count);

	if (!typo || (ends_there && is_greeting) || (!ends_there && !is_like_row))
		return false;
	if (!row->typo)
		row->typo = typo;
	return true;
}

bool
bad_long_word(const char *line, struct hex_row *row, hex_word_list *words)
{
	struct token token = token_after(line);
	int least = token.start && !token_after(token.end).start ? LONG_WORD : LONGER_THAN_A_NAME;

	for (; token.start; token = token_after(token.end)) {
		const char *typo = token.end - token.start < least ? NULL : bad_hex_in(&token, 0);
		struct word word = { skip_0x(token.start),
				     (uint32_t)(token.end - skip_0x(token.start)), false };

		if (!typo)
			continue;
		*row = (struct hex_row){ line, .first = words->count, .count = 1,
					 .digits = word.length, .typo = typo };
		vec_push(words, word);
		return true;
	}
	return false;
}

size_t
hex_tokens_after(struct token token, size_t length)
{
	size_t count = 0;

	for (token = token_after(token.end); token.start && count < ENOUGH_TOKENS;
	     token = token_after(token.end)) {
		const char *digits = skip_0x(token.start);

		if (skip_hex(digits) != token.end ||
		    (length && (size_t)(token.end - digits) != length))
			break;
		count++;
	}
	return count;
}

/* Whether the text before `at` is the hex of a dump, or for HTML also the start of a row. */
static bool
follows_hex(const char *text, const char *at)
{
	bool is_html = *at == '&';
	size_t digits = 0;

	for (; at > text && strchr(HEX_TEXT "-\\\"", at[-1]); at--)
		if (hex_value(at[-1]) >= 0)
			digits++;
	return digits >= DIGITS_OF_A_DUMP || (is_html && (at == text || at[-1] == '\n'));
}

const char *
bad_hex_escape(const char *text)
{
	static const char *const escapes[] = {
		"=\n", "=20\n", "=C2=A0", "&nbsp;", "&gt;", "&quot;", "&#",
	};

	for (const char *at = strpbrk(text, "=&"); at; at = strpbrk(at + 1, "=&")) {
		/* hexdump's star stands for rows, so it counts as one. */
		if (at > text && starts_with(at - 1, "*=20\n"))
			return at;
		for (size_t i = 0; i < COUNT(escapes); i++)
			if (starts_with(at, escapes[i]) && follows_hex(text, at))
				return at;
	}
	return NULL;
}
