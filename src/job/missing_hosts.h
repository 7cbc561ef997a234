/* The note on hosts that a FILTER or the scope names, but that are not on the fabric. */
#pragma once

#include "job/command.h"

/* `missing` is from filter_add_missing(). It makes the answer partial. */
void report_missing_hosts(struct job *job, const char *missing);
