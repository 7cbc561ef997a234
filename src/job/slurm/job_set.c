#include "job/slurm/job_set.h"

#include "fabric/port.h"
#include "fabric/scope/dead_ports.h"
#include "shape/shape.h"

static bool
is_new(struct job_set *set, const void *thing)
{
	if (map_get(&set->seen, (uintptr_t)thing))
		return false;
	map_put(&set->seen, (uintptr_t)thing, set);
	return true;
}

static void
add_host(struct job_set *set, const struct node *adapter)
{
	const struct slurm_host *host = job_list_host_of(set->list, adapter);

	if (!host)
		return;
	slurm_host_jobs(host, set->period, &set->of_host);
	if (set->of_host.count > 1 && !set->shared)
		set->shared = host;
	vec_each (job, &set->of_host)
		if (is_new(set, *job))
			vec_push(&set->jobs, *job);
}

/* Hosts are at 0. A switch that is lost has no tier, so it goes by its lowest neighbour. */
static unsigned
level_of(const struct shape *shape, const struct node *node)
{
	unsigned lowest = MOST_TIERS;

	if (!is_switch(node))
		return 0;
	if (shape_tier_of(shape, node) != NO_TIER)
		return shape_tier_of(shape, node);
	each_port (port, node) {
		const struct port *far = far_end(port);

		if (!far || is_aggregation_node(far->node))
			continue;
		if (!is_switch(far->node))
			return TIER_LEAF;
		if (shape_tier_of(shape, far->node) != NO_TIER)
			lowest = MIN(lowest, shape_tier_of(shape, far->node));
	}
	return lowest + 1;
}

static void
add_below(struct job_set *set, const struct shape *shape, const struct node *node)
{
	if (!is_switch(node)) {
		add_host(set, node);
		return;
	}
	if (!is_new(set, node))
		return;

	unsigned level = level_of(shape, node);

	each_port (port, node)
		if (far_end(port) && level_of(shape, far_end(port)->node) < level)
			add_below(set, shape, far_end(port)->node);
}

void
job_set_add_node(struct job_set *set, const struct node *node)
{
	if (!set->list)
		return;
	if (!is_switch(node)) {
		add_host(set, node);
		return;
	}
	set->is_by_cabling = true;
	add_below(set, shape_of(set->fabric), node);
}

void
job_set_add_cable(struct job_set *set, const struct port *port, const struct port *far_port)
{
	const struct node *near = port->node, *far = far_port ? far_port->node : near;

	if (!set->list)
		return;
	if (!is_switch(near) || !is_switch(far)) {
		add_host(set, near);
		add_host(set, far);
		return;
	}

	const struct shape *shape = shape_of(set->fabric);
	unsigned near_level = level_of(shape, near), far_level = level_of(shape, far);

	if (near_level <= far_level)
		job_set_add_node(set, near);
	if (far_level <= near_level)
		job_set_add_node(set, far);
}

void
job_set_add_port(struct job_set *set, const struct port *port)
{
	job_set_add_cable(set, port, far_end(port));
}

void
job_set_add_ports(struct job_set *set, const port_list *ports)
{
	vec_each (port, ports)
		job_set_add_port(set, *port);
}

void
job_set_add_place(struct job_set *set, const struct node *node, const struct port *port)
{
	if (port)
		job_set_add_port(set, port);
	else
		job_set_add_node(set, node);
}

bool
job_set_has(const struct job_set *set, const struct slurm_job *job)
{
	return map_get(&set->seen, (uintptr_t)job);
}

void
job_set_free(struct job_set *set)
{
	vec_free(&set->jobs);
	vec_free(&set->of_host);
	map_free(&set->seen);
}
