#include "decode/paste/hex_row.h"

#include "base/parse.h"
#include "decode/paste/bad_hex.h"

enum {
	SENTENCE_DIGITS = 16,	/* fewer than this may be words and numbers */
	CONVINCING_DIGITS = 24, /* behind a prefix, in at least four words */
	HEADER_DIGITS = 48,	/* the same, in one */
	CONVINCING_WORDS = 7,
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
		if (!left && end > first)
			left = (--end)->length;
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
	bool wide = token->gap >= 2 && token->gap > run->least_gap;

	if (row->count < 2)
		return false;

	/* gdb sets its words apart with tabs, which may have turned to spaces. */
	bool like_the_last = word->has_0x && word[-1].has_0x && word->length == word[-1].length;

	if (token->gap >= 2 &&
	    bytes_spelled(token->start, first, word) * 2 == row->digits - first->length)
		return true;
	if (row->count > 2 && wide && word->length != word[-1].length && !word->has_0x)
		return true;
	if (token->gap >= 5 && token->gap > run->widest_gap + 2 && !like_the_last &&
	    (row->labelled || row->count > 2) && data % SENTENCE_DIGITS)
		return true;
	if (wide && token->gap >= run->widest_gap && data % ROW_DIGITS == 0) {
		run->comment_at = row->count;
		run->comment_digits = row->digits;
	}
	run->least_gap = MIN(run->least_gap, token->gap);
	run->widest_gap = MAX(run->widest_gap, token->gap);
	return false;
}

/* Reads from `token` up to the first that is not part of the run. */
static void
read_run(struct run *run, struct token token, hex_word_list *words)
{
	struct hex_row *row = &run->row;

	row->first = words->count;
	run->least_gap = UINT32_MAX;
	for (; token.start; token = token_after(token.end)) {
		const char *symbol_end;

		/* gdb names the address: 0x4010 <mad+16>: */
		if (row->count == 1 && *token.start == '<' &&
		    (symbol_end = memchr(token.start, '>', strnlen(token.start, LONGEST_SYMBOL))) &&
		    symbol_end[1] == ':') {
			token.end = symbol_end + 2;
			row->labelled = true;
			continue;
		}

		enum token_kind kind = read_token(&token, words);

		if (kind == TOKEN_OTHER || (kind == TOKEN_LABEL && row->count))
			break;
		if (stands_apart(run, &token, &words->items[row->first + row->count])) {
			row->cut_hex = true;
			break;
		}
		row->labelled |= kind == TOKEN_LABEL;
		for (; row->first + row->count < words->count; row->count++)
			row->digits += words->items[row->first + row->count].length;
	}
	run->stop = token;
	row->has_tail = token.start != NULL;
	if (run->comment_at && row->digits - run->comment_digits < ROW_DIGITS) {
		row->count = run->comment_at;
		row->digits = run->comment_digits;
		row->cut_hex = true;
	}
	words->count = row->first + row->count;
}

/* Whether the token that ends the run is a word with a typo, rather than a comment. */
static void
judge_stop(struct run *run, const hex_word_list *words)
{
	struct hex_row *row = &run->row;
	const struct token *stop = &run->stop;
	const struct word *first = &words->items[row->first];

	if (!stop->start || row->cut_hex || strchr("#|<>;/(*[", *stop->start) ||
	    stop->end[-1] == '=' || stop->end[-1] == ':')
		return;

	const char *digits = skip_0x(stop->start),
		   *typo = bad_hex_in(stop, row->count > ENOUGH_TOKENS ? 2 : 0);
	size_t own = (size_t)(stop->end - digits),
	       resumed = hex_tokens_after(*stop, typo || own == 1 ? 0 : own);
	bool fits = own == first[row->count - 1].length || (row->count == 1 ? own > 1 : own == 1);
	bool close = stop->gap < 2 || stop->gap <= run->least_gap;
	bool full = row->digits >= 2 * row->count &&
		    (row->digits % (resumed ? ROW_DIGITS : SENTENCE_DIGITS) == 0 ||
		     (row->digits - first->length) % ROW_DIGITS == 0);
	bool ends_row = row->count > 1 && !token_after(stop->end).start;

	if ((typo || fits) &&
	    (resumed == ENOUGH_TOKENS ||
	     (close && !full && (ends_row || (resumed && resumed + row->count > ENOUGH_TOKENS)))))
		row->bad = typo ? typo : skip_hex(digits);
}

static bool
is_convincing(const struct run *run, const hex_word_list *words, const struct hex_row *previous)
{
	const struct hex_row *row = &run->row;
	const struct word *word = &words->items[row->first];

	if (row->bad && (row->labelled || !row->prefixed || row->count > 2))
		return true;
	if (row->labelled && row->count > 1 && word[1].length > 1 &&
	    (row->digits - word->length >= 8 || (!row->has_tail && word->length >= 4)))
		return true;
	if (!row->prefixed && row->labelled)
		return row->count > 1 ? word[1].length > 1 : !row->has_tail && word->length >= 4;
	if (!row->prefixed)
		return !row->has_tail || row->digits >= SENTENCE_DIGITS ||
		       (row->count > 1 && row->digits > 8);
	/* Words without their leading zeroes have too few digits to tell by. */
	if (row->count >= CONVINCING_WORDS && !row->has_tail &&
	    bad_hex_before(row->line, run->before, word))
		return true;
	if (row->count == 1 && row->digits >= HEADER_DIGITS)
		return true;
	if (row->count >= 4 && row->digits >= CONVINCING_DIGITS)
		return word[1].length == word[2].length || word[1].has_0x;
	/* The short last row of a dump in a log. */
	return previous && previous->prefixed && (!row->has_tail || row->labelled) &&
	       words->items[previous->first].digits - previous->line == word->digits - row->line;
}

static bool
finish(struct hex_row *row, const struct run *run, const hex_word_list *words)
{
	*row = run->row;

	const char *typo = bad_hex_before(row->line, run->before, &words->items[row->first]);

	row->bad = typo && !row->labelled ? typo : row->bad;
	row->weak = !row->labelled && !row->bad && row->count < CONVINCING_WORDS &&
		    row->digits < SENTENCE_DIGITS && run->stop.start && run->stop.gap < 2 &&
		    !strchr("#<;/", *run->stop.start);
	return true;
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
			judge_stop(&run, words);
		if (run.row.count && is_convincing(&run, words, previous))
			return finish(row, &run, words);
		if (!run.row.prefixed && run.row.count && !run.row.labelled)
			opening = run;
		words->count = kept + opening.row.count;
		before = run.row.count ? token : run.stop;
		token = run.row.count ? run.stop : token_after(run.stop.end);
	}
	return opening.row.count && finish(row, &opening, words);
}
