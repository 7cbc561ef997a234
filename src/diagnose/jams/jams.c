#include "diagnose/jams/jams.h"

#include "diagnose/hosts.h"
#include "fabric/port.h"
#include "fabric/traffic.h"
#include "shape/cables.h"

#define LEAST_SHARE_OF_WAIT 0.1 /* of its victim's, for a port that waits to count as the cause */
#define LEAST_LOAD 0.01		/* for a host to count as receiving */

/* Where all hosts send to all, each of thousands of roots can hold up the whole fabric. */
enum { MOST_STEPS_OF_TRACING = 2000000 };

struct search {
	struct queues *queues;
	const struct shape *shape;
	queue_list roots;
	queue_list walk; /* what the latest walk met, in order */
	unsigned visit;
	size_t steps;
};

/* The ports of the next switch that wait or are full, and that the queue's packets may take. */
static void
list_next(const struct search *search, struct queue *queue)
{
	if (queue->is_full || !leads_to_switch(queue->port))
		return;
	each_port (port, queue->port->peer->node) {
		struct queue *next = port->peer ? queue_at(search->queues, port) : NULL;

		if (!next || next == queue || !queue_leads_to(queue, port, search->shape))
			continue;
		if (!next->is_full && next->weight < queue->weight * LEAST_SHARE_OF_WAIT)
			continue;
		vec_push(&queue->causes, next);
		next->feeders++;
	}
}

/* A port holds up those before it only while it has a queue: as it sends, or as it waits. */
static double
share_with_queue(const struct queue *queue)
{
	double load = port_load(queue->port, OUTBOUND);

	return load < 0 || queue->stalled < 0 ? 1 : load + queue->stalled;
}

/*
 * A busy fabric has many full links that harm nobody. So ports that wait are the better
 * explanation, unless they are idle too often to account for the stall. Among full links it is the
 * one with the most waiting ports before it.
 */
static void
choose_causes(struct queue *queue)
{
	double explained = 0;
	unsigned most_feeders = 0;

	vec_each (cause, &queue->causes) {
		if ((*cause)->is_full)
			most_feeders = MAX(most_feeders, (*cause)->feeders);
		else
			explained += share_with_queue(*cause);
		/* A host's share is often unknown. A suspect is only a note, so rough will do. */
		if ((*cause)->is_full && queue->weight >= HEAVY_STALL)
			(*cause)->is_suspect = true;
	}

	bool is_explained = explained > 0 && explained >= queue->stalled;
	size_t kept = 0;

	queue->is_guessed = !queue->is_routed && queue->causes.count > 1;
	vec_each (cause, &queue->causes) {
		if (!(*cause)->is_full || (!is_explained && (*cause)->feeders == most_feeders))
			queue->causes.items[kept++] = *cause;
		else if (queue->is_guessed && is_switch(queue->port->node))
			vec_push(&queue->passed_over, *cause);
	}
	queue->causes.count = kept;
	vec_each (cause, &queue->causes)
		vec_push(&(*cause)->victims, queue);
}

/* An adapter that waits for no reason in sight is left out, since its ticks have no known worth. */
static bool
starts_a_jam(const struct queue *queue)
{
	if (queue->is_full)
		return queue->victims.count > 0;
	return !queue->causes.count &&
	       (is_switch(queue->port->node) || !leads_to_switch(queue->port));
}

/* Lists the root and all that it holds up; with `only_new`, but for what has a root already. */
static void
walk_upstream(struct search *search, struct queue *root, bool only_new)
{
	search->walk.count = 0;
	root->visit = ++search->visit;
	vec_push(&search->walk, root);
	for (size_t i = 0; i < search->walk.count; i++) {
		struct queue *queue = search->walk.items[i];

		queue->has_root = true;
		search->steps += queue->victims.count;
		vec_each (victim, &queue->victims) {
			if ((*victim)->visit == search->visit || (only_new && (*victim)->has_root))
				continue;
			(*victim)->visit = search->visit;
			vec_push(&search->walk, *victim);
		}
	}
}

static void
add_root(struct search *search, struct queue *root)
{
	root->is_root = true;
	vec_push(&search->roots, root);
	walk_upstream(search, root, true);
}

/* Ports that wait for one another in a ring, as in a credit loop, have no root: one stands in. */
static void
add_ring(struct search *search, struct queue *queue)
{
	search->visit++;
	while (queue->visit != search->visit && queue->causes.count) {
		queue->visit = search->visit;
		queue = queue->causes.items[0];
	}
	add_root(search, queue);
}

/* Tells everything downstream how badly the queue waits. */
static void
pass_on_worst(struct search *search, struct queue *from)
{
	search->walk.count = 0;
	vec_push(&search->walk, from);
	while (search->walk.count) {
		struct queue *queue = search->walk.items[--search->walk.count];

		if (queue->worst_stalled >= from->stalled && queue->worst_ticks >= from->ticks)
			continue;
		queue->worst_stalled = MAX(queue->worst_stalled, from->stalled);
		queue->worst_ticks = MAX(queue->worst_ticks, from->ticks);
		vec_each (cause, &queue->causes)
			vec_push(&search->walk, *cause);
	}
}

static void
find_roots(struct search *search)
{
	const queue_list *all = &search->queues->all;

	vec_each (queue, all) {
		(*queue)->worst_stalled = (*queue)->worst_ticks = -1;
		list_next(search, *queue);
	}
	vec_each (queue, all)
		choose_causes(*queue);
	vec_each (queue, all)
		if (starts_a_jam(*queue))
			add_root(search, *queue);
	vec_each (queue, all)
		if (!(*queue)->has_root && (*queue)->causes.count)
			add_ring(search, *queue);
	vec_each (queue, all)
		if (!(*queue)->is_full)
			pass_on_worst(search, *queue);
}

static int
compare_roots(const void *a, const void *b)
{
	const struct queue *first = *(struct queue *const *)a, *second = *(struct queue *const *)b;

	if (first->worst_stalled != second->worst_stalled)
		return COMPARE(second->worst_stalled, first->worst_stalled);
	return compare_by_rank(&first->port, &second->port);
}

/* Moves the list into the arena, in order. */
static void
keep_list(port_list *ports, struct arena *arena)
{
	port_list grown = *ports;

	if (!grown.count)
		return;
	vec_sort(&grown, compare_by_rank);
	ports->items = arena_copy(arena, grown.items, grown.count * sizeof *grown.items);
	vec_free(&grown);
}

/* Of a link between switches: the hosts that wait to enter it, and that receive at its far end. */
static void
list_root_hosts(const struct search *search, const struct queue *root, port_list *hosts)
{
	struct port *far = root->port->peer;

	if (!is_switch(far->node)) {
		if (is_host_port(far))
			vec_push(hosts, far);
		return;
	}
	vec_each (victim, &root->victims)
		if (is_host_port((*victim)->port))
			vec_push(hosts, (*victim)->port);
	each_port (port, far->node) {
		if (!port->peer || !is_host_port(port->peer) ||
		    port_load(port, OUTBOUND) < LEAST_LOAD)
			continue;
		if (!root->is_full || queue_leads_to(root, port, search->shape))
			vec_push(hosts, port->peer);
	}
}

/* No full link is a victim, so the walk's mark is free to list each of them once. */
static void
add_other_roots(struct search *search, const struct queue *queue, struct jam *jam)
{
	search->steps += queue->passed_over.count;
	vec_each (full, &queue->passed_over) {
		if ((*full)->is_root || (*full)->visit == search->visit)
			continue;
		(*full)->visit = search->visit;
		vec_push(&jam->other_roots, (*full)->port);
	}
}

static void
trace(struct search *search, struct queue *root, struct jam *jam)
{
	walk_upstream(search, root, false);
	jam->is_traced = true;
	vec_each (each, &search->walk) {
		struct port *port = (*each)->port;

		if (*each == root)
			continue;
		vec_push(&jam->held_ports, port);
		if (is_host_port(port))
			vec_push(&jam->held_hosts, port);
		jam->lacks_routes |= is_switch(port->node) && !(*each)->is_routed;
		jam->held_is_guessed |= is_switch(port->node) && (*each)->is_guessed;
		jam->hosts_are_guessed |= (*each)->is_guessed;
		add_other_roots(search, *each, jam);
	}
}

static enum jam_root
kind_of(const struct queue *root)
{
	if (root->is_full)
		return JAM_FULL_LINK;
	return leads_to_switch(root->port) ? JAM_UNEXPLAINED : JAM_SLOW_RECEIVER;
}

/* A port that waits is seen to be a root. A full link is one only if something waits for it. */
static bool
is_root_guessed(const struct queue *root)
{
	vec_each (victim, &root->victims)
		if (!(*victim)->is_guessed)
			return false;
	return root->is_full;
}

static struct jam *
make_jam(struct search *search, struct queue *root, struct arena *arena)
{
	struct jam *jam = arena_alloc(arena, sizeof *jam);

	*jam = (struct jam){ .kind = kind_of(root),
			     .root = root->port,
			     .stalled = root->worst_stalled,
			     .ticks = root->worst_ticks,
			     .root_is_guessed = is_root_guessed(root) };
	list_root_hosts(search, root, &jam->root_hosts);
	if (search->steps < MOST_STEPS_OF_TRACING)
		trace(search, root, jam);
	keep_list(&jam->root_hosts, arena);
	keep_list(&jam->held_hosts, arena);
	keep_list(&jam->held_ports, arena);
	keep_list(&jam->other_roots, arena);
	return jam;
}

struct jams
jams_find(struct queues *queues, const struct shape *shape, struct arena *arena)
{
	struct search search = { .queues = queues, .shape = shape };
	struct jams jams = { 0 };

	/* A cable may have gone since its ports were measured. */
	vec_keep(queue, &queues->all, (*queue)->port->peer);
	find_roots(&search);
	vec_sort(&search.roots, compare_roots);
	search.steps = 0;
	vec_each (root, &search.roots)
		vec_push(&jams.list, make_jam(&search, *root, arena));
	vec_each (queue, &queues->all)
		if ((*queue)->is_suspect && !(*queue)->is_root)
			vec_push(&jams.suspects, (*queue)->port);
	vec_free(&search.roots);
	vec_free(&search.walk);
	return jams;
}

void
jams_free(struct jams *jams)
{
	vec_free(&jams->list);
	vec_free(&jams->suspects);
}
