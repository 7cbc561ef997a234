/* What `ack` and the explorer take from `routes`. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

extern const struct command routes_command;

/* Audits the tables, in the job's state. With RUN_DONE, `findings` is set. */
enum run routes_find(struct job *job, const struct findings **findings);
