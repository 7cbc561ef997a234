/*
 * Answering about a few nodes without a discovery, for a command that sets `needs_only_targets`.
 * Such a command may look at what job_target(), job_ports() and job_end_ports() give it: the node,
 * and both ends of an adapter's cables and of the PORT that was named. It asks here for the rest.
 * Where a path cannot prove the answer, and for any other command, these await the topology.
 * Anything but RUN_DONE is for run() to return.
 */
#pragma once

#include "job/command.h"

/* Whether the model holds only what the job has asked for, and will get no more unasked. */
bool job_is_narrow(const struct job *job);

/* What a TARGET or a FILTER names. NULL stands for the whole fabric. */
enum run job_await_target(struct job *job, const char *word);
/* Both ends of a port's cable. */
enum run job_await_cable(struct job *job, struct port *port);
/* The same for each port of the node, and enough to tell which of them are one cable. */
enum run job_await_cables(struct job *job, struct node *node);
/* Each cable that the tables lead a packet over, from an end port to a LID. */
enum run job_await_path(struct job *job, struct port *from, int lid);

/* The owner of each LID in the switch's LFT, which must have been read; for NULL, of every LID. */
enum run job_await_destinations(struct job *job, struct node *node);
/* NULL if it is not known, or if there is none: `is_certain` tells which. */
const struct node *job_destination(const struct job *job, unsigned lid, bool *is_certain);

/* For a command with few MADs to spare: the most that job_await_names() may spend on hosts. */
void job_limit_search(struct job *job, size_t most_mads);
/* For job_step(): makes the names and hosts in a finished answer what a discovery would. */
enum run job_await_names(struct job *job);

/* Of several things that are awaited side by side. */
static inline enum run
run_both(enum run a, enum run b)
{
	return a == RUN_FAILED || b == RUN_DONE ? a : b;
}
