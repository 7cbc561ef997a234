/* What `cables` and `devices` share: reading again, and cells for what was measured. */
#pragma once

#include "job/read/read_registers.h"

/* For a page that stays open: reads again every few seconds. Returns the need to ask with. */
struct need renewed_need(struct job *job, int64_t *since_us);

void row_text(struct row *row, const char *text); /* nothing if it is empty */
/* Nothing for NAN. `unit` is for people. */
void row_measured(struct row *row, double value, int decimals, const char *unit);
/* The same, where people see `shown`. */
void row_formatted(struct row *row, double value, const char *shown);
/* Lets the explorer show the bytes behind the row. `record` may be NULL. */
void row_from_field(struct row *row, const struct record *record, unsigned bit, unsigned bits);
