/* The lines that end ibqueryerrors' text, which tell what its silence about a port means. */
#pragma once

#include "store/import/import.h"

struct error_summary { /* all zeroes is empty */
	unsigned runs; /* summaries seen; the numbers are those of the last */
	unsigned nodes, ports, bad_ports, failures;
	uint32_t with_threshold, suppressed; /* sets of COUNTER_BIT */
	bool names_suppressed;		     /* that line is the last, so the summary is whole */
	bool is_of_traffic, has_bad_line;    /* of the text above it */
	port_list listed;
};

bool is_error_summary(const char *line); /* whether it is the first of those lines */
/* Returns whether the line is one of the summary's. */
bool error_summary_read_line(struct error_summary *summary, const char *line);
/* A port that the text lists; NULL if the topology lacks it. */
void error_summary_add_port(struct error_summary *summary, struct port *port);

/* A sentence, if the summary says that no port has errors; else NULL. */
const char *error_summary_all_clear(const struct error_summary *summary, struct arena *arena);
/* Stores zeroes for what was checked and not printed, and notes what was not checked. */
void error_summary_apply(const struct error_summary *summary, struct import *import);
void error_summary_free(struct error_summary *summary);
