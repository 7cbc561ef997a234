/* What the files of the pane share. */
#pragma once

#include "base/map.h"
#include "print/report.h"
#include "ui/pane/pane_rows.h"
#include "ui/screen/draw.h"
#include "ui/screen/scroll.h"

enum { COLUMN_GAP = 2, MARGIN = 1 /* left of each line, for its mark */ };

enum block_kind { BLOCK_TEXT, BLOCK_TITLES, BLOCK_ROWS, BLOCK_FACTS, BLOCK_ITEMS };

/* A run of lines that come from one section. */
struct block {
	enum block_kind kind;
	const struct section *section; /* NULL for the report's notes */
	size_t number;		       /* of the section */
	size_t first, count;
	size_t skipped;	   /* items of its tree that earlier blocks show */
	uint64_t left_out; /* a bit for each column that the source cannot fill */
	const char *text;  /* BLOCK_TEXT: one line, escaped */
	enum tone tone;
	bool selectable;
	bool filtered;
	VEC(uint32_t) kept; /* the facts or items that are shown, if it is filtered */
	size_t total;
};

/* Column widths only grow, so that live numbers do not shake the table. */
struct widths {
	size_t count;
	column_set has_spaces; /* within some cell */
	int natural[MOST_COLUMNS], fitted[MOST_COLUMNS], gap;
	int bare[MOST_COLUMNS]; /* of a glossed column, without the gloss */
	int sort_column;	/* which is never left out; or -1 */
};

enum pin { PIN_START, PIN_END, PIN_NONE };

struct pane { /* all zeroes is empty */
	const struct report *report;
	VEC(struct block) blocks;
	VEC(struct widths) widths;  /* by section */
	VEC(struct pane_rows) rows; /* the same */
	struct arena lines;
	size_t line_count;
	int laid_out_for; /* a width */

	size_t cursor, top;
	enum pin pin;
	size_t held_section; /* the cursor follows this row when the report is made again */
	uint64_t held_id;
	bool holds;
	/* It is selected once it is there, unless the cursor has moved. */
	const struct field *sought_field;
	char *filter; /* as it was typed; or NULL */
	struct table_query query;
	struct error complaint; /* about the filter; its message is empty if there is none */

	struct map folds;	  /* the groups that the user has folded or opened */
	struct map seen, changed; /* by a hash of section and row */
	bool remembers;

	bool shows_bytes, bytes_have_focus;
	size_t byte; /* the cursor, while the bytes have the focus */
	struct box box, bytes_box;
	size_t first_byte;
	int bytes_a_line;

	/* Optional: the tone of a finding at a row's subject, or TONE_PLAIN. */
	enum tone (*trouble)(void *context, struct jump subject);
	/* The same, for a finding about the rate of a port's cable. */
	enum tone (*rate_trouble)(void *context, struct jump end);
	void *context;
	int gist_width; /* if not 0, so much of a sentence will do, and extra columns get the rest
			 */
	bool sorts_to_top;	 /* the cursor goes to the first row, rather than follow its own */
	bool leaves_out_unknown; /* columns, since the source will never fill them */
	VEC(const char *) names; /* in the rows in view, while they are drawn */
	struct arena name_texts;

	struct row row;		   /* scratch */
	struct text help;	   /* about the selected line, as of the latest drawing */
	VEC(struct jump) subjects; /* of the rows in view, the same */
};

/* A line of the pane. `index` is that of the row, column or item within its section. */
struct line {
	const struct block *block; /* NULL past the end */
	size_t index;
};
