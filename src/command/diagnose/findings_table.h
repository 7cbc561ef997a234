/* Findings as a table: every one for scripts and the explorer, and a screenful for plain text. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

#define NO_TABLES_IN_FILE \
	"this file holds no forwarding tables: add the output of dump_fts with another -f, or " \
	"use a snapshot from `save`"

/* Adds their table, a count, and what was not run, and sets the exit status. They must stay. */
void report_findings(struct job *job, const struct findings *findings, const char *if_none);
