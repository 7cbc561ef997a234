/* Any report on the screen: scrolling, a cursor, a filter, marks for what changed, and the bytes.
 */
#pragma once

#include "base/map.h"
#include "print/report.h"
#include "ui/pane/pane_rows.h"
#include "ui/screen/draw.h"
#include "ui/screen/keys.h"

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

/* Call it whenever the report has been made again. It must outlive the next call. */
void pane_show(struct pane *pane, const struct report *report);
/* Filters and sorts for a slice of time. Returns whether there is more to do. */
bool pane_work(struct pane *pane);
bool pane_act(struct pane *pane, enum action action);
/* Returns whether the click was on the line that was already selected. */
bool pane_click(struct pane *pane, int y, int x);
void pane_draw(struct pane *pane, struct box box, bool focused);
void pane_free(struct pane *pane);

/* The column whose title is at that place on the screen, or NULL. */
const struct column *pane_title_at(const struct pane *pane, int y, int x);
struct jump pane_jump(struct pane *pane); /* where Enter leads */
void pane_selected_text(struct pane *pane, struct text *out);
/* NULL if the line shows no field. `is_rate` says whether it shows the rate of a link. */
const struct field *pane_selected_field(struct pane *pane, bool *is_rate);
void pane_position(const struct pane *pane, struct text *out); /* "12 of 1,600" */

/* Remembers what the lines say, unless a table has more than `most` rows. */
void pane_remember(struct pane *pane, size_t most);
/* Marks the lines that differ from those remembered. Returns how many changed, came or went. */
size_t pane_mark_changes(struct pane *pane);

/* Shared by the files of the pane. */
void pane_lay_out(struct pane *pane, int width);
struct line pane_line(const struct pane *pane, size_t number);
void pane_fill_row(struct pane *pane, const struct table *table, size_t index); /* pane->row */
uint64_t pane_line_id(struct pane *pane, struct line line); /* leaves a table's row in pane->row */
void pane_line_text(struct pane *pane, struct line line, const char *separator, struct text *out);
bool pane_is_marked(const struct pane *pane, const struct block *block, uint64_t id);
void pane_settle_cursor(struct pane *pane); /* after the lines have changed */
void pane_select(struct pane *pane, size_t number);
/* Where the far end's value goes, so that neither end's is cut for the other's sake. */
enum far_place { FAR_NOWHERE, FAR_BESIDE, FAR_BELOW };
enum far_place pane_far_place(const struct section *section, size_t index, int room);
int pane_name_width(const struct tree *tree, int room); /* with the gap after it */
enum { COLUMN_GAP = 2 };
/* Measures the rows in view, which end before line `end`, and notes the names in them. */
void pane_fit_table(struct pane *pane, const struct block *block, size_t end, int room);
/* "21 (1/11/1)" has one, and the fold "21-30" has none. */
bool cell_has_gloss(const struct row *row, size_t column);
void pane_draw_bytes(struct pane *pane, struct box box);
bool pane_move_in_bytes(struct pane *pane, enum action action);
void pane_click_bytes(struct pane *pane, int y, int x);
bool pane_has_bytes(struct pane *pane);
struct box pane_place_bytes(struct pane *pane, struct box *box); /* takes it out of `box` */
