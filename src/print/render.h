/* Writes reports to a stream that the caller chose. */
#pragma once

#include <stdio.h>

#include "print/escape.h"
#include "print/query/table_query.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_NAGIOS };
enum exit_status { EXIT_ANSWERED, EXIT_FOUND_FAULT, EXIT_REFUSED, EXIT_PARTIAL };

struct printer {
	FILE *out;
	enum format format;
	enum charset charset; /* for plain text */
	bool color;
	int width;  /* sentences wrap here; 0 leaves them whole */
	bool folds; /* plain text keeps to about a screen, unless rows are chosen */
	const struct table_query *query; /* or NULL */

	/* Of an answer that comes in parts. */
	size_t parts_printed;
	size_t elements_printed; /* of the JSON array that the parts go on with */
	bool has_open_array;
};

/*
 * Prints what is meant for the printer's audience. Fails if a table's rows do, if the query does
 * not fit, or if CSV is asked of a report without a table. Only JSON includes the notes.
 */
bool render_report(struct printer *printer, const struct report *report, struct error *err);
/* The exit status that goes with an answer in that format. */
int render_status(enum format format, const struct report *report);
/*
 * These end the output of a command that has failed, so that its reader can make sense of it, and
 * return the exit status. Standard error is left to the caller.
 */
int render_failure(struct printer *printer, const struct error *err);
int render_out_of_memory(FILE *out, enum format format); /* allocates nothing */

/* For render_report(), which gives them the audience's excerpt. */
void render_text(const struct printer *printer, const struct report *report);
void render_json(struct printer *printer, const struct report *report);
bool render_csv(const struct printer *printer, const struct report *report, struct error *err);

void render_verbatim(FILE *out, const struct section *section);
/* Whether the format would keep anything of the report: JSON and CSV leave out what is for people.
 */
bool render_keeps_anything(enum format format, const struct report *report);

/* Adds a cell as people see it, escaped, and returns its columns. */
int render_cell(struct text *out, const struct row *row, size_t column, enum charset charset);

/* How many bytes of escaped text make the next line of at most `columns`, broken at a space. */
size_t wrap_point(const char *escaped, int columns);
