/* Findings as a table, with a count and the checks that were not run. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

#define NO_TABLES_IN_FILE \
	"this file holds no forwarding tables: add the output of dump_fts with another -f, or " \
	"use a snapshot from `save` or a recording from `record --routes`"

/* What to say when nothing was found. */
struct all_clear_words {
	const char *if_clear;	/* with no full stop: "No problems found" */
	const char *if_unknown; /* a sentence, for when something was not read */
};

/* Also sets the exit status. The findings must outlive the report. */
void report_findings(struct job *job, const struct findings *findings,
		     struct all_clear_words words);

/* The finding in that row. NULL if the table is another one, or the row stands for several. */
const struct finding *findings_table_finding(const struct table *table, size_t index);

/*
 * Drops ranked findings that are outside the scope, applies the file of known ones if either is
 * new, and notes that file's bad lines.
 */
void findings_mark_known(struct job *job, struct findings *findings);

/* NULL for what was judged harmless, and for a symptom, whose cause has the cure. */
const char *finding_advice(const struct finding *finding);
