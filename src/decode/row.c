#include "decode/row.h"

#include <ctype.h>
#include <string.h>

#include "base/parse.h"

#define JOINTS ":-._"

enum {
	TAB_GAP = 4,
	SENTENCE_DIGITS = 16,	/* fewer than this may be words and numbers */
	CONVINCING_DIGITS = 24, /* behind a prefix, in at least four words */
	HEADER_DIGITS = 48,	/* the same, in one */
	ROW_DIGITS = 32,
};

struct token {
	const char *start, *end;
	unsigned gap; /* the white space before it */
};

enum token_kind { TOKEN_OTHER, TOKEN_HEX, TOKEN_LABEL };

static bool
is_separator(char c)
{
	return c == ' ' || c == '\t' || c == ',' || c == '"' || c == '\'' || c == '`' || c == '{' ||
	       c == '}' || c == ';';
}

static const char *
skip_hex(const char *at)
{
	while (hex_value(*at) >= 0)
		at++;
	return at;
}

static const char *
skip_0x(const char *at)
{
	return at[0] == '0' && (at[1] | 0x20) == 'x' ? at + 2 : at;
}

/* "name=" and "name:" are tokens of their own, and so is "0010:" before a word of another size. */
static const char *
token_end(const char *start)
{
	const char *digits = skip_0x(start), *at = skip_hex(digits);
	bool all_hex = true;

	if (*at == ':' && at > digits) {
		const char *after = skip_hex(at + 1);

		if (after - at - 1 != at - digits && after - at > 2 &&
		    !strchr(JOINTS, *after ? *after : ' '))
			return at + 1;
	}
	for (; *at && !is_separator(*at); at++) {
		if (*at == '=' || (*at == ':' && !all_hex))
			return at + 1;
		all_hex &= hex_value(*at) >= 0 || *at == 'x' || strchr(JOINTS, *at);
	}
	return at;
}

/* The start is NULL at the end of the line. */
static struct token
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

/* Adds the token's words, if it is hex: one, or several that are joined as in 01:81:01:81. */
static enum token_kind
read_token(const struct token *token, word_list *words)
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
	/* Three that are joined are a date or a time, unless they are all there is. */
	if ((count == 1 && hex_value(last) >= 0) || (count > 4 && widest == 2) ||
	    (count > 1 && widest == narrowest && widest % 2 == 0 && (count != 3 || !*token->end)))
		return TOKEN_HEX;
	words->count = first;
	return TOKEN_OTHER;
}

/* A stretch of hex words, which is the row if it is convincing. */
struct run {
	struct hex_row row;
	struct token before, stop; /* the tokens on either side; their start may be NULL */
	unsigned least_gap, widest_gap;
	size_t comment_at, comment_digits; /* where a comment may start, in words and digits */
};

/* A text column or a comment stands further off than the words do from each other. */
static bool
stands_apart(struct run *run, const struct token *token, const struct word *word)
{
	const struct hex_row *row = &run->row;
	size_t data = row->digits - (row->labelled ? word[-(ptrdiff_t)row->count].length : 0);
	bool wide = token->gap >= 2 && token->gap > run->least_gap;

	if (row->count < 2)
		return false;
	if (row->count > 2 && wide && word->length != word[-1].length && !word->has_0x)
		return true;
	if (token->gap >= 5 && token->gap > run->widest_gap + 2 &&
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
read_run(struct run *run, struct token token, word_list *words)
{
	struct hex_row *row = &run->row;

	row->first = words->count;
	run->least_gap = UINT32_MAX;
	for (; token.start; token = token_after(token.end)) {
		const char *symbol_end;

		/* gdb names the address: 0x4010 <mad+16>: */
		if (row->count == 1 && *token.start == '<' &&
		    (symbol_end = strchr(token.start, '>')) && symbol_end[1] == ':') {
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

/* The first wrong character of a token that is hex but for a slip or two, or NULL. */
static const char *
slip_in(const struct token *token, size_t word_length)
{
	const char *digits = skip_0x(token->start);
	size_t length = digits < token->end ? (size_t)(token->end - digits) : 0, wrong = 0,
	       numerals = 0;

	for (size_t i = 0; i < length; i++) {
		if (!isalnum((unsigned char)digits[i]) &&
		    (length < SENTENCE_DIGITS || digits[i] == '='))
			return NULL;
		wrong += hex_value(digits[i]) < 0;
		numerals += isdigit((unsigned char)digits[i]) != 0;
	}

	bool fits = length == word_length && (numerals || digits != token->start);
	bool mostly_hex = numerals >= 3 && wrong * (length < SENTENCE_DIGITS ? 3 : 8) <= length;

	return wrong && (fits || mostly_hex) ? skip_hex(digits) : NULL;
}

static size_t
words_like(struct token token, size_t length, size_t most)
{
	size_t count = 0;

	for (; count < most && (token = token_after(token.end)).start; count++)
		if (skip_hex(skip_0x(token.start)) != token.end ||
		    (size_t)(token.end - skip_0x(token.start)) != length)
			break;
	return count;
}

/* Tells a damaged word from the start of a comment. */
static void
judge_stop(struct run *run, const word_list *words)
{
	struct hex_row *row = &run->row;
	const struct token *stop = &run->stop;

	if (!stop->start || row->cut_hex || strchr("#|<>;/(*[", *stop->start) ||
	    stop->end[-1] == '=' || stop->end[-1] == ':')
		return;

	size_t length = words->items[row->first + row->count - 1].length;
	size_t own = (size_t)(stop->end - skip_0x(stop->start));

	if (row->count == 1 && (row->labelled || own != length))
		length = own;

	size_t resumed = length >= 2 && own <= length + 1 && own + 1 >= length
				 ? words_like(*stop, length, 3)
				 : 0;
	bool close = stop->gap < 2 || stop->gap <= run->least_gap;
	bool last = own == length && row->count > 1 && !token_after(stop->end).start;

	row->surely_bad = resumed && resumed + row->count >= 4 && (close || resumed == 3);
	if (row->surely_bad || (close && last))
		row->bad = skip_hex(skip_0x(stop->start));
	else if (close && row->count > 1)
		row->bad = slip_in(stop, length);
}

static bool
is_convincing(const struct run *run, const word_list *words, const struct hex_row *previous)
{
	const struct hex_row *row = &run->row;
	const struct word *word = &words->items[row->first];

	if (row->labelled && row->count > 1 && word[1].length > 1 &&
	    (row->digits - word->length >= 8 || (!row->has_tail && word->length >= 4)))
		return true;
	if (!row->prefixed && row->labelled)
		return row->count > 1 ? word[1].length > 1 : !row->has_tail && word->length >= 4;
	if (!row->prefixed)
		return !row->has_tail || row->bad || row->digits >= SENTENCE_DIGITS ||
		       (row->count > 1 && row->digits > 8);
	if (row->count == 1 && row->digits >= HEADER_DIGITS)
		return true;
	if (row->count >= 4 && row->digits >= CONVINCING_DIGITS)
		return word[1].length == word[2].length || word[1].has_0x;
	/* The short last row of a dump in a log. */
	return previous && previous->prefixed && !row->has_tail &&
	       words->items[previous->first].digits - previous->line == word->digits - row->line;
}

static void
finish(struct run *run, const word_list *words)
{
	struct hex_row *row = &run->row;
	const struct word *word = &words->items[row->first];

	/* A damaged first word would otherwise pass for a prefix. */
	if (run->before.start && !row->labelled &&
	    run->before.end + 2 >= word->digits - 2 * word->has_0x &&
	    run->before.start == token_after(row->line).start &&
	    slip_in(&run->before, word->length)) {
		row->bad = slip_in(&run->before, word->length);
		row->surely_bad = true;
	}
	row->weak = !row->labelled && !row->surely_bad && row->digits < SENTENCE_DIGITS &&
		    run->stop.start && run->stop.gap < 2 && !strchr("#<;/", *run->stop.start);
}

bool
row_read(struct hex_row *row, word_list *words, const char *line, const struct hex_row *previous)
{
	struct token first = token_after(line), before = { 0 };
	struct run opening = { 0 };
	size_t kept = words->count;

	if (first.start && first.end - first.start >= SENTENCE_DIGITS && slip_in(&first, 0) &&
	    !token_after(first.end).start) {
		*row = (struct hex_row){ line, .first = kept, .bad = slip_in(&first, 0),
					 .surely_bad = true };
		return true;
	}
	for (struct token token = first; token.start;) {
		struct run run = { { line, .prefixed = before.start != NULL }, .before = before };

		read_run(&run, token, words);
		if (run.row.count)
			judge_stop(&run, words);
		if (run.row.count && is_convincing(&run, words, previous)) {
			finish(&run, words);
			*row = run.row;
			return true;
		}
		if (!run.row.prefixed && run.row.count && !run.row.labelled)
			opening = run;
		words->count = kept + opening.row.count;
		before = run.row.count ? token : run.stop;
		token = run.row.count ? run.stop : token_after(run.stop.end);
	}
	if (opening.row.count)
		finish(&opening, words);
	*row = opening.row;
	return row->count > 0;
}
