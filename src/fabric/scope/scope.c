/*
 * A scope has the nodes that are named, and every shortest path between them, since routing,
 * adaptive or not, may take any of those.
 */
#include "fabric/scope/scope.h"

#include "fabric/names.h"
#include "fabric/scope/dead_ports.h"

enum { BATCH = 64 }; /* searches that run together, as the bits of a word */

struct member {
	struct port_set ports;	/* port 0 says that the node is in the scope */
	struct port_set wanted; /* they have no cable, but its traffic would use one there */
	bool is_named;
};

struct fabric_scope {
	size_t count;
	struct member members[]; /* by the node's index */
};

struct trunk {
	uint32_t from, to; /* places in graph.switches */
	const struct port *port;
};

/* The switches alone, packed, since the search passes over them many times. */
struct graph {
	VEC(const struct node *) switches;
	VEC(struct trunk) trunks; /* each cable in both directions */
	size_t *first_trunk;	  /* by switch, and one past the last: where its trunks begin */
	bool *is_edge;		  /* by switch: it is named, or holds what is */
	size_t edge_count;
	VEC(uint32_t) starts; /* the edge switches that have a trunk to another kind */
	bool *is_used;	      /* by trunk */
};

static void
add_end(struct fabric_scope *scope, const struct port *port)
{
	struct port_set *ports = &scope->members[port->node->index].ports;

	port_set_add(ports, 0);
	port_set_add(ports, port->number);
}

static void
add_cable(struct fabric_scope *scope, const struct port *port)
{
	add_end(scope, port);
	if (far_end(port))
		add_end(scope, far_end(port));
}

static void
graph_build(struct graph *graph, const struct fabric *fabric, const struct fabric_scope *scope)
{
	uint32_t *places = xcalloc(fabric->nodes.count + 1, sizeof *places);

	vec_each (node, &fabric->nodes) {
		places[(*node)->index] = (uint32_t)graph->switches.count;
		if (is_switch(*node))
			vec_push(&graph->switches, *node);
	}
	graph->is_edge = xcalloc(graph->switches.count + 1, sizeof *graph->is_edge);
	graph->first_trunk = xcalloc(graph->switches.count + 1, sizeof *graph->first_trunk);
	for (uint32_t at = 0; at < graph->switches.count; at++) {
		const struct node *node = graph->switches.items[at];

		graph->is_edge[at] = scope_names(scope, node);
		each_port (port, node) {
			const struct port *far = far_end(port);

			if (far && is_switch(far->node))
				vec_push(&graph->trunks,
					 (struct trunk){ at, places[far->node->index], port });
			else if (far && scope_names(scope, far->node))
				graph->is_edge[at] = true;
		}
		graph->first_trunk[at + 1] = graph->trunks.count;
		if (graph->is_edge[at])
			graph->edge_count++;
	}
	graph->is_used = xcalloc(graph->trunks.count + 1, sizeof *graph->is_used);
	free(places);
}

/*
 * A breadth-first search from each of up to 64 starts. Row `hops` of `levels` has, for each switch,
 * the searches that reach it in that many hops. Returns the number of rows.
 *
 * A shortest path through an edge switch is two shortest paths between edge switches. So it is
 * enough to go on while some path is open: it has met no edge switch since its start.
 */
static size_t
search(const struct graph *graph, size_t first, uint64_t *levels)
{
	size_t count = graph->switches.count, hops = 0;
	struct {
		uint64_t seen, open, next_open; /* a bit for each search */
	} *reached = xcalloc(count, sizeof *reached);

	memset(levels, 0, count * sizeof *levels);
	for (size_t i = first; i < MIN(first + BATCH, graph->starts.count); i++) {
		uint32_t start = graph->starts.items[i];

		levels[start] = UINT64_C(1) << i % BATCH;
		reached[start].seen = reached[start].open = levels[start];
	}
	for (uint64_t any_open = 1; any_open && hops < MOST_HOPS; hops++) {
		uint64_t *here = levels + hops * count, *next = here + count;

		memset(next, 0, count * sizeof *next);
		for (size_t at = 0; at < count; at++) {
			if (!here[at])
				continue;
			for (size_t i = graph->first_trunk[at]; i < graph->first_trunk[at + 1];
			     i++) {
				uint32_t to = graph->trunks.items[i].to;

				next[to] |= here[at];
				reached[to].next_open |= reached[at].open;
			}
		}
		any_open = 0;
		for (size_t at = 0; at < count; at++) {
			next[at] &= ~reached[at].seen;
			reached[at].seen |= next[at];
			reached[at].open =
				graph->is_edge[at] ? 0 : reached[at].next_open & next[at];
			reached[at].next_open = 0;
			any_open |= reached[at].open;
		}
	}
	free(reached);
	return hops + 1;
}

/* Of the `searches` at the switch, returns those that go on to an edge from the `next` row. */
static uint64_t
mark_trunks_of(struct graph *graph, size_t at, uint64_t searches, const uint64_t *next,
	       const uint64_t *onward)
{
	uint64_t going_on = 0;

	for (size_t i = graph->first_trunk[at]; i < graph->first_trunk[at + 1]; i++) {
		uint32_t to = graph->trunks.items[i].to;
		uint64_t passing = searches & next[to] & onward[to];

		going_on |= passing;
		if (passing)
			graph->is_used[i] = true;
	}
	return going_on;
}

/* Marks the trunks of the shortest paths, by walking back from the edge switches reached. */
static void
mark_paths(struct graph *graph, const uint64_t *levels, size_t rows)
{
	size_t count = graph->switches.count;
	uint64_t *onward = xcalloc(count, sizeof *onward); /* searches that go on to an edge */

	for (size_t hops = rows - 1; hops > 0; hops--) {
		const uint64_t *here = levels + hops * count, *before = here - count;

		for (size_t at = 0; at < count; at++)
			if (graph->is_edge[at])
				onward[at] |= here[at];
		for (size_t at = 0; at < count; at++)
			if (before[at])
				onward[at] |= mark_trunks_of(graph, at, before[at], here, onward);
	}
	free(onward);
}

/* By switch: the hops to the nearest edge switch, along the trunks that are used. */
static unsigned *
find_heights(const struct graph *graph)
{
	unsigned *heights = xcalloc(graph->switches.count + 1, sizeof *heights);

	for (size_t at = 0; at < graph->switches.count; at++)
		heights[at] = graph->is_edge[at] ? 0 : MOST_HOPS;
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < graph->trunks.count; i++) {
			const struct trunk *trunk = &graph->trunks.items[i];

			if (graph->is_used[i] && heights[trunk->from] + 1 < heights[trunk->to]) {
				heights[trunk->to] = heights[trunk->from] + 1;
				changed = true;
			}
		}
	}
	return heights;
}

static void
add_dead_uplinks_of(struct fabric_scope *scope, const struct layouts *layouts,
		    const struct node *node, bool is_leaf)
{
	struct port_set uplinks = layouts_possible_uplinks(layouts, node, is_leaf);

	scope->members[node->index].wanted = uplinks;
	each_port (port, node) {
		const struct port *far = far_end(port);

		if (port->gap && port_set_has(&uplinks, port->number))
			add_end(scope, port);
		if (is_leaf && far && is_switch(far->node) && (!port->peer || far->node->mute))
			add_cable(scope, port);
	}
}

/* A spine that has lost all its uplinks is on no path. It is marked as its neighbours are. */
static void
add_bypassed(const struct graph *graph, unsigned *heights, bool *goes_up)
{
	unsigned highest = 0;

	for (size_t at = 0; at < graph->switches.count; at++)
		if (goes_up[at])
			highest = MAX(highest, heights[at]);
	for (unsigned height = 0; height < MIN(highest, MOST_HOPS); height++) {
		vec_each (trunk, &graph->trunks) {
			if (!goes_up[trunk->from] || heights[trunk->from] != height ||
			    heights[trunk->to] <= height)
				continue;
			heights[trunk->to] = height + 1;
			goes_up[trunk->to] = true;
		}
	}
}

/*
 * No path leads through a switch that is silent or gone, so the search cannot find the ports that
 * face it. They are on the edge switches, and on those from which the paths go further up.
 */
static void
add_dead_uplinks(struct fabric_scope *scope, const struct fabric *fabric, const struct graph *graph)
{
	struct layouts *layouts = layouts_new(fabric);
	unsigned *heights = find_heights(graph);
	bool *goes_up = xcalloc(graph->switches.count + 1, sizeof *goes_up);

	for (size_t i = 0; i < graph->trunks.count; i++) {
		const struct trunk *trunk = &graph->trunks.items[i];

		if (graph->is_used[i] && heights[trunk->to] >= heights[trunk->from])
			goes_up[trunk->from] = true;
	}
	add_bypassed(graph, heights, goes_up);
	for (size_t at = 0; at < graph->switches.count; at++)
		if (graph->is_edge[at] || goes_up[at])
			add_dead_uplinks_of(scope, layouts, graph->switches.items[at],
					    graph->is_edge[at]);
	free(goes_up);
	free(heights);
	layouts_free(layouts);
}

/* A trunk between two edge switches is a shortest path by itself. Only the others need a search. */
static void
find_starts(struct graph *graph)
{
	for (size_t i = 0; i < graph->trunks.count; i++) {
		const struct trunk *trunk = &graph->trunks.items[i];

		if (!graph->is_edge[trunk->from])
			continue;
		if (graph->is_edge[trunk->to])
			graph->is_used[i] = trunk->from != trunk->to;
		else if (!graph->starts.count || *vec_last(&graph->starts) != trunk->from)
			vec_push(&graph->starts, trunk->from);
	}
}

static void
add_what_lies_between(struct fabric_scope *scope, struct graph *graph)
{
	uint64_t *levels = xcalloc((MOST_HOPS + 1) * graph->switches.count + 1, sizeof *levels);

	find_starts(graph);
	for (size_t first = 0; first < graph->starts.count; first += BATCH)
		mark_paths(graph, levels, search(graph, first, levels));
	for (size_t i = 0; i < graph->trunks.count; i++)
		if (graph->is_used[i])
			add_cable(scope, graph->trunks.items[i].port);
	free(levels);
}

/* Hosts on one switch need no uplink to reach each other, but a host alone talks to any other. */
static void
add_paths(struct fabric_scope *scope, const struct fabric *fabric, bool has_several_hosts)
{
	struct graph graph = { 0 };

	graph_build(&graph, fabric, scope);
	if (has_several_hosts && graph.edge_count > 1)
		add_what_lies_between(scope, &graph);
	if (!has_several_hosts || graph.edge_count > 1)
		add_dead_uplinks(scope, fabric, &graph);
	free(graph.first_trunk);
	free(graph.is_edge);
	free(graph.is_used);
	vec_free(&graph.switches);
	vec_free(&graph.trunks);
	vec_free(&graph.starts);
}

struct fabric_scope *
scope_new(const struct fabric *fabric, const struct filter *filter)
{
	struct fabric_scope *scope =
		xcalloc(1, sizeof *scope + fabric->nodes.count * sizeof *scope->members);
	const struct node *first = NULL;
	bool has_several = false; /* nothing lies between the adapters of one host */

	scope->count = fabric->nodes.count;
	vec_each (each, &fabric->nodes) {
		const struct node *node = *each;

		if (!filter_matches(filter, node))
			continue;
		scope->members[node->index].is_named = true;
		add_end(scope, &node->ports[0]);
		each_port (port, node)
			add_cable(scope, port);
		if (!first)
			first = node;
		if (!is_same_machine(first, node))
			has_several = true;
	}
	if (first)
		add_paths(scope, fabric, has_several);
	return scope;
}

struct fabric_scope *
scope_copy(const struct fabric_scope *scope)
{
	if (!scope)
		return NULL;

	size_t size = sizeof *scope + scope->count * sizeof *scope->members;

	return memcpy(xcalloc(1, size), scope, size);
}

void
scope_narrow(struct fabric_scope *scope, const struct fabric_scope *other)
{
	if (!other)
		return;
	scope->count = MIN(scope->count, other->count);
	for (size_t at = 0; at < scope->count; at++) {
		struct member *own = &scope->members[at];
		const struct member *limit = &other->members[at];

		for (size_t i = 0; i < COUNT(own->ports.bits); i++) {
			own->wanted.bits[i] |= own->ports.bits[i];
			own->wanted.bits[i] &= limit->wanted.bits[i] | limit->ports.bits[i];
			own->ports.bits[i] &= limit->ports.bits[i];
		}
	}
}

void
scope_free(struct fabric_scope *scope)
{
	free(scope);
}

bool
scope_has_port(const struct fabric_scope *scope, const struct port *port)
{
	return !scope || (port->node->index < scope->count &&
			  port_set_has(&scope->members[port->node->index].ports, port->number));
}

bool
scope_depends_on(const struct fabric_scope *scope, const struct port *port)
{
	return scope_has_port(scope, port) ||
	       (port->node->index < scope->count &&
		port_set_has(&scope->members[port->node->index].wanted, port->number));
}

bool
scope_is_empty(const struct fabric_scope *scope)
{
	if (!scope)
		return false;
	for (size_t i = 0; i < scope->count; i++)
		if (port_set_has(&scope->members[i].ports, 0))
			return false;
	return true;
}

bool
scope_has_node(const struct fabric_scope *scope, const struct node *node)
{
	return scope_has_port(scope, &node->ports[0]);
}

bool
scope_has(const struct fabric_scope *scope, const struct node *node, const struct port *port)
{
	return scope_has_port(scope, port ? port : &node->ports[0]);
}

bool
scope_names(const struct fabric_scope *scope, const struct node *node)
{
	return !scope || (node->index < scope->count && scope->members[node->index].is_named);
}
