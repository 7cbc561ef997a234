/* The traffic of each port, host or switch at one moment. */
#include "command/watch/top.h"
#include "fabric/port.h"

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
	vec_push(&sample->rows, (struct top_row){ port, traffic_none() });
	return vec_last(&sample->rows);
}

static struct top_row *
row_of_group(struct top_sample *sample, const struct port *port)
{
	const struct node *node = port->node;
	uint64_t group = node->index;

	if (sample->grouping == BY_HOST && node->host)
		group = text_map_id(&sample->hosts, node->host, strlen(node->host));

	uintptr_t number = (uintptr_t)map_get(&sample->group_rows, group);

	if (number)
		return &sample->rows.items[number - 1];
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): rows move as they grow, so it keeps numbers */
	map_put(&sample->group_rows, group, (void *)(sample->rows.count + 1));
	return add_row(sample, port);
}

static void
add_port(const struct top_sample *sample, struct top_row *row, const struct port *port)
{
	if (sample->rises)
		traffic_add_rise(&row->traffic, port, rises_of_port(sample->rises, port));
	else
		traffic_add(&row->traffic, port, sample->span);
}

bool
top_sample_advance(struct top_sample *sample, struct time_slice slice)
{
	while (sample->added < sample->ports.count) {
		const struct port *port = sample->ports.items[sample->added++];

		if (sample->grouping == BY_PORT)
			add_port(sample, add_row(sample, port), port);
		else if (is_in_a_group(sample->grouping, port->node))
			add_port(sample, row_of_group(sample, port), port);
		if (sample->added % PORTS_BETWEEN_LOOKS_AT_CLOCK == 0 && slice_is_over(slice))
			return false;
	}
	return true;
}

void
top_sample_free(struct top_sample *sample)
{
	vec_free(&sample->ports);
	vec_free(&sample->rows);
	map_free(&sample->group_rows);
	text_map_free(&sample->hosts);
	*sample = (struct top_sample){ 0 };
}
