/* The traffic of each port, cable, host, switch or job at one moment. */
#include "command/watch/top.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "shape/cables.h"

enum { PORTS_BETWEEN_LOOKS_AT_CLOCK = 256 };

static bool
is_in_a_group(enum grouping grouping, const struct node *node)
{
	if (grouping == BY_SWITCH)
		return is_switch(node);
	return !is_switch(node) && !is_aggregation_node(node);
}

static struct top_row *
add_row(struct top_sample *sample, const struct port *port)
{
	vec_push(&sample->rows, (struct top_row){ port, .traffic = traffic_none() });
	return vec_last(&sample->rows);
}

static struct top_row *
row_of_group(struct top_sample *sample, uint64_t group, const struct port *port)
{
	uintptr_t number = (uintptr_t)map_get(&sample->group_rows, group);

	if (number)
		return &sample->rows.items[number - 1];
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): rows move as they grow, so it keeps numbers */
	map_put(&sample->group_rows, group, (void *)(sample->rows.count + 1));
	return add_row(sample, port);
}

struct port *
top_sample_far_end(const struct top_sample *sample, const struct port *port)
{
	if (sample->grouping != BY_HOST && sample->grouping != BY_JOB)
		return NULL;
	return !is_switch(port->node) && leads_to_switch(port) ? port->peer : NULL;
}

static void
add_port(const struct top_sample *sample, struct top_row *row, const struct port *port)
{
	if (sample->rises)
		traffic_add_rise(&row->traffic, port, rises_of_port(sample->rises, port));
	else
		traffic_add(&row->traffic, port, sample->span);

	const struct port *far = top_sample_far_end(sample, port);

	if (far)
		traffic_add_stall(&row->traffic, far,
				  sample->rises ? rises_of_port(sample->rises, far) : NULL);
}

struct port *
top_other_end(const struct port *port)
{
	struct port *far = port_far_end(port);

	return far && far != port && port_far_end(far) == port ? far : NULL;
}

static void
add_link(struct top_sample *sample, const struct port *port)
{
	struct top_row *row = add_row(sample, port);

	add_port(sample, row, port);
	if (sample->falls)
		row->falls = fall_counts_at(sample->falls, port);
}

/* A switch speaks for its cable to a host. */
static bool
speaks_for_cable(const struct port *port, const struct port *far)
{
	if (is_switch(port->node) != is_switch(far->node))
		return is_switch(port->node);
	return compare_ports(&port, &far) < 0;
}

/* One end has the traffic of both directions, but only its own troubles. */
static void
add_cable(struct top_sample *sample, const struct port *port)
{
	static const enum measure troubles[] = { MEASURE_WAIT, MEASURE_DISCARDS, MEASURE_ERRORS };
	const struct port *far = top_other_end(port);
	struct top_row other = { far, .traffic = traffic_none() };

	if (far && !speaks_for_cable(port, far))
		return;
	add_link(sample, port);
	if (!far)
		return;

	struct traffic *traffic = &vec_last(&sample->rows)->traffic;

	add_port(sample, &other, far);
	for (size_t i = 0; i < COUNT(troubles); i++)
		traffic_add_amount(traffic, troubles[i], other.traffic.amounts[troubles[i]]);
	traffic_add_stall(traffic, far, sample->rises ? rises_of_port(sample->rises, far) : NULL);
}

static uint64_t
group_of(struct top_sample *sample, const struct node *node)
{
	if (sample->grouping == BY_HOST && node->host)
		return text_map_id(&sample->hosts, node->host, strlen(node->host));
	return node->index;
}

void
top_sample_take_jobs(struct top_sample *sample, const struct named_jobs *named)
{
	sample->jobs = job_list_hold(named->list);
	sample->jobs_period = named->period;
	sample->has_counted_host = xcalloc(named->list->host_names.words.count + 1, sizeof(bool));
}

/* Counters belong to ports, so each job on the host gets all of its traffic. */
static void
add_to_jobs(struct top_sample *sample, struct port *port)
{
	const struct slurm_host *host = job_list_host_of(sample->jobs, port->node);

	if (!host)
		return;
	slurm_host_jobs(host, sample->jobs_period, &sample->jobs_of_host);
	vec_each (job, &sample->jobs_of_host) {
		struct top_row *row = row_of_group(sample, (*job)->index, port);

		row->job = *job;
		if (sample->lists_ports)
			vec_push(&row->ports, port);
		add_port(sample, row, port);
		if (sample->has_counted_host[host->index])
			continue;
		row->hosts++;
		if (sample->jobs_of_host.count > 1) {
			row->shared_hosts++;
			sample->has_shared_host = true;
		}
	}
	sample->has_counted_host[host->index] = true;
}

/* Growing a long list would copy it, which no slice can interrupt. */
static void
reserve_rows(struct top_sample *sample)
{
	if (sample->rows.items || (sample->grouping != BY_PORT && sample->grouping != BY_CABLE))
		return;
	sample->rows.capacity = sample->ports.count + 1;
	sample->rows.items = xrealloc(NULL, sample->rows.capacity * sizeof *sample->rows.items);
}

bool
top_sample_advance(struct top_sample *sample, struct time_slice slice)
{
	reserve_rows(sample);
	while (sample->added < sample->ports.count) {
		struct port *port = sample->ports.items[sample->added++];

		if (sample->grouping == BY_PORT)
			add_link(sample, port);
		else if (sample->grouping == BY_CABLE)
			add_cable(sample, port);
		else if (sample->grouping == BY_JOB)
			add_to_jobs(sample, port);
		else if (is_in_a_group(sample->grouping, port->node))
			add_port(sample, row_of_group(sample, group_of(sample, port->node), port),
				 port);
		if (sample->added % PORTS_BETWEEN_LOOKS_AT_CLOCK == 0 && slice_is_over(slice))
			return false;
	}
	return true;
}

void
top_sample_free(struct top_sample *sample)
{
	vec_free(&sample->ports);
	if (sample->lists_ports)
		vec_each (row, &sample->rows)
			vec_free(&row->ports);
	vec_free(&sample->rows);
	map_free(&sample->group_rows);
	text_map_free(&sample->hosts);
	job_list_release(sample->jobs);
	free(sample->has_counted_host);
	vec_free(&sample->jobs_of_host);
	*sample = (struct top_sample){ 0 };
}
