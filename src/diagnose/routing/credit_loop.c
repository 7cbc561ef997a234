#include "diagnose/routing/credit_loop.h"

enum { STEPS_BETWEEN_CLOCKS = 1024 };
enum visit { UNVISITED, ON_THE_WAY, LEADS_TO_NO_CYCLE };

struct vertex {
	struct vertex *parent;
	uint8_t visit; /* enum visit */
	uint8_t tried; /* the latest port that the search has left by */
	bool queued;
};

struct dependencies {
	const struct forwarding *forwarding;
	struct vertex *vertices; /* one for each channel */
	uint64_t *next_ports;	 /* for each channel, `words` with a bit for each port from 1 */
	size_t words, roots_tried;
	struct vertex *at; /* the search is depth first, and goes back by `parent` */
};

struct dependencies *
dependencies_new(const struct forwarding *forwarding)
{
	struct dependencies *dependencies = xcalloc(1, sizeof *dependencies);

	dependencies->forwarding = forwarding;
	dependencies->vertices = xcalloc(forwarding->channel_count + 1, sizeof(struct vertex));
	each_table (table, forwarding)
		dependencies->words =
			MAX(dependencies->words, (table->node->port_count + 63U) / 64);
	dependencies->next_ports =
		xcalloc(forwarding->channel_count * dependencies->words, sizeof(uint64_t));
	return dependencies;
}

void
dependencies_free(struct dependencies *dependencies)
{
	if (!dependencies)
		return;
	free(dependencies->vertices);
	free(dependencies->next_ports);
	free(dependencies);
}

static struct vertex *
vertex_of(const struct dependencies *dependencies, const struct channel *channel)
{
	return &dependencies->vertices[channel_index(dependencies->forwarding, channel)];
}

static const struct channel *
channel_of(const struct dependencies *dependencies, const struct vertex *vertex)
{
	return &dependencies->forwarding->channels[vertex - dependencies->vertices];
}

void
dependencies_add(struct dependencies *dependencies, size_t channel, size_t next_port)
{
	size_t bit = next_port - 1;

	dependencies->next_ports[channel * dependencies->words + bit / 64] |= UINT64_C(1)
									      << bit % 64;
}

/* Moves `port` on to the next that the vertex waits for, and returns that; NULL after the last. */
static struct vertex *
next_after(const struct dependencies *dependencies, const struct vertex *vertex, uint8_t *port)
{
	const uint64_t *ports =
		&dependencies->next_ports[(size_t)(vertex - dependencies->vertices) *
					  dependencies->words];

	for (unsigned bit = *port; bit / 64 < dependencies->words; bit += 64 - bit % 64) {
		uint64_t rest = ports[bit / 64] >> bit % 64;

		if (!rest)
			continue;
		*port = (uint8_t)(bit + 1 + (unsigned)__builtin_ctzll(rest));
		return vertex_of(dependencies,
				 &channel_of(dependencies, vertex)->next->channels[*port]);
	}
	return NULL;
}

/* Depth first finds a cycle, but often a roundabout one. Returns the vertex that closes it. */
static struct vertex *
search_breadth_first(struct dependencies *dependencies, struct vertex *start)
{
	VEC(struct vertex *) queue = { 0 };
	struct vertex *last = NULL;

	vec_push(&queue, start);
	start->parent = NULL;
	for (size_t done = 0; !last && done < queue.count; done++) {
		struct vertex *at = queue.items[done], *next;

		for (uint8_t port = 0; !last && (next = next_after(dependencies, at, &port));) {
			if (next == start) {
				last = at;
			} else if (!next->queued && next->visit != LEADS_TO_NO_CYCLE) {
				next->queued = true;
				next->parent = at;
				vec_push(&queue, next);
			}
		}
	}
	vec_free(&queue);
	return last;
}

static void
list_shortest_cycle(struct dependencies *dependencies, struct vertex *start, port_list *cycle)
{
	for (struct vertex *at = search_breadth_first(dependencies, start); at; at = at->parent)
		vec_push(cycle, channel_of(dependencies, at)->port);
	for (size_t i = 0; i < cycle->count / 2; i++) {
		struct port *swapped = cycle->items[i];

		cycle->items[i] = cycle->items[cycle->count - 1 - i];
		cycle->items[cycle->count - 1 - i] = swapped;
	}
}

bool
dependencies_find_cycle(struct dependencies *dependencies, struct time_slice slice,
			port_list *cycle)
{
	for (unsigned steps = 1; steps % STEPS_BETWEEN_CLOCKS || !slice_is_over(slice); steps++) {
		struct vertex *at = dependencies->at;

		if (!at && dependencies->roots_tried == dependencies->forwarding->channel_count)
			return true;

		struct vertex *next = at ? next_after(dependencies, at, &at->tried)
					 : &dependencies->vertices[dependencies->roots_tried++];

		if (at && !next) {
			at->visit = LEADS_TO_NO_CYCLE;
			dependencies->at = at->parent;
		} else if (next->visit == ON_THE_WAY) {
			list_shortest_cycle(dependencies, next, cycle);
			return true;
		} else if (next->visit == UNVISITED) {
			next->visit = ON_THE_WAY;
			next->parent = at;
			dependencies->at = next;
		}
	}
	return false;
}
