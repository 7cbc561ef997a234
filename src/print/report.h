/* A command's answer, as structure. Text, JSON, CSV and the explorer's panes all render it. */
#pragma once

#include <stdio.h>

#include "print/table.h"
#include "print/tree.h"

enum section_kind {
	SECTION_LINE, /* a sentence for people only */
	SECTION_TABLE,
	SECTION_FACTS, /* a table of one row, shown as a list and as one JSON object */
	SECTION_TREE,
	SECTION_STREAM,	  /* trees that are made one at a time and never held together */
	SECTION_VERBATIM, /* a file in another program's format, already escaped by its rules */
};

enum stream_step { STREAM_TREE, STREAM_END, STREAM_FAILED };

struct stream {
	void *context;
	enum stream_step (*next)(void *context, struct tree *tree, struct error *err);
	bool with_bytes; /* plain text also dumps each tree's bytes */
	const char *key; /* in JSON, for trees that are not whole MADs; else NULL */
};

struct section {
	enum section_kind kind;
	const char *line;
	int hanging; /* the indent of what wraps */
	enum tone tone;
	struct table table;
	struct tree tree;
	struct tree far_tree; /* the same fields at the cable's far end; often empty */
	struct stream stream;
	struct text verbatim; /* with `write_whole`, only its beginning, for the screen */
	void (*write_whole)(void *context, FILE *out); /* so that it is never held; or NULL */
	void *context;
};

/* All zeroes is an empty report. Strings handed to it must be static or in its arena. */
struct report {
	struct arena arena;
	const char *title; /* for the explorer's frame; may be NULL */

	VEC(struct section *) sections;
	VEC(const char *) notes; /* standard error in batch use, a banner in the explorer */
	bool found_fault;	 /* exit status 1 */
	bool found_error;	 /* and it is worse than a warning */
	bool partial;		 /* exit status 3 */
	bool text_is_csv;	 /* so that is its CSV too */
};

void report_free(struct report *report); /* leaves it empty, ready for use again */

void report_line(struct report *report, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
void report_table(struct report *report, struct table table);
void report_facts(struct report *report, struct table table); /* the key "" is the top level */
struct section *report_tree(struct report *report);	      /* fill in its tree */
void report_stream(struct report *report, struct stream stream);
struct text *report_verbatim(struct report *report); /* fill it in */
struct text *report_generated(struct report *report, void (*write_whole)(void *context, FILE *out),
			      void *context);

/* For help: a heading after a blank line, and a term whose meaning wraps in a column of its own. */
void report_heading(struct report *report, const char *heading);
void report_term(struct report *report, int width, const char *term, const char *meaning);

void report_note(struct report *report, const char *format, ...) PRINTF_LIKE(2);
/* A note that says what did not reply. */
#define report_partial(report, ...) ((report)->partial = true, report_note((report), __VA_ARGS__))
