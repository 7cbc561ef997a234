#include "job/record/landmarks.h"

#include "fabric/port.h"

struct overlap {
	size_t seen, known;
};

static uint64_t
local_guid(const struct fabric *fabric)
{
	return fabric->local ? end_port(fabric->local)->guid : 0;
}

void
landmarks_add(struct landmarks *marks, const struct fabric *fabric)
{
	marks->local_guid = local_guid(fabric);
	vec_each (each, &fabric->nodes) {
		struct node *node = *each;

		if (is_switch(node)) {
			map_put(&marks->switches, node->guid, marks); /* any pointer will do */
			continue;
		}
		each_port (port, node)
			if (port->guid && port != fabric->local)
				map_put(&marks->end_ports, port->guid, marks);
	}
}

static void
count_mark(struct overlap *overlap, const struct map *set, uint64_t guid)
{
	overlap->seen++;
	if (map_get(set, guid))
		overlap->known++;
}

/* Of the smaller side, since a fabric may have grown, or be cut in two. */
static bool
shares_half(struct overlap overlap, size_t remembered)
{
	return overlap.known && 2 * overlap.known >= MIN(overlap.seen, remembered);
}

enum likeness
landmarks_compare(const struct landmarks *marks, const struct fabric *fabric)
{
	struct overlap switches = { 0 }, end_ports = { 0 };
	bool is_same_port = marks->local_guid && marks->local_guid == local_guid(fabric);

	if (!marks->switches.count && !marks->end_ports.count)
		return SAME_FABRIC;
	each_node (node, fabric) {
		if (is_switch(node)) {
			count_mark(&switches, &marks->switches, node->guid);
			continue;
		}
		/* Our own port goes with us to any fabric that it is plugged into. */
		each_port (port, node)
			if (port->peer && port->guid != marks->local_guid && port != fabric->local)
				count_mark(&end_ports, &marks->end_ports, port->guid);
	}

	size_t seen = switches.seen + end_ports.seen;

	if (shares_half(switches, marks->switches.count) ||
	    shares_half(end_ports, marks->end_ports.count))
		return SAME_FABRIC;
	/* A lone new neighbour is a spare part that is being cabled. */
	if (is_same_port && seen <= 1)
		return SAME_FABRIC;
	return seen ? OTHER_FABRIC : NOTHING_SEEN;
}

bool
landmarks_refuse(const char *path, const char *origin, struct error *err)
{
	return fail(err, ERROR_INPUT,
		    "%s is the recording of another fabric: most switches and hosts on %s are not "
		    "in it. Choose another file, or another port with -C and -P",
		    path, origin);
}

void
landmarks_free(struct landmarks *marks)
{
	map_free(&marks->switches);
	map_free(&marks->end_ports);
}
