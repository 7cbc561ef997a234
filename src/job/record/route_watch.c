#include "job/record/route_watch.h"

#include "live/blocks.h"

#define UNPROMPTED_US (3600 * SECOND) /* an SM may route afresh with no sign that we can see */
#define REROUTING_US (10 * SECOND)    /* for the SM to do so after a change */
#define REPLY_WAIT_US (20 * MILLISECOND)

enum { SHARE_OF_CAP = 4 }; /* tables take at most a quarter of --mads-per-second */

/* Returns whether its table is in. If not, it sets a pause that keeps the rate under the cap. */
static bool
read_switch(struct route_watch *routes, const struct watch *watch, struct node *node)
{
	struct fabric *fabric = watch->fabric;
	struct need need = { routes->since_us, .priority = PRIORITY_NORMAL };
	uint64_t asked = fabric->asked;

	if (!is_switch(node) || node->lost || node->mute || node->twin)
		return true;
	record_want(fabric, node_query(node, &switch_info), &need);
	if (!need.waiting)
		blocks_want(fabric, &node->ports[0], &linear_forwarding_table, &need);
	if (!need.waiting)
		return true;

	int64_t pause_us = (int64_t)(fabric->asked - asked) * SHARE_OF_CAP * SECOND /
			   watch->pace->most_mads_a_second;

	routes->due_us = fabric->clock() + MAX(pause_us, REPLY_WAIT_US);
	return false;
}

int64_t
route_watch_tick(struct route_watch *routes, const struct watch *watch)
{
	struct fabric *fabric = watch->fabric;
	int64_t now_us = fabric->clock();

	if (ask_status(fabric)->broken)
		return INT64_MAX;
	if (!routes->in_pass && routes->revision != fabric->revision)
		routes->due_us =
			MIN(routes->due_us, now_us + MIN(REROUTING_US, watch->pace->interval_us));
	if (now_us < routes->due_us)
		return routes->due_us;
	if (!routes->in_pass)
		*routes = (struct route_watch){ true, .since_us = now_us,
						.revision = fabric->revision,
						.read_revision = routes->read_revision };
	for (; routes->node < fabric->nodes.count; routes->node++)
		if (!read_switch(routes, watch, fabric->nodes.items[routes->node]))
			return routes->due_us;
	routes->in_pass = false;
	routes->read_revision = routes->revision;
	return routes->due_us = now_us + UNPROMPTED_US;
}
