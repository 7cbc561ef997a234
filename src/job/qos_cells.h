/* How every table shows a share of a link and the fate of an SL. */
#pragma once

#include "fabric/qos/service_level.h"
#include "print/table.h"

/* Both bounds for machines, and "7-18%" for people. */
/* clang-format off */
#define SHARE_COLUMNS(title, flags) \
	{ "share_least", NULL, COLUMN_SHARE | COLUMN_APPENDED }, \
	{ "share_most", NULL, COLUMN_SHARE | COLUMN_APPENDED }, { NULL, (title), COLUMN_RIGHT | (flags) }
/* clang-format on */
void row_share(struct row *row, struct share share);
/* The same, but people see "starved" or "dropped" in place of nothing. */
void row_share_or_fate(struct row *row, struct sl_exit exit);
void row_sl_fate(struct row *row, enum sl_fate fate);
