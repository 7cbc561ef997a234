/* Goes through a paste line by line, and hands each to the reader of its form. */
#include "decode/paste/lines.h"

#include <string.h>

#include "base/parse.h"
#include "decode/paste/bad_hex.h"
#include "decode/paste/clean.h"
#include "decode/paste/literal.h"
#include "decode/paste/logged.h"

struct reader {
	struct dump *dump;
	struct error *err;
	struct hex_rows pending;
	size_t pending_digits;
	struct logged_mad logged;
	struct hint hint;
	enum boundary boundary; /* before the next row */
	bool after_star;
	const char *line_above; /* NULL after a literal */
};

static bool
flush(struct reader *r)
{
	bool logged = r->logged.line;

	if (logged)
		logged_mad_add_header(&r->logged, r->dump);
	if (!rows_assemble(&r->pending, r->dump, r->err))
		return false;
	if (logged)
		logged_mad_finish(&r->logged, r->dump);
	r->pending_digits = 0;
	r->boundary = AT_START;
	return true;
}

/* A dump's first row has no row above it to show that it is damaged, only one below. */
static bool
check_line_above(const struct reader *r, const struct hex_row *row, unsigned number)
{
	const char *above = r->line_above;
	const char *typo =
		above && !row->weak ? bad_hex_beside(above, row, &r->pending.words) : NULL;

	return !typo || bad_hex_fail(r->err, number - 1, above, typo);
}

static bool
take_row(struct reader *r, struct hex_row *row, unsigned number)
{
	bool logged = r->logged.line;

	if (logged && (row->weak || row->labelled || (!r->pending_digits && row->count < 4)))
		return true; /* the end of a line of the header, wrapped */
	if (!check_line_above(r, row, number))
		return false;
	row->number = number;
	row->boundary = logged ? AT_ROW : r->boundary;
	row->after_star = r->after_star;
	vec_push(&r->pending.rows, *row);
	r->pending_digits += row->digits;
	r->boundary = AT_ROW;
	r->after_star = false;
	return !logged || r->pending_digits < 2 * (size_t)SMP_DATA_SIZE || flush(r);
}

/* "...", "[...]" or "<snip>": bytes may be missing here. */
static bool
is_elision(const char *words)
{
	return !words[strspn(words, ".[]() \t")] ||
	       (strlen(words) < 12 && strcasestr(words, "snip"));
}

static bool
take_prose(struct reader *r, const char *line)
{
	const char *words = line + strspn(line, " \t");

	if (words[0] == '*' && (!words[1 + strspn(words + 1, " \t")] || strspn(words + 1, " ") > 1))
		r->after_star = true;
	r->boundary = MAX(r->boundary, !*words				    ? AT_BLANK
				       : is_elision(words) || r->after_star ? AT_START
									    : AT_PROSE);
	if (!hint_take(&r->hint, line))
		return true;
	if (!flush(r))
		return false;
	r->dump->hint = r->hint;
	r->dump->hint.bare = true;
	return true;
}

/* Returns false for an error. A literal may take the cursor over several lines. */
static bool
try_literal(struct reader *r, struct cursor *cursor, bool *found)
{
	struct dump trial = { 0 };
	struct cursor after = *cursor;
	enum literal_result result = literal_read(&after, &trial, r->err);

	dump_free(&trial);
	if (result == LITERAL_NONE)
		cursor->searched = after.searched;
	*found = result == LITERAL_READ;
	if (!*found)
		return result == LITERAL_NONE;
	if (!flush(r))
		return false;
	while ((result = literal_read(cursor, r->dump, r->err)) == LITERAL_READ)
		continue;
	cursor->at += strcspn(cursor->at, "\n");
	return result == LITERAL_NONE;
}

static bool
take_line(struct reader *r, struct cursor *cursor, char *end)
{
	const char *line = cursor->at;
	struct hex_row row,
		*previous = (r->boundary <= AT_BLANK || r->after_star) && r->pending.rows.count
				    ? vec_last(&r->pending.rows)
				    : NULL;
	char ending = *end;
	bool is_literal = false, ok = true;

	*end = '\0';
	if (logged_mad_starts(line) && (ok = flush(r)))
		r->logged.line = cursor->line;
	if (!ok || is_wrapped_text_column(line, &r->pending.words) ||
	    (r->logged.line && logged_mad_take(&r->logged, line))) {
		r->line_above = NULL;
		return ok;
	}

	bool is_row = row_read(&row, &r->pending.words, line, previous);
	bool is_plain = is_row && !row.prefixed && row.count && (row.count > 1 || !row.has_tail) &&
			line[strspn(line, " \t")] != '{';

	*end = ending;
	if (!is_plain && (!is_row || !row.labelled))
		ok = try_literal(r, cursor, &is_literal);
	if (ok && !is_literal) {
		*end = '\0';
		ok = is_row ? take_row(r, &row, cursor->line) : take_prose(r, line);
	}
	r->line_above = is_literal ? NULL : line;
	return ok;
}

static bool
complain_of_no_hex(const struct text *text, struct error *err)
{
	struct cursor first = { text->data, text->data, .line = 1 };

	for (; *first.at && (hex_value(*first.at) >= 0 || strchr(" \t\n,:x", *first.at));
	     first.at++)
		if (*first.at == '\n')
			first = (struct cursor){ first.at, first.at + 1, .line = first.line + 1 };
	if (!text->data[strspn(text->data, " \t\n")])
		return fail(err, ERROR_INPUT, "there is nothing to decode: the input is empty");
	return fail(err, ERROR_INPUT, "line %u, column %zu: expected hex, and no line holds a dump",
		    first.line, (size_t)(first.at - first.line_start) + 1);
}

static bool
read_lines(struct reader *r, struct text *text)
{
	struct cursor cursor = { text->data, text->data, 1, text->data };

	while (*cursor.at) {
		const char *line = cursor.at;
		char *end = text->data + (line - text->data) + strcspn(line, "\n");
		bool last = !*end;

		if (!take_line(r, &cursor, end))
			return false;
		if (cursor.at != line)
			continue; /* from the end of the line on which a literal ended */
		if (last)
			break;
		cursor.at = cursor.line_start = end + 1;
		cursor.line++;
	}
	return flush(r);
}

bool
lines_read_dump(struct dump *dump, const void *data, size_t size, struct error *err)
{
	struct reader r = { dump, err, .boundary = AT_START };
	struct text text = { 0 };

	if (is_raw_binary(data, size)) {
		dump_mark(dump, AT_START, 0);
		dump_add(dump, data, size);
		return true;
	}
	text_add_bytes(&text, data, size);

	bool ok = clean_paste(&text, err) && read_lines(&r, &text);

	if (ok && !dump->bytes.length) {
		for (size_t i = 0; i < text.length; i++)
			text.data[i] = (char)(text.data[i] ? text.data[i] : '\n');
		ok = complain_of_no_hex(&text, err);
	}
	vec_free(&r.pending.rows);
	vec_free(&r.pending.words);
	text_free(&text);
	return ok;
}
