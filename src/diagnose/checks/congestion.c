/* A port waits when the next switch cannot pass its packets on, so waiting leads to the cause. */
#include "diagnose/checks/checks.h"
#include "fabric/meter.h"
#include "fabric/names.h"
#include "fabric/port.h"

/* In ticks of PortXmitWait a second. A tick's length varies, and any busy port waits a little. */
#define NOTABLE_WAIT 1e5
#define HEAVY_WAIT 1e7
#define LEAST_SHARE_OF_WAIT 0.1 /* of its victim's, for a port to count as the cause */
#define FULL_LOAD 0.9

enum { LONGEST_TRAIL = 16 };

struct root {
	struct port *port;
	size_t victims;
	double longest_wait;
};

struct congestion {
	struct map by_port;
	VEC(struct root *) roots;
};

static double
wait_of(const struct port *port)
{
	return port_counter_rate(port, COUNTER_XMIT_WAIT);
}

static double
load_of(const struct port *port)
{
	return port_load(port, OUTBOUND);
}

/* Of the ports by which `from`'s packets may leave the next switch, the highest above `least`. */
static struct port *
highest_beyond(const struct port *from, double (*measure)(const struct port *), double least)
{
	struct port *highest = NULL;

	if (!leads_to_switch(from))
		return NULL;
	each_port (port, from->peer->node) {
		double value = port->peer && port->peer->node != from->node ? measure(port) : -1;

		if (value > least) {
			least = value;
			highest = port;
		}
	}
	return highest;
}

/* The trail ends at a host that takes packets slowly, or at a full link, which need not wait. */
static struct port *
follow(struct port *port)
{
	for (int hops = 0; hops < LONGEST_TRAIL; hops++) {
		struct port *next =
			highest_beyond(port, wait_of, wait_of(port) * LEAST_SHARE_OF_WAIT);

		if (!next)
			break;
		port = next;
	}

	struct port *full =
		load_of(port) > FULL_LOAD ? NULL : highest_beyond(port, load_of, FULL_LOAD);

	return full ? full : port;
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct congestion *congestion = checkup->state;

	each_port (port, node) {
		if (!port->peer || wait_of(port) < NOTABLE_WAIT)
			continue;

		struct port *start = follow(port);
		struct root *root = map_get(&congestion->by_port, (uintptr_t)start);

		if (!root) {
			root = arena_alloc(&checkup->scratch, sizeof *root);
			root->port = start;
			map_put(&congestion->by_port, (uintptr_t)start, root);
			vec_push(&congestion->roots, root);
		}
		if (port != start)
			root->victims++;
		root->longest_wait = MAX(root->longest_wait, wait_of(port));
	}
}

static void
report_root(struct findings *findings, const struct root *root)
{
	struct port *port = root->port;
	struct finding *finding =
		finding_add(findings, FINDING_CONGESTION,
			    root->longest_wait >= HEAVY_WAIT ? SEVERITY_WARNING : SEVERITY_NOTE,
			    "congestion starts here");

	finding_at_cable(findings, finding, port)->weight = root->longest_wait;
	finding_explain(findings, finding,
			"PortXmitWait rises by up to %s a second, here or at %zu port%s before it.",
			format_scaled(root->longest_wait).text, root->victims,
			plural(root->victims));
	if (load_of(port) > FULL_LOAD)
		finding_explain(findings, finding, "The link is %.0f%% full.", load_of(port) * 100);
	else if (load_of(port) >= 0 && is_host_port(port->peer))
		finding_explain(findings, finding,
				"The link is only %.0f%% full, so the host may be slow to receive.",
				load_of(port) * 100);
}

static void
conclude(struct checkup *checkup)
{
	const struct congestion *congestion = checkup->state;

	vec_each (root, &congestion->roots)
		report_root(&checkup->findings, *root);
}

static void
release(void *state)
{
	struct congestion *congestion = state;

	map_free(&congestion->by_port);
	vec_free(&congestion->roots);
}

const struct check congestion_check = { sizeof(struct congestion), { visit }, conclude, release };
