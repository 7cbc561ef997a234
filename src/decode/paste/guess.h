/* Telling a paste from what else is typed at the prompt. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether it is for `decode`, rather than a command or a target. Looks at one line at most. */
bool looks_like_paste(const char *text);
/* Whether it has lines of NCCL or UCX, which `decode` hands to `explain`. */
bool looks_like_job_output(const void *bytes, size_t size);
