#include "decode/paste/bad_hex.h"

#include <ctype.h>

#include "base/parse.h"

enum { LONG_WORD = 16, LONGER_THAN_A_NAME = 48 };

const char *
bad_hex_in(const struct token *token, size_t usual_length)
{
	const char *digits = skip_0x(token->start), *first = NULL;
	size_t length = digits < token->end ? (size_t)(token->end - digits) : 0;
	size_t wrong = 0, joints = 0, numerals = digits != token->start;

	for (const char *at = digits; at < token->end; at++) {
		bool joint = strchr(JOINTS, *at) || (*at == 'x' && at == token->start + 1);

		if (strchr("=[]()<>/", *at) || (at[0] == '.' && at[1] == '.') ||
		    (length < LONG_WORD && strchr(JOINTS, *at)))
			return NULL;
		joints += joint;
		numerals += isdigit((unsigned char)*at) != 0;
		if (hex_value(*at) < 0 && !joint && !wrong++)
			first = at;
	}
	if (joints * 2 > length)
		return NULL;
	if (length == usual_length && (numerals || wrong * 2 <= length))
		return first;
	return (numerals || length > 2) && wrong <= 1 + length / LONG_WORD / 2 ? first : NULL;
}

const char *
bad_hex_before(const char *line, struct token before, const struct word *word)
{
	const char *start = word->digits - (word->has_0x ? 2 : 0);

	if (!before.start || before.end + 2 < start)
		return NULL;
	if (before.end == start && before.end[-1] == ':')
		before.end--;

	size_t length = (size_t)(before.end - before.start);
	bool is_word = strcspn(before.start, "0123456789") >= length;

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
		size_t start = (size_t)(word->digits - row->line) - (word->has_0x ? 2 : 0);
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
		typo = typo ? typo : wrong;
		sound += !wrong;
		end = stop;
	}

	/* One more word after a short row may be a comment, and a lone one a greeting. */
	bool ends_there =
		!token_after(line + end).start || (sound && token_after(line + end).gap > 2);

	if (!typo || (ends_there ? !sound && row->count > 1 && !strpbrk(line, "0123456789")
				 : sound <= ENOUGH_TOKENS && (!sound || sound + 1 != row->count)))
		return false;
	row->bad = row->bad ? row->bad : typo;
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
					 .digits = word.length, .bad = typo };
		vec_push(words, word);
		return true;
	}
	return false;
}

size_t
hex_tokens_after(struct token token, size_t length)
{
	size_t count = 0;

	for (; count < ENOUGH_TOKENS && (token = token_after(token.end)).start; count++) {
		const char *digits = skip_0x(token.start);

		if (skip_hex(digits) != token.end ||
		    (length && (size_t)(token.end - digits) != length))
			break;
	}
	return count;
}
