#include "decode/paste/hex_row.h"

#include "base/parse.h"
#include "decode/paste/bad_hex.h"

enum {
	SENTENCE_DIGITS = 16,	/* fewer than this may be words and numbers */
	CONVINCING_DIGITS = 24, /* behind a prefix, in at least four words */
	HEADER_DIGITS = 48,	/* the same, in one */
	CONVINCING_WORDS = 7,
	LEAST_ROW_WORDS = 4,
	LEAST_OFFSET_DIGITS = 4,
	DIGITS_OF_32_BITS = 8,
	WIDE_GAP = 2,	 /* in columns */
	COMMENT_GAP = 5, /* sets off a comment even from words that are wide apart */
	ROW_DIGITS = 32,
	SHORTEST_TEXT_COLUMN = 4,
	LONGEST_SYMBOL = 128,
};

/* A stretch of hex words, which is the row if it is convincing. */
struct run {
	struct hex_row row;
	struct token before, stop; /* the tokens on either side; their start may be NULL */
	unsigned least_gap, widest_gap;
	size_t comment_at, comment_digits; /* where a comment may start, in words and digits */
};

/* How many bytes before `end` the rest of the line spells, with dots for what is no text; or 0. */
static size_t
bytes_spelled(const char *text, const struct word *first, const struct word *end)
{
	size_t length = strnlen(text, ROW_DIGITS + 2), left = 0;

	while (length && strchr(" |", text[length - 1]))
		length--;
	for (size_t i = length; i; i--, left -= 2) {
		if (!left && end > first) {
			end--;
			left = end->length;
		}
		if (!left || left % 2)
			return 0;

		int byte = hex_value(end->digits[left - 2]) * 16 + hex_value(end->digits[left - 1]);

		if (text[i - 1] != (byte >= ' ' && byte < 0x7f ? byte : '.'))
			return 0;
	}
	return length;
}

bool
is_wrapped_text_column(const char *line, const hex_word_list *words)
{
	return words->count && bytes_spelled(line + strspn(line, " \t"), words->items,
					     words->items + words->count) >= SHORTEST_TEXT_COLUMN;
}

/* A text column or a comment stands further off than the words do from each other. */
static bool
stands_apart(struct run *run, const struct token *token, const struct word *word)
{
	const struct hex_row *row = &run->row;
	const struct word *first = word - row->count;
	size_t data = row->digits - (row->labelled ? first->length : 0);
	bool wide = token->gap >= WIDE_GAP && token->gap > run->least_gap;

	if (row->count < 2)
		return false;

	/* gdb sets its words apart with tabs, which may have turned to spaces. */
	bool like_the_last = word->has_0x && word[-1].has_0x && word->length == word[-1].length;

	if (token->gap >= WIDE_GAP &&
	    bytes_spelled(token->start, first, word) * 2 == row->digits - first->length)
		return true;
	if (row->count > 2 && wide && word->length != word[-1].length && !word->has_0x)
		return true;
	if (token->gap >= COMMENT_GAP && token->gap > run->widest_gap + WIDE_GAP &&
	    !like_the_last && (row->labelled || row->count > 2) && data % SENTENCE_DIGITS)
		return true;
	if (wide && token->gap >= run->widest_gap && data % ROW_DIGITS == 0) {
		run->comment_at = row->count;
		run->comment_digits = row->digits;
	}
	run->least_gap = MIN(run->least_gap, token->gap);
	run->widest_gap = MAX(run->widest_gap, token->gap);
	return false;
}

/* gdb names an address, as in "0x4010 <mad+16>:". Returns the end of that name, or NULL. */
static const char *
end_of_symbol(const char *start)
{
	if (*start != '<')
		return NULL;

	const char *bracket = memchr(start, '>', strnlen(start, LONGEST_SYMBOL));

	return bracket && bracket[1] == ':' ? bracket + 2 : NULL;
}

/* Reads from `token` up to the first that is not part of the run. */
static void
read_run(struct run *run, struct token token, hex_word_list *words)
{
	struct hex_row *row = &run->row;

	row->first = words->count;
	run->least_gap = UINT32_MAX;
	for (; token.start; token = token_after(token.end)) {
		if (row->count == 1 && end_of_symbol(token.start)) {
			token.end = end_of_symbol(token.start);
			row->labelled = true;
			continue;
		}

		enum token_kind kind = read_token(&token, words);

		if (kind == TOKEN_OTHER || (kind == TOKEN_LABEL && row->count))
			break;
		if (stands_apart(run, &token, &words->items[row->first + row->count])) {
			row->has_hex_comment = true;
			break;
		}
		if (kind == TOKEN_LABEL)
			row->labelled = true;
		for (; row->first + row->count < words->count; row->count++)
			row->digits += words->items[row->first + row->count].length;
	}
	run->stop = token;
	row->has_tail = token.start != NULL;
	if (run->comment_at && row->digits - run->comment_digits < ROW_DIGITS) {
		row->count = run->comment_at;
		row->digits = run->comment_digits;
		row->has_hex_comment = true;
	}
	words->count = row->first + row->count;
}

/* Whether a token of `length` digits could be the next word of the row. */
static bool
has_length_of_word(const struct hex_row *row, const struct word *first, size_t length)
{
	if (length == first[row->count - 1].length)
		return true;
	return row->count == 1 ? length > 1 : length == 1;
}

/* Whether the row has a round number of bytes, with or without an offset. */
static bool
is_full(const struct hex_row *row, const struct word *first, bool hex_follows)
{
	size_t round = hex_follows ? ROW_DIGITS : SENTENCE_DIGITS;

	return row->digits >= 2 * row->count &&
	       (row->digits % round == 0 || (row->digits - first->length) % ROW_DIGITS == 0);
}

/* Marks the row if the token that ends the run is a word with a typo, rather than a comment. */
static void
find_typo_at_stop(struct run *run, const hex_word_list *words)
{
	struct hex_row *row = &run->row;
	const struct token *stop = &run->stop;
	const struct word *first = &words->items[row->first];

	if (!stop->start || row->has_hex_comment || strchr("#|<>;/(*[", *stop->start) ||
	    stop->end[-1] == '=' || stop->end[-1] == ':')
		return;

	const char *digits = skip_0x(stop->start);
	const char *typo = bad_hex_in(stop, row->count > ENOUGH_TOKENS ? 2 : 0);
	size_t length = (size_t)(stop->end - digits);

	if (!typo && !has_length_of_word(row, first, length))
		return;

	size_t hex_after = hex_tokens_after(*stop, typo || length == 1 ? 0 : length);
	bool is_close = stop->gap < WIDE_GAP || stop->gap <= run->least_gap;
	bool ends_row = row->count > 1 && !token_after(stop->end).start;
	bool is_amid_hex = hex_after && hex_after + row->count > ENOUGH_TOKENS;

	if (hex_after == ENOUGH_TOKENS ||
	    (is_close && !is_full(row, first, hex_after) && (ends_row || is_amid_hex)))
		row->typo = typo ? typo : skip_hex(digits);
}

static bool
is_convincing(const struct run *run, const hex_word_list *words, const struct hex_row *previous)
{
	const struct hex_row *row = &run->row;
	const struct word *word = &words->items[row->first];

	if (row->typo && (row->labelled || !row->prefixed || row->count > 2))
		return true;
	if (row->labelled && row->count > 1 && word[1].length > 1 &&
	    (row->digits - word->length >= DIGITS_OF_32_BITS ||
	     (!row->has_tail && word->length >= LEAST_OFFSET_DIGITS)))
		return true;
	if (!row->prefixed && row->labelled)
		return row->count > 1 ? word[1].length > 1
				      : !row->has_tail && word->length >= LEAST_OFFSET_DIGITS;
	if (!row->prefixed)
		return !row->has_tail || row->digits >= SENTENCE_DIGITS ||
		       (row->count > 1 && row->digits > DIGITS_OF_32_BITS);
	/* Words without their leading zeroes have too few digits to tell by. */
	if (row->count >= CONVINCING_WORDS && !row->has_tail &&
	    bad_hex_before(row->line, run->before, word))
		return true;
	if (row->count == 1 && row->digits >= HEADER_DIGITS)
		return true;
	if (row->count >= LEAST_ROW_WORDS && row->digits >= CONVINCING_DIGITS)
		return word[1].length == word[2].length || word[1].has_0x;
	/* The short last row of a dump in a log. */
	return previous && previous->prefixed && (!row->has_tail || row->labelled) &&
	       words->items[previous->first].digits - previous->line == word->digits - row->line;
}

static void
finish(struct hex_row *row, const struct run *run, const hex_word_list *words)
{
	*row = run->row;

	const char *typo = bad_hex_before(row->line, run->before, &words->items[row->first]);

	if (typo && !row->labelled)
		row->typo = typo;
	row->may_be_prose = !row->labelled && !row->typo && row->count < CONVINCING_WORDS &&
			    row->digits < SENTENCE_DIGITS && run->stop.start &&
			    run->stop.gap < WIDE_GAP && !strchr("#<;/", *run->stop.start);
}

bool
row_read(struct hex_row *row, hex_word_list *words, const char *line,
	 const struct hex_row *previous)
{
	struct token before = { 0 };
	struct run opening = { 0 };
	size_t kept = words->count;

	if (bad_long_word(line, row, words))
		return true;
	for (struct token token = token_after(line); token.start;) {
		struct run run = { { line, .prefixed = before.start != NULL }, .before = before };

		read_run(&run, token, words);
		if (run.row.count)
			find_typo_at_stop(&run, words);
		if (run.row.count && is_convincing(&run, words, previous)) {
			finish(row, &run, words);
			return true;
		}
		if (!run.row.prefixed && run.row.count && !run.row.labelled)
			opening = run;
		words->count = kept + opening.row.count;
		if (run.row.count) {
			before = token;
			token = run.stop;
		} else {
			before = run.stop;
			token = token_after(run.stop.end);
		}
	}
	/* With nothing better on the line, the hex that opens it is the row. */
	if (!opening.row.count)
		return false;
	finish(row, &opening, words);
	return true;
}
