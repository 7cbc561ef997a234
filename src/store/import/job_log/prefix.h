/* Who printed a message, and when: what NCCL and UCX put before it, after any launcher's words. */
#pragma once

#include "store/import/job_log/job_error.h"

/*
 * Each looks for the last prefix between `line` and `message`, and sets the error's host and pid.
 * It returns where the prefix begins, or NULL.
 */
const char *prefix_read_nccl(const char *line, const char *message, struct job_error *error);
const char *prefix_read_ucx(const char *line, const char *message, struct job_error *error);

/* Sets the error's time from the last stamp between `line` and `end`, if there is one. */
void prefix_read_time(const char *line, const char *end, struct job_error *error);
