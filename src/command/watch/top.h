/* The parts of `top`: taking a sample of the traffic, and laying it out. */
#pragma once

#include "base/slice.h"
#include "base/text_map.h"
#include "diagnose/incidents/fall_counts.h"
#include "fabric/traffic.h"
#include "job/named_jobs.h"
#include "store/recording/rises.h"

enum grouping { BY_PORT, BY_HOST, BY_SWITCH, BY_JOB, BY_CABLE, GROUPING_COUNT };

const char *grouping_word(size_t grouping); /* NULL past the last */

struct top_row {
	const struct port *port; /* the first, of a group */
	struct traffic traffic;
	unsigned falls;		      /* with --since, of a port or a cable */
	const struct slurm_job *job;  /* if they are grouped by job */
	port_list ports;	      /* of that, if the sample lists them */
	unsigned hosts, shared_hosts; /* of that */
};

/* The numbers are kept as they were, so that the rows stay in order while the counters move on. */
struct top_sample {
	enum span span;
	enum grouping grouping;
	uint64_t number; /* from 1, among the samples of a --count */
	uint64_t revision;
	port_list ports;
	size_t added; /* of the ports */
	VEC(struct top_row) rows;
	struct map group_rows;		 /* the index of each group's row, plus 1 */
	struct text_map hosts;		 /* gives each host's name its key in group_rows */
	const struct rises *rises;	 /* with --since, while it is being made; else NULL */
	const struct fall_counts *falls; /* likewise */
	int64_t since_us, until_us;	 /* of that stretch; 0 without one */
	struct job_list *jobs;		 /* held, if they are grouped by job; else NULL */
	struct period jobs_period;
	bool *has_counted_host; /* by a Slurm host's index */
	slurm_jobs jobs_of_host;
	bool has_shared_host;
	bool lists_ports;	       /* of each job, for --hostlist */
	const struct session *watched; /* NULL unless the numbers are live */
};

static inline bool
top_sample_has_links(const struct top_sample *sample)
{
	return sample->grouping == BY_PORT || sample->grouping == BY_CABLE;
}

/* The other end of the port's cable, or of the one that it last had; NULL if that has moved on. */
struct port *top_other_end(const struct port *port);
void top_sample_take_jobs(struct top_sample *sample, const struct named_jobs *named);
/* A slow receiver shows only at the switch, so that end counts for a host's stall. Else NULL. */
struct port *top_sample_far_end(const struct top_sample *sample, const struct port *port);
/* Adds ports to the rows, since there may be 100,000. Returns true once all are in. */
bool top_sample_advance(struct top_sample *sample, struct time_slice slice);
void top_sample_free(struct top_sample *sample);
void top_add_table(struct report *report, struct top_sample *sample);
