#include "diagnose/jams/jam_tables.h"

#include "diagnose/jams/queues.h"
#include "diagnose/routing/adaptive.h"
#include "fabric/port.h"
#include "fabric/tables.h"
#include "fabric/traffic.h"
#include "shape/cables.h"

#define TABLES_LAST_US (300 * SECOND)

enum { MOST_BLOCKS = 4096 };

static bool
is_heavily_stalled(const struct node *node)
{
	each_port (port, node)
		if (port_waits(port) && port_stalled(port) >= HEAVY_STALL)
			return true;
	return false;
}

static bool
has_waiting_cable(const struct node *node)
{
	each_port (port, node)
		if (leads_to_switch(port) && (port_waits(port) || port_waits(port->peer)))
			return true;
	return false;
}

static int
highest_lid(const struct fabric *fabric)
{
	int highest = 0;

	each_node (node, fabric)
		highest = MAX(highest, port_lid(node_main_port(node)));
	return highest;
}

void
jam_tables_choose(const struct fabric *fabric, node_list *switches)
{
	bool has_jam = false;

	switches->count = 0;
	each_node (node, fabric)
		has_jam = has_jam || (is_switch(node) && is_heavily_stalled(node));
	if (!has_jam)
		return;
	each_node (node, fabric)
		if (is_switch(node) && !node->mute && !node->twin && has_waiting_cable(node))
			vec_push(switches, node);
	if (switches->count * (size_t)(highest_lid(fabric) / LIDS_PER_BLOCK + 1) > MOST_BLOCKS)
		switches->count = 0;
}

static void
want_table(struct fabric *fabric, struct node *node, uint64_t last_request, struct need *need)
{
	size_t waiting = need->waiting;

	record_want(fabric, node_query(node, &switch_info), need);
	if (need->waiting > waiting)
		return;
	for (int lid = 0; lid <= lft_top(node) && fabric->asked < last_request;
	     lid += LIDS_PER_BLOCK)
		record_want(fabric, lft_query(node, (unsigned)lid), need);
}

void
jam_tables_want(struct fabric *fabric, const node_list *switches, uint64_t most_requests,
		struct need *need)
{
	struct need own = { fabric_now(fabric) - TABLES_LAST_US, .priority = need->priority };
	uint64_t last_request = fabric->asked + most_requests;

	vec_each (node, switches)
		if (fabric->asked < last_request)
			want_table(fabric, *node, last_request, &own);
	/* Whether packets keep to the tables is asked last, since some switches ignore it. */
	if (!own.waiting)
		adaptive_want(fabric, switches, &own);
	need->waiting += own.waiting;
}
