/* The note on hosts that a FILTER or the scope names, but that are not on the fabric. */
#pragma once

#include "job/command.h"

/* `missing` is from filter_add_missing(). The answer is partial unless the command only lists. */
void report_missing_hosts(struct job *job, const char *missing);
