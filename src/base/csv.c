#include "base/csv.h"

#include <ctype.h>

static bool
ends_cell(char c, char separator)
{
	return !c || c == '\n' || c == separator;
}

/*
 * ibdiagnet does not escape a quote within quotes, so only one before a separator ends them. A
 * spreadsheet doubles it, and only a spreadsheet puts line breaks in a cell.
 */
static const char *
read_quoted(struct csv_row *row, const char *at, char separator)
{
	bool doubles_quotes = true, has_line_break = false;

	for (at++; *at && (*at != '\n' || doubles_quotes); text_add_char(&row->text, *at++)) {
		if (*at == '\n') {
			has_line_break = true;
			row->lines++;
		}
		if (*at != '"')
			continue;

		const char *after = at + 1 + strspn(at + 1, " ");

		if (at[1] == '"' && doubles_quotes)
			at++;
		else if (ends_cell(*after, separator))
			return after;
		else if (has_line_break)
			break;
		else
			doubles_quotes = false;
	}
	row->open_quote = true;
	return strchrnul(at, '\n');
}

static const char *
read_plain(struct csv_row *row, const char *at, char separator)
{
	const char *end = at, *last;

	while (!ends_cell(*end, separator))
		end++;
	for (last = end; last > at && isspace((unsigned char)last[-1]);)
		last--;
	text_add_bytes(&row->text, at, (size_t)(last - at));
	return end;
}

const char *
csv_read_row(struct csv_row *row, const char *at, char separator)
{
	size_t starts[MOST_CSV_COLUMNS], count = 0;

	text_clear(&row->text);
	row->count = 0;
	row->lines = 1;
	row->open_quote = false;
	for (;; at++) {
		size_t start = row->text.length;

		while (*at == ' ' || (*at == '\t' && separator != '\t'))
			at++;
		if (*at == '"')
			at = read_quoted(row, at, separator);
		else
			at = read_plain(row, at, separator);
		if (count < MOST_CSV_COLUMNS) {
			starts[count++] = start;
			if (row->text.length > start)
				row->count = count;
		}
		text_add_char(&row->text, '\0');
		if (*at != separator)
			break;
	}
	row->padded_count = count;
	for (size_t i = 0; i < count; i++)
		row->cells[i] = row->text.data + starts[i];
	return *at == '\n' ? at + 1 : at;
}

const char *
csv_cell(const struct csv_row *row, int column)
{
	return column >= 0 && (size_t)column < row->count ? row->cells[column] : "";
}

void
csv_row_free(struct csv_row *row)
{
	text_free(&row->text);
	row->count = row->padded_count = 0;
}

static const char *
skip_punctuation(const char *at)
{
	while (*at && isascii(*at) && !isalnum((unsigned char)*at))
		at++;
	return at;
}

bool
csv_same_heading(const char *a, const char *b)
{
	for (;; a++, b++) {
		if (*a != *b) {
			a = skip_punctuation(a);
			b = skip_punctuation(b);
		}
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return *a == *b;
	}
}

int
csv_find_column(const struct csv_row *headings, const char *heading, size_t first)
{
	for (size_t i = first; i < headings->count; i++)
		if (csv_same_heading(headings->cells[i], heading))
			return (int)i;
	return -1;
}
