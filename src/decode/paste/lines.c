/* Goes through a paste line by line, and hands each to the reader of its form. */
#include "decode/paste/lines.h"

#include "decode/paste/assemble.h"
#include "decode/paste/bad_hex.h"
#include "decode/paste/clean.h"
#include "decode/paste/literal.h"
#include "decode/paste/logged.h"

enum { LEAST_LOGGED_WORDS = 4, LONGEST_SNIP_MARK = 11 };

struct reader {
	struct dump *dump;
	struct hex_rows pending;
	size_t pending_digits;
	struct logged_mad logged;
	struct log_clock clock;
	struct hint hint;
	enum boundary boundary; /* before the next row */
	bool after_star;
	const char *line_above; /* NULL after a literal */
};

static void
flush(struct reader *r)
{
	if (r->logged.line)
		logged_mad_add(&r->logged, &r->pending, r->dump);
	else
		rows_assemble(&r->pending, r->dump);
	r->pending_digits = 0;
	r->boundary = AT_START;
}

static void
take_row(struct reader *r, struct hex_row *row, unsigned number)
{
	bool logged = r->logged.line;

	if (logged && (row->may_be_prose || row->labelled ||
		       (!r->pending_digits && row->count < LEAST_LOGGED_WORDS)))
		return; /* the end of a line of the header, wrapped */
	row->number = number;
	/* A dump's first row has no row above it to show that it is damaged, only one below. */
	if (r->line_above && !row->may_be_prose)
		bad_hex_beside(r->line_above, row, &r->pending.words);
	row->boundary = logged ? AT_ROW : r->boundary;
	row->after_star = r->after_star;
	vec_push(&r->pending.rows, *row);
	r->pending_digits += row->digits;
	r->boundary = AT_ROW;
	r->after_star = false;
	if (logged && r->pending_digits >= 2 * (size_t)SMP_DATA_SIZE)
		flush(r);
}

/* hexdump and od print a star, alone or before a comment, for rows like the one above. */
static bool
is_star(const char *words)
{
	return words[0] == '*' &&
	       (!words[1 + strspn(words + 1, " \t")] || strspn(words + 1, " ") > 1);
}

/* "...", "[...]" or "<snip>": bytes may be missing here. */
static bool
is_snip_mark(const char *words)
{
	return !words[strspn(words, ".[]() \t")] ||
	       (strlen(words) <= LONGEST_SNIP_MARK && strcasestr(words, "snip"));
}

static void
take_prose(struct reader *r, const char *line)
{
	const char *words = line + strspn(line, " \t");
	enum boundary boundary = AT_PROSE;

	if (is_star(words))
		r->after_star = true;
	if (!*words)
		boundary = AT_BLANK;
	else if (r->after_star || is_snip_mark(words))
		boundary = AT_START;
	r->boundary = MAX(r->boundary, boundary);
	if (hint_take(&r->hint, line)) {
		flush(r);
		r->dump->hint = r->hint;
		r->dump->hint.bare = true;
	}
}

/* Moves the cursor past the line, or past a literal that starts on it and may run on. */
static void
take_line(struct reader *r, struct cursor *cursor)
{
	struct cursor start = *cursor, trial = start;
	const char *line = start.at;
	char *end = strchrnul(line, '\n');
	bool is_next = (r->boundary <= AT_BLANK || r->after_star) && r->pending.rows.count;
	struct hex_row row, *previous = is_next ? vec_last(&r->pending.rows) : NULL;
	char ending = *end;

	*end = '\0';
	*cursor = (struct cursor){ end + 1, start.line + 1, start.searched };
	log_clock_take(&r->clock, line, &r->dump->arena);
	if (logged_mad_starts(line)) {
		flush(r);
		r->logged.line = start.line;
		r->logged.stamp = r->clock.latest;
		r->clock.latest = (struct stamp){ 0 };
		previous = NULL;
	}
	if (is_wrapped_text_column(line, &r->pending.words) ||
	    (r->logged.line && logged_mad_take(&r->logged, line)) ||
	    (previous && bad_hex_beside(line, previous, &r->pending.words))) {
		r->line_above = NULL;
		return;
	}

	bool is_row = row_read(&row, &r->pending.words, line, previous);
	const char *limit = NULL;

	/* What looks like a literal to the right of a row is a comment. */
	if (is_row && (row.count > 1 || row.labelled || !row.has_tail))
		limit = r->pending.words.items[row.first].digits;
	*end = ending;
	if (literal_read(&trial, limit, NULL)) {
		flush(r);
		for (*cursor = start; literal_read(cursor, NULL, r->dump);)
			continue;
		cursor->at = strchrnul(cursor->at, '\n');
		r->line_above = NULL;
		return;
	}
	*end = '\0';
	cursor->searched = trial.searched;
	if (is_row)
		take_row(r, &row, start.line);
	else
		take_prose(r, line);
	r->line_above = line;
}

static const char *
first_other_than_hex(const struct text *text)
{
	const char *at = text->data, *end = at + text->length;

	while (at < end && (!*at || strchr(HEX_TEXT, *at)))
		at++;
	return at;
}

/* Says where the damage is, or else where the hex stops. Lines that were read end with a NUL. */
static void
complain(const struct text *text, struct damage damage, struct error *err)
{
	const char *place = damage.kind == SOUND ? first_other_than_hex(text) : damage.at;
	const char *line = text->data;
	unsigned number = 1;
	char typo[sizeof "expected a hex digit, not 'x'"];
	const char *causes[] = {
		[SOUND] = "expected hex, and no line holds a dump",
		[TOO_LARGE] = "the dump stands for more than the limit of 16 MiB",
		[ODD_DIGITS] = "an odd number of hex digits; was the paste cut short?",
		[TYPO] = typo,
	};

	for (const char *at = text->data; at < place; at++) {
		if (!*at || *at == '\n') {
			number++;
			line = at + 1;
		}
	}
	snprintf(typo, sizeof typo, "expected a hex digit, not '%c'", MAX(*place, ' '));
	error_set(err, ERROR_INPUT, "line %u, column %td: %s", number, place - line + 1,
		  causes[damage.kind]);
}

static void
read_text(struct dump *dump, struct text *text, unsigned lines_before, struct error *err)
{
	struct reader r = { dump, .boundary = AT_START };
	struct cursor cursor = { text->data, lines_before + 1, text->data };
	const char *escape = bad_hex_escape(text->data);

	if (!text->data[strspn(text->data, " \t\n")]) {
		error_set(err, ERROR_INPUT, "there is nothing to decode: the input is empty");
		return;
	}
	if (escape) {
		complain(text, (struct damage){ TYPO, escape }, err);
		return;
	}
	while (cursor.at < text->data + text->length && !dump->refused)
		take_line(&r, &cursor);
	flush(&r);
	complain(text, dump->damage, err);
	vec_free(&r.pending.rows);
	vec_free(&r.pending.words);
}

bool
lines_read_dump(struct dump *dump, const void *data, size_t size, unsigned lines_before,
		struct error *err)
{
	struct text text = { 0 };

	if (is_raw_binary(data, size)) {
		dump_mark(dump, AT_START, 0);
		dump_add(dump, data, size);
		return true;
	}
	text_add_bytes(&text, data, size);
	if (clean_paste(&text, err))
		read_text(dump, &text, lines_before, err);
	text_free(&text);
	return dump->bytes.length && !dump->refused;
}
