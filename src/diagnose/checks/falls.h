/* What the incidents say of the links that went down: which fell alone, and when. */
#pragma once

#include "diagnose/checks/checks.h"

/* A switch that takes new firmware is back within this, so one that is not needs someone. */
#define LONGEST_RESTART_US (900 * SECOND)

/* Works out the checkup's incidents. */
void falls_prepare(struct checkup *checkup);

/* Whether it is recent enough to count. */
bool falls_remember(const struct checkup *checkup, int64_t time_us);
/* Whether its switch or host has only just come back, so that it may not answer yet. */
bool falls_is_starting(const struct checkup *checkup, const struct node *node);
/* The same, or it has been off for less time than a restart may take. */
bool falls_may_be_restarting(const struct checkup *checkup, const struct node *node);
/* Whether the link was seen to go down, and has been down for less than that. */
bool falls_may_soon_return(const struct checkup *checkup, const struct port *port);
/* The times that the link went down, other than with the restart of a device at its ends. */
unsigned falls_of_link(struct checkup *checkup, const struct port *port, const struct port *far);
/* Whether it went down within the span that a job:ID has set. */
bool falls_befell_job(const struct checkup *checkup, const struct port *port);
/* Adds the times of those to the evidence, where a recording knows them. */
void falls_explain(struct checkup *checkup, struct finding *finding, const struct port *port);
/* "in 24 hours", or whatever span the falls were counted over. */
const char *falls_span_words(const struct checkup *checkup);
