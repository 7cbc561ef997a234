/* The traps and the numbered errors of OpenSM's log. */
#pragma once

#include "store/import/opensm/line.h"

void faults_read_trap(struct line *line);
void faults_read_report(struct line *line);
void faults_read_error(struct line *line);
void faults_read_path(struct line *line);
/* A line with no stamp continues the one before. */
void faults_read_more(struct log_state *state, struct entries *entries, const char *text);
