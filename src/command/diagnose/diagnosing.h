/* What the diagnosing commands share. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"
#include "job/read_nodes.h"

extern const struct command_group diagnosing_commands;
extern const struct command problems_command, route_command, routes_command, impact_command,
	partitions_command, multicast_command, managers_command;

/* Plain text keeps to a screen unless --all is given; the explorer and scripts get every row. */
extern const struct command_option all_option[];
bool wants_every_row(const struct job *job);
/* False for JSON and CSV. */
bool is_for_people(const struct job *job);

/* Resolves a TARGET to its end ports: several, for a host or an adapter with several cables. */
enum run job_end_ports(struct job *job, const char *word, port_list *ports);

/* A list of ENDs. People never see it, so for them it stays empty, however long. */
void row_ends(struct row *row, const port_list *ports, bool for_people);
/* As add_host_list(). */
const char *host_list_in(struct arena *arena, const port_list *ports, size_t most_bytes);

#define NO_TABLES_IN_FILE \
	"this file holds no forwarding tables: add the output of dump_fts with another -f, or " \
	"use a snapshot from `save`"

/* Adds their table, a count, and what was not run, and sets the exit status. They must stay. */
void report_findings(struct job *job, const struct findings *findings, const char *if_none);

/* Two readings of some ports' counters, for batch use. All zeroes is before the first. */
struct readings {
	int64_t since_us, due_us;
	unsigned taken;
};

/* RUN_DONE once both are taken, `gap_us` apart, or there is nothing to read. */
enum run readings_take(struct job *job, struct readings *readings, const port_list *ports,
		       int64_t gap_us);
