/* What `ack` and the explorer take from `routes`. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

extern const struct command routes_command;

/* Audits the tables, in the job's state. With RUN_DONE, `findings` is set. */
enum run routes_find(struct job *job, const struct findings **findings);

/* For `save`: has the SA asked for all that `routes` needs from it. `*routes` is NULL at first. */
struct routes;
enum run routes_learn_sls(struct job *job, struct routes **routes);
void routes_free(void *state); /* a struct routes, or NULL */
