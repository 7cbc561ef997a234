/* Findings as a table: every one for scripts and the explorer, and a screenful for plain text. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

#define NO_TABLES_IN_FILE \
	"this file holds no forwarding tables: add the output of dump_fts with another -f, or " \
	"use a snapshot from `save` or a recording from `record --routes`"

/* What to say when nothing was found. */
struct verdict_words {
	const char *if_clear; /* with no full stop: "No problems found" */
	const char
		*if_unknown; /* a sentence, for findings that are incomplete or a partial report */
};

/*
 * Adds their table, a count, what was checked and what was not run, and sets the exit status. They
 * must stay.
 */
void report_findings(struct job *job, const struct findings *findings, struct verdict_words words);

/*
 * Drops ranked findings that are outside the scope, applies the file of known ones if either is
 * new, and notes that file's bad lines.
 */
void findings_mark_known(struct job *job, struct findings *findings);

/* NULL for what was judged harmless, and for a symptom, whose cause has the cure. */
const char *finding_advice(const struct finding *finding);
