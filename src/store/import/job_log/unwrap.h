/* Lines of NCCL and UCX that a mail program or a terminal has wrapped. */
#pragma once

#include "base/text.h"

/* Joins them again, and drops the marks of quoting. The text must be plain. */
void unwrap_job_messages(struct text *text);
