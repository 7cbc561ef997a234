/* The jobs that some ports and nodes concern. */
#pragma once

#include "job/slurm/job_list.h"

/* Set the first three, and zero the rest. */
struct job_set {
	const struct job_list *list;
	struct fabric *fabric;
	struct period period;

	slurm_jobs jobs;    /* each once */
	bool is_by_cabling; /* some are only behind a switch, and their traffic may not pass it */
	const struct slurm_host *shared; /* one of their hosts that had several jobs; or NULL */
	struct map seen;
	slurm_jobs of_host;
};

/* The jobs on an adapter's host, or on the hosts below a switch. */
void job_set_add_node(struct job_set *set, const struct node *node);
/* Those of the lower end of a cable. `far_port` may be NULL. */
void job_set_add_cable(struct job_set *set, const struct port *port, const struct port *far_port);
/* The same for the cable that the port has, or had last. */
void job_set_add_port(struct job_set *set, const struct port *port);
void job_set_add_ports(struct job_set *set, const port_list *ports);
/* The one or the other: `port` is NULL for the node as a whole. */
void job_set_add_place(struct job_set *set, const struct node *node, const struct port *port);

bool job_set_has(const struct job_set *set, const struct slurm_job *job);
void job_set_free(struct job_set *set);
