/* The parts of `cables`: the list for people, the same for scripts, and the page of one cable. */
#pragma once

#include "command/physical/reading.h"
#include "fabric/physical/signal.h"

/* An end's last two readings of its error counters, for the rates right now. */
struct error_span {
	struct error_counts before, after;
};

struct cable {
	struct port *ends[2];		/* the second is NULL if it is unknown */
	const struct error_span *spans; /* one for each end; or NULL */
	double badness[5];		/* compared in order; more is worse */
};

typedef VEC(struct cable) cable_list;

void cables_sort(cable_list *cables); /* worst first */
/* `cables` must outlive the report. */
struct table cable_list_table(struct cable *cables, size_t count);
void report_cable_page(struct job *job, const struct cable *cable);
