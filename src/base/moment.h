/* Times as people type them. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* "@SECONDS", or a date with or without "T03:00", seconds and a zone. The zone defaults to ours. */
bool parse_date_time(const char *string, int64_t *time_us, struct error *err);
/* The same, or a time to come: "+90m", "+12h", "+7d", "+2w", or the next "03:00". */
bool parse_deadline(const char *string, int64_t now_us, int64_t *time_us, struct error *err);

/* The same, or a time gone by: "-2h", or the latest "03:00". @SECONDS may have a fraction. */
bool parse_past_time(const char *string, int64_t now_us, int64_t *time_us, struct error *err);
