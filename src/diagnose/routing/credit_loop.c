#include "diagnose/routing/credit_loop.h"

enum { STEPS_BETWEEN_CLOCKS = 1024 };
enum visit { UNVISITED, ON_THE_WAY, LEADS_TO_NO_CYCLE };

/* The buffer of one VL on one channel. Those of a switch are its exits, numbered from 1. */
struct vertex {
	struct vertex *parent;
	uint16_t tried; /* the latest exit that the search has left by */
	uint8_t visit;	/* enum visit */
	bool queued;
};

struct dependencies {
	const struct forwarding *forwarding;
	struct vertex *vertices; /* by channel, and then by VL */
	uint64_t *next_exits;	 /* for each vertex, `words` with a bit for each exit */
	size_t vl_count, vertex_count, words, roots_tried;
	struct vertex *at; /* the search is depth first, and goes back by `parent` */
};

struct dependencies *
dependencies_new(const struct forwarding *forwarding, unsigned vl_count)
{
	struct dependencies *dependencies = xcalloc(1, sizeof *dependencies);

	dependencies->forwarding = forwarding;
	dependencies->vl_count = vl_count;
	dependencies->vertex_count = forwarding->channel_count * vl_count;
	dependencies->vertices = xcalloc(dependencies->vertex_count + 1, sizeof(struct vertex));
	each_table (table, forwarding)
		dependencies->words =
			MAX(dependencies->words, (table->node->port_count * vl_count + 63U) / 64);
	dependencies->next_exits =
		xcalloc(dependencies->vertex_count * dependencies->words, sizeof(uint64_t));
	return dependencies;
}

void
dependencies_free(struct dependencies *dependencies)
{
	if (!dependencies)
		return;
	free(dependencies->vertices);
	free(dependencies->next_exits);
	free(dependencies);
}

static size_t
index_of(const struct dependencies *dependencies, const struct vertex *vertex)
{
	return (size_t)(vertex - dependencies->vertices);
}

static const struct channel *
channel_of(const struct dependencies *dependencies, const struct vertex *vertex)
{
	return &dependencies->forwarding
			->channels[index_of(dependencies, vertex) / dependencies->vl_count];
}

static void
set_bit(uint64_t *words, size_t bit)
{
	words[bit / 64] |= UINT64_C(1) << bit % 64;
}

void
dependencies_add_by_vl(struct dependencies *dependencies, size_t channel, unsigned vl,
		       size_t next_port, unsigned next_vl)
{
	size_t vl_count = dependencies->vl_count;

	set_bit(&dependencies->next_exits[(channel * vl_count + vl) * dependencies->words],
		(next_port - 1) * vl_count + next_vl);
}

void
dependencies_add_block(struct dependencies *dependencies, uint32_t at, uint64_t entries)
{
	const struct block_copy *blocks = dependencies->forwarding->blocks;
	const uint32_t *next_by_channel = dependencies->forwarding->next_by_channel;
	const struct block_copy *own = &blocks[at];
	uint64_t *next_exits = dependencies->next_exits;
	size_t words = dependencies->words, port0 = own->port0;

	for (; entries; entries &= entries - 1) {
		size_t entry = (size_t)__builtin_ctzll(entries);
		size_t channel = port0 + own->exits[entry];
		uint32_t next = next_by_channel[channel];

		if (next != NOWHERE && blocks[next].exits[entry])
			set_bit(&next_exits[channel * words], blocks[next].exits[entry] - 1U);
	}
}

/* Moves `exit` on to the next that the vertex waits for, and gives that. False after the last. */
static bool
find_next(const struct dependencies *dependencies, const struct vertex *vertex, uint16_t *exit,
	  struct vertex **found)
{
	const uint64_t *exits =
		&dependencies->next_exits[index_of(dependencies, vertex) * dependencies->words];

	for (unsigned bit = *exit; bit / 64 < dependencies->words; bit += 64 - bit % 64) {
		uint64_t rest = exits[bit / 64] >> bit % 64;

		if (!rest)
			continue;

		const struct switch_table *next = channel_of(dependencies, vertex)->next;
		size_t port1 = channel_index(dependencies->forwarding, &next->channels[1]);

		bit += (unsigned)__builtin_ctzll(rest);
		*exit = (uint16_t)(bit + 1);
		*found = &dependencies->vertices[port1 * dependencies->vl_count + bit];
		return true;
	}
	return false;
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

		for (uint16_t exit = 0; !last && find_next(dependencies, at, &exit, &next);) {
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
list_shortest_cycle(struct dependencies *dependencies, struct vertex *start,
		    struct credit_loop *loop)
{
	port_list *cycle = &loop->ports;

	for (struct vertex *at = search_breadth_first(dependencies, start); at; at = at->parent) {
		vec_push(cycle, channel_of(dependencies, at)->port);
		loop->vls |= (uint16_t)(1 << index_of(dependencies, at) % dependencies->vl_count);
	}
	for (size_t i = 0; i < cycle->count / 2; i++) {
		struct port *swapped = cycle->items[i];

		cycle->items[i] = cycle->items[cycle->count - 1 - i];
		cycle->items[cycle->count - 1 - i] = swapped;
	}
}

bool
dependencies_find_cycle(struct dependencies *dependencies, struct time_slice slice,
			struct credit_loop *loop)
{
	for (unsigned steps = 1; steps % STEPS_BETWEEN_CLOCKS || !slice_is_over(slice); steps++) {
		struct vertex *at = dependencies->at;

		if (!at && dependencies->roots_tried == dependencies->vertex_count)
			return true;

		if (!at) {
			at = &dependencies->vertices[dependencies->roots_tried++];
			if (at->visit == UNVISITED) {
				at->visit = ON_THE_WAY;
				dependencies->at = at;
			}
			continue;
		}

		struct vertex *next;

		if (!find_next(dependencies, at, &at->tried, &next)) {
			at->visit = LEADS_TO_NO_CYCLE;
			dependencies->at = at->parent;
		} else if (next->visit == ON_THE_WAY) {
			list_shortest_cycle(dependencies, next, loop);
			return true;
		} else if (next->visit == UNVISITED) {
			next->visit = ON_THE_WAY;
			next->parent = at;
			dependencies->at = next;
		}
	}
	return false;
}
