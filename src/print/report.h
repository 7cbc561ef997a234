/* A command's answer, as structure. Text, JSON, CSV and the explorer's panes all render it. */
#pragma once

#include <stdio.h>

#include "print/table.h"
#include "print/tree.h"

/*
 * Who reads a report. A command makes one report for them all, and each takes the sections that
 * are for it. Sentences, and tables without a key, are for people; tables without titles are data.
 */
enum audience {
	FOR_SUMMARY = 1 << 0,  /* plain text as it is by default, which keeps to about a screen */
	FOR_UNFOLDED = 1 << 1, /* plain text with --all, or of chosen rows, or in a file */
	FOR_MARKDOWN = 1 << 2, /* a part of `export report` */
	FOR_PANE = 1 << 3,
	FOR_JSON = 1 << 4,
	FOR_CSV = 1 << 5,
	FOR_NAGIOS = 1 << 6, /* which takes only what report_for_nagios() adds */

	FOR_FULL_TEXT = FOR_UNFOLDED | FOR_MARKDOWN,
	FOR_TEXT = FOR_SUMMARY | FOR_FULL_TEXT,
	FOR_PEOPLE = FOR_TEXT | FOR_PANE,
	FOR_DATA = FOR_JSON | FOR_CSV,
	FOR_EVERYONE = FOR_PEOPLE | FOR_DATA,
};

enum section_kind {
	SECTION_LINE, /* a sentence for people only */
	SECTION_TABLE,
	SECTION_FACTS, /* a table of one row, shown as a list and as one JSON object */
	SECTION_TREE,
	SECTION_TREES,	  /* a table, printed as the trees of its rows; not for a pane */
	SECTION_VERBATIM, /* a file in another program's format, already escaped by its rules */
};

struct tree_form {
	bool with_ids;	 /* in JSON, the class, method and attribute of a MAD */
	bool with_bytes; /* a dump of them */
};

struct section {
	enum section_kind kind;
	enum audience audience;
	const char *line;
	int hanging; /* the indent of what wraps */
	enum tone tone;
	struct table table;
	struct tree tree;
	struct tree far_tree; /* the same fields at the cable's far end; often empty */
	struct tree_form tree_form;
	struct text verbatim; /* with `write_whole`, only its beginning, for the screen */
	void (*write_whole)(void *context, FILE *out); /* so that it is never held; or NULL */
	void *context;
};

typedef VEC(const char *) note_list;

/* All zeroes is an empty report. Strings handed to it must be static or in its arena. */
struct report {
	struct arena arena;
	const char *title; /* for the explorer's frame; may be NULL */

	VEC(struct section *) sections;
	note_list notes;	    /* for standard error, and in JSON */
	note_list banner;	    /* the notes that a pane shows too, above the answer */
	note_list notes_beside_csv; /* on what a CSV, being one table, leaves out */
	bool found_fault;	    /* exit status 1 */
	bool found_error;	    /* and it is worse than a warning */
	bool partial;		    /* exit status 3 */
	bool is_part;		    /* it is printed at once, and a later report continues it */
	bool is_outline;  /* its rows will take long, but a query can be checked already */
	bool text_is_csv; /* so that is its CSV too */
};

void report_free(struct report *report); /* leaves it empty, ready for use again */

void report_line(struct report *report, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
void report_table(struct report *report, struct table table);
void report_facts(struct report *report, struct table table); /* the key "" is the top level */
struct section *report_tree(struct report *report);	      /* fill in its tree */
void report_trees(struct report *report, struct table table, struct tree_form form);
struct text *report_verbatim(struct report *report); /* fill it in */
struct text *report_generated(struct report *report, void (*write_whole)(void *context, FILE *out),
			      void *context);
void report_for_nagios(struct report *report, void (*write_whole)(void *context, FILE *out),
		       void *context);

/* Narrows the audience of the latest section. */
void report_only_for(struct report *report, enum audience audience);
void report_not_for(struct report *report, enum audience audience);
/* The same for the sections from `first` on, which was sections.count before they were added. */
void report_only_for_since(struct report *report, size_t first, enum audience audience);
bool section_has_rows(const struct section *section); /* that a query chooses from */
bool section_is_for(const struct section *section, enum audience audience);
/* People are spared a table that has no rows and no word on why. Data keeps its shape. */
bool section_says_nothing(const struct section *section, enum audience audience);

/* For help: a heading after a blank line, and a term whose meaning wraps in a column of its own. */
void report_heading(struct report *report, const char *heading);
void report_term(struct report *report, int width, const char *term, const char *meaning);

void report_note(struct report *report, const char *format, ...) PRINTF_LIKE(2);
/* A note that a pane leaves out, since the explorer shows the same in its header or its marks. */
void report_quiet_note(struct report *report, const char *format, ...) PRINTF_LIKE(2);
/* Notes that say what did not reply. */
#define report_quiet_partial(report, ...) \
	((report)->partial = true, report_quiet_note((report), __VA_ARGS__))
#define report_partial(report, ...) ((report)->partial = true, report_note((report), __VA_ARGS__))
