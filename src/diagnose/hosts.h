/* Adapters as parts of hosts. */
#pragma once

#include "fabric/fabric.h"

/* What tells an adapter from the others of its host: "mlx5_2". Empty if its name does not say. */
const char *adapter_word(const struct node *node);
/* Whether the ports have the same place in their hosts, and so belong on one rail. */
bool is_same_rail(const struct port *a, const struct port *b);

/* As compare_ports(), but quickly, by the order of the latest fabric_sorted(). */
int compare_by_rank(const void *a, const void *b);

/*
 * Adds the names of the ports' nodes, which are in order, in Slurm's short form: "gpu[001-016]
 * mlx5_0, login01 mlx5_0". Past about `most_bytes` it says how many more there are.
 */
void add_host_list(struct text *out, const port_list *ports, size_t most_bytes);
/* Adds sorted names, each once, as Slurm reads them: "gpu[001-016],login". */
void add_slurm_host_list(struct text *out, const char *const *names, size_t count);
