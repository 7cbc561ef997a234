#include "store/import/opensm/causes.h"

#include "fabric/port.h"

/* A large fabric takes minutes to route, and only then are its new ports told of. */
#define LONGEST_SWEEP_US (300 * SECOND)
/* A trap that comes while a sweep is under way is logged with the next. */
#define LATE_TRAP_US (2 * SECOND)
/* The links of a switch that has started come up one by one, each with its traps. */
#define LINKS_COME_UP_US (60 * SECOND)
#define ONE_SILENCE_US (600 * SECOND)

/* A link may come up, and train once more, as its switch starts. */
enum { CHANGES_OF_A_STARTING_LINK = 3 };

struct causes {
	struct map losses;    /* the latest of each port GUID */
	struct map silences;  /* the latest of each node */
	struct map link_news; /* the latest trap or link line of each node */
	struct sighting *port_down, *fallback, *bad_partitions; /* those that last */
	struct sighting *unplaced_silence, *any_link_news;	/* the latest */
	size_t lost_count;
};

static struct sighting *
root_of(struct sighting *seen)
{
	while (seen->cause)
		seen = seen->cause;
	return seen;
}

static bool
in_one_sweep(const struct sighting *a, const struct sighting *b)
{
	return a && b && a->log == b->log && a->entry->sweep == b->entry->sweep &&
	       llabs(a->at_us - b->at_us) <= LONGEST_SWEEP_US;
}

static struct sighting *
at_node(const struct map *map, const struct node *node)
{
	return node ? map_get(map, (uintptr_t)node) : NULL;
}

static struct node *
neighbour(const struct port *port)
{
	return port_far_end(port) ? port_far_end(port)->node : NULL;
}

/* The SM also drops a node that only stops answering. Then no link of it has changed. */
static struct sighting *
silence_before(const struct causes *causes, const struct sighting *loss)
{
	struct sighting *silence = at_node(&causes->silences, loss->node);

	if (in_one_sweep(causes->unplaced_silence, loss) &&
	    !in_one_sweep(causes->any_link_news, loss) && !silence)
		return causes->unplaced_silence;
	if (!silence || loss->at_us - silence->until_us > LONGEST_SWEEP_US)
		return NULL;
	each_port (port, loss->node) {
		const struct sighting *news = at_node(&causes->link_news, neighbour(port));

		if (news && (in_one_sweep(news, loss) || in_one_sweep(news, silence)))
			return NULL;
	}
	return silence;
}

/* Whether the SM could still have reached it, had it been there. */
static bool
is_at_edge(const struct map *batch, const struct sighting *loss)
{
	each_port (port, loss->node) {
		const struct node *other = neighbour(port);

		if (other && !at_node(batch, other) &&
		    (is_switch(other) || port_far_end(port) == loss->sm))
			return true;
	}
	return false;
}

/* The switches behind a lost one were only cut off. `queue` starts with those at the edge. */
static void
blame_edge_switches(struct map *batch, struct sighting *first, struct sighting *end)
{
	VEC(struct sighting *) queue = { 0 };
	struct map reached = { 0 };

	for (struct sighting *loss = first; loss < end; loss++) {
		if (!loss->node || !loss->is_switch || !is_at_edge(batch, loss))
			continue;
		vec_push(&queue, loss);
		map_put(&reached, (uintptr_t)loss->node, loss);
	}
	for (size_t i = 0; i < queue.count; i++) {
		struct sighting *near = queue.items[i];

		each_port (port, near->node) {
			struct sighting *far = at_node(batch, neighbour(port));

			if (!far || !far->is_switch || at_node(&reached, far->node))
				continue;
			far->cause = root_of(near);
			vec_push(&queue, far);
			map_put(&reached, (uintptr_t)far->node, far);
		}
	}
	vec_free(&queue);
	map_free(&reached);
}

/* A host on a switch that is itself to blame has no cause here: its link is part of that outage. */
static void
blame_for_host(const struct map *batch, struct sighting *loss)
{
	struct sighting *above = loss->port ? at_node(batch, neighbour(loss->port)) : NULL;

	if (above && above->is_switch && above->cause)
		loss->cause = root_of(above);
}

/* Where a silence has no name, the first port that it cost stands for it. */
static bool
is_of_silent_node(const struct sighting *cause, const struct sighting *loss)
{
	if (!sighting_is_silence(cause))
		return false;
	return sighting_names_silent_node(cause) ? cause->node == loss->node
						 : cause->first_lost == loss;
}

/* The ports that one sweep has lost, switches first. */
static void
read_losses(struct causes *causes, struct sighting *first, struct sighting *end)
{
	struct sighting *stranger = first->is_switch ? first : NULL; /* stands for unknown nodes */
	struct map batch = { 0 };

	for (struct sighting *loss = first; loss < end; loss++) {
		if (loss->node)
			map_put(&batch, (uintptr_t)loss->node, loss);
		loss->cause = silence_before(causes, loss);
	}
	blame_edge_switches(&batch, first, end);
	for (struct sighting *loss = first; loss < end; loss++) {
		if (causes->port_down)
			loss->cause = causes->port_down;
		else if (loss->node && !loss->is_switch)
			blame_for_host(&batch, loss);
		else if (!loss->node && !stranger)
			stranger = loss;
		else if (!loss->node && loss != stranger)
			loss->cause = root_of(stranger);
		if (loss->cause && !loss->cause->ports_lost++)
			loss->cause->first_lost = loss;
		if (loss->cause && is_of_silent_node(loss->cause, loss))
			loss->cause->until_us = STILL_LASTS;
		if (!loss->cause && !loss->node)
			loss->until_us = STILL_LASTS;
		map_put(&causes->losses, loss->entry->guid, loss);
	}
	causes->lost_count += (size_t)(end - first);
	map_free(&batch);
}

static void
read_return(struct causes *causes, struct sighting *found, struct sighting *loss)
{
	struct sighting *root = root_of(loss);

	if (causes->lost_count)
		causes->lost_count--;
	/* The return of a node that the fabric has is paired with its loss like any other. */
	if (root == loss && loss->node)
		return;
	found->cause = root;
	if (root == loss || is_of_silent_node(root, loss))
		root->until_us = found->at_us;
}

static void
read_finds(struct causes *causes, struct sighting *first, struct sighting *end)
{
	struct sighting *stranger = NULL;

	for (struct sighting *found = first; found < end; found++) {
		struct sighting *loss = map_get(&causes->losses, found->entry->guid);

		if (loss && loss->entry->kind == ENTRY_PORT_LOST)
			read_return(causes, found, loss);
		else if (!found->node && stranger)
			found->cause = stranger;
		else if (!found->node)
			stranger = found;
		map_put(&causes->losses, found->entry->guid, found);
	}
}

/* A node is asked by each of its links, and again at every sweep. */
static void
read_silence(struct causes *causes, struct sighting *seen)
{
	struct sighting *before = at_node(&causes->silences, seen->node);

	if (!sighting_names_silent_node(seen)) {
		if (!in_one_sweep(causes->unplaced_silence, seen))
			causes->unplaced_silence = seen;
		return;
	}
	if (before && seen->at_us - before->until_us <= (before->ports_lost ? 0 : ONE_SILENCE_US)) {
		seen->cause = before;
		before->until_us = MAX(before->until_us, seen->until_us);
		return;
	}
	map_put(&causes->silences, (uintptr_t)seen->node, seen);
}

static void
begin(struct sighting **lasting, struct sighting *seen)
{
	if (*lasting) {
		seen->cause = *lasting;
		return;
	}
	seen->until_us = STILL_LASTS;
	*lasting = seen;
}

static void
end(struct sighting **lasting, struct sighting *seen)
{
	if (!*lasting)
		return;
	(*lasting)->until_us = seen->at_us;
	seen->cause = *lasting;
	*lasting = NULL;
}

static void
read_other(struct causes *causes, struct sighting *seen)
{
	switch (seen->entry->kind) {
	case ENTRY_SM_PORT_DOWN:
		begin(&causes->port_down, seen);
		break;
	case ENTRY_SM_PORT_UP:
		end(&causes->port_down, seen);
		break;
	case ENTRY_ROUTING_FELL_BACK:
		begin(&causes->fallback, seen);
		break;
	case ENTRY_ROUTING_RESTORED:
		end(&causes->fallback, seen);
		break;
	case ENTRY_PARTITIONS_FAILED:
		begin(&causes->bad_partitions, seen);
		break;
	case ENTRY_PARTITIONS_RESTORED:
		end(&causes->bad_partitions, seen);
		break;
	case ENTRY_SM_MASTER:
		end(&causes->port_down, seen);
		break;
	case ENTRY_SM_STARTED:
	case ENTRY_SM_TOOK_OVER:
		seen->hides_returns = causes->lost_count && !causes->port_down;
		causes->lost_count = 0;
		break;
	default:
		if (sighting_is_silence(seen))
			read_silence(causes, seen);
		if (!sighting_is_link_trap(seen) && !entry_is_link_line(seen->entry))
			break;
		causes->any_link_news = seen;
		if (seen->node)
			map_put(&causes->link_news, (uintptr_t)seen->node, seen);
	}
}

static void
follow_changes(sighting_list *all)
{
	struct causes causes = { 0 };

	for (size_t i = 0, next; i < all->count; i = next) {
		struct sighting *seen = &all->items[i];
		enum entry_kind kind = seen->entry->kind;

		next = i + 1;
		if (kind != ENTRY_PORT_LOST && kind != ENTRY_PORT_FOUND) {
			read_other(&causes, seen);
			continue;
		}
		while (next < all->count && all->items[next].entry->kind == kind &&
		       all->items[next].at_us == seen->at_us)
			next++;
		if (kind == ENTRY_PORT_LOST)
			read_losses(&causes, seen, all->items + next);
		else
			read_finds(&causes, seen, all->items + next);
	}
	map_free(&causes.losses);
	map_free(&causes.silences);
	map_free(&causes.link_news);
}

/* The nearest changes, in one direction of time. */
struct nearest {
	struct map by_node; /* at the node, or at the far end of one of its cables */
	struct sighting *any, *unplaced;
};

static void
note_at(struct nearest *nearest, const struct node *node, struct sighting *change)
{
	const struct sighting *rival = at_node(&nearest->by_node, node);

	/* A switch explains more than the hosts that came or went with it. */
	if (node && !(in_one_sweep(rival, change) && rival->is_switch && !change->is_switch))
		map_put(&nearest->by_node, (uintptr_t)node, change);
}

static bool
note_if_change(struct nearest *nearest, struct sighting *seen)
{
	if (seen->entry->kind != ENTRY_PORT_LOST && seen->entry->kind != ENTRY_PORT_FOUND &&
	    !entry_is_link_line(seen->entry))
		return false;
	nearest->any = seen;
	if (!seen->node) {
		nearest->unplaced = seen;
		return true;
	}
	note_at(nearest, seen->node, seen);
	each_port (port, seen->node)
		if (!seen->port || port == seen->port)
			note_at(nearest, neighbour(port), seen);
	return true;
}

/* These only echo a change, if there is one nearby. */
static bool
needs_cause(const struct sighting *seen)
{
	if (seen->cause || seen->ports_lost)
		return false;
	return sighting_is_link_trap(seen) || sighting_is_silence(seen) ||
	       seen->entry->kind == ENTRY_SWEEP_FAILED;
}

static bool
explains(const struct sighting *change, const struct sighting *echo)
{
	if (!change)
		return false;
	/* A silence that goes on long after the change is news of its own, unless the node is gone.
	 */
	if (sighting_is_silence(echo) && echo->until_us - change->at_us > LINKS_COME_UP_US &&
	    sighting_names_silent_node(echo))
		return false;
	return in_one_sweep(change, echo) ||
	       (echo->at_us >= change->at_us && echo->at_us - change->at_us <= LATE_TRAP_US);
}

static struct sighting *
change_behind(const struct nearest *nearest, const struct sighting *echo)
{
	struct sighting *change =
		echo->node ? at_node(&nearest->by_node, echo->node) : nearest->any;

	if (explains(change, echo))
		return change;
	return explains(nearest->unplaced, echo) ? nearest->unplaced : NULL;
}

static void
blame_later_changes(sighting_list *all)
{
	struct nearest nearest = { 0 };

	for (size_t i = all->count; i > 0; i--) {
		struct sighting *seen = &all->items[i - 1];

		if (!note_if_change(&nearest, seen) && needs_cause(seen))
			seen->cause = change_behind(&nearest, seen);
	}
	map_free(&nearest.by_node);
}

/* A cable between switches leaves no more in upstream's log than a trap from each end. */
static void
pair_traps(sighting_list *all)
{
	struct map latest = { 0 };

	vec_each (seen, all) {
		if (!sighting_is_link_trap(seen) || seen->cause || !seen->node)
			continue;
		each_port (port, seen->node) {
			struct sighting *other = at_node(&latest, neighbour(port));

			if (!seen->partner && in_one_sweep(other, seen) &&
			    other->node != seen->node)
				seen->partner = other;
		}
		if (seen->partner && !seen->partner->partner)
			seen->partner->partner = seen;
		map_put(&latest, (uintptr_t)seen->node, seen);
	}
	map_free(&latest);
}

/* The switch whose start the trap is part of; or NULL. */
static struct sighting *
starting_switch(const struct nearest *nearest, const struct sighting *trap)
{
	struct sighting *found = at_node(&nearest->by_node, trap->node);

	if (!sighting_is_link_trap(trap) || !found || found->entry->kind != ENTRY_PORT_FOUND ||
	    !found->is_switch || trap->at_us - found->at_us > LINKS_COME_UP_US)
		return NULL;
	if (trap->partner && trap->node != found->node && trap->partner->node != found->node)
		return NULL;
	return found;
}

/* The traps of one neighbour while one switch starts, and the switch's own that go with them. */
struct start_traps {
	unsigned count, most;
};

/* NULL if the trap is the starting switch's alone, and so may be of any of its links. */
static struct start_traps *
start_traps_of(struct map *tallies, struct arena *arena, const struct sighting *trap)
{
	const struct sighting *found = trap->cause;
	const struct sighting *far = trap->node == found->node ? trap->partner : trap;

	if (!far)
		return NULL;

	const uintptr_t pair[] = { (uintptr_t)found, (uintptr_t)far->node };
	uint64_t key = hash_bytes(0, pair, sizeof pair);
	struct start_traps *tally = map_get(tallies, key);

	if (tally)
		return tally;
	tally = arena_alloc(arena, sizeof *tally);
	each_port (port, far->node)
		if (neighbour(port) == found->node)
			tally->most++;
	tally->most = MAX(tally->most, CHANGES_OF_A_STARTING_LINK);
	map_put(tallies, key, tally);
	return tally;
}

/* More traps from a neighbour than its links take to come up mean that one of them is flapping. */
static void
blame_starting_switches(sighting_list *all)
{
	VEC(struct sighting *) blamed = { 0 };
	struct nearest nearest = { 0 };
	struct map tallies = { 0 };
	struct arena arena = { 0 };

	vec_each (seen, all) {
		if (note_if_change(&nearest, seen) || !needs_cause(seen))
			continue;
		seen->cause = starting_switch(&nearest, seen);
		if (!seen->cause)
			continue;
		vec_push(&blamed, seen);
		if (seen->node != seen->cause->node)
			start_traps_of(&tallies, &arena, seen)->count++;
	}
	vec_each (trap, &blamed) {
		const struct start_traps *tally = start_traps_of(&tallies, &arena, *trap);

		if (tally && tally->count > tally->most)
			(*trap)->cause = NULL;
	}
	vec_free(&blamed);
	map_free(&nearest.by_node);
	map_free(&tallies);
	arena_free(&arena);
}

static void
blame_earlier_changes(sighting_list *all)
{
	struct nearest nearest = { 0 };

	vec_each (seen, all) {
		if (note_if_change(&nearest, seen) || !needs_cause(seen))
			continue;
		if (!seen->partner)
			seen->cause = change_behind(&nearest, seen);
		/* Always the same end speaks for a cable, so that its flaps are one incident. */
		if (!seen->cause && seen->partner && seen->partner->node->guid < seen->node->guid)
			seen->cause = seen->partner;
	}
	map_free(&nearest.by_node);
}

void
causes_find(sighting_list *sightings)
{
	follow_changes(sightings);
	blame_later_changes(sightings);
	pair_traps(sightings);
	blame_starting_switches(sightings);
	blame_earlier_changes(sightings);
	vec_each (seen, sightings)
		if (seen->cause)
			seen->cause = root_of(seen);
}
