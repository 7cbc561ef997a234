/* The messages of NCCL and UCX that tell of an error, or of a host's address and adapters. */
#pragma once

#include "store/import/job_log/job_log.h"

/* `lines` is plain text. */
void job_messages_read(struct job_log *log, const char *lines);
/* Tells the error what the list of its host's adapters shows: the only one, or its link layer. */
void job_messages_apply_adapters(struct job_error *error, const char *list);
