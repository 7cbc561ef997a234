/* Reading CSV, as spreadsheets and ibdiagnet write it. */
#pragma once

#include "base/text.h"

enum { MOST_CSV_COLUMNS = 256 }; /* later cells are dropped */

#define CSV_SEPARATORS ",;\t"

struct csv_row {			     /* all zeroes is empty */
	const char *cells[MOST_CSV_COLUMNS]; /* unquoted, or else trimmed */
	size_t count;			     /* without the empty cells at the end */
	size_t padded_count;		     /* with them */
	unsigned lines;			     /* more than one if a quoted cell holds line breaks */
	bool open_quote;		     /* a cell's quote is not closed */
	struct text text;
};

/* Reads the row that starts at `at`, in place of the one before. Returns where the next starts. */
const char *csv_read_row(struct csv_row *row, const char *at, char separator);
/* "" for a column that the row lacks, such as -1. */
const char *csv_cell(const struct csv_row *row, int column);
void csv_row_free(struct csv_row *row);

/* Whether two headings are the same but for case, spaces and punctuation. */
bool csv_same_heading(const char *a, const char *b);
/* The first column from `first` on that has the heading, or -1. */
int csv_find_column(const struct csv_row *headings, const char *heading, size_t first);
