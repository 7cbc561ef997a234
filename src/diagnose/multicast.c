#include "diagnose/multicast.h"

#include "fabric/names.h"
#include "fabric/tables.h"
#include "shape/cables.h"

enum { DEEPEST = MOST_HOPS };

struct group *
groups_add(struct groups *groups, unsigned mlid)
{
	struct group *group = map_get(&groups->by_mlid, mlid);

	if (!group) {
		group = xcalloc(1, sizeof *group);
		group->mlid = mlid;
		map_put(&groups->by_mlid, mlid, group);
		vec_push(&groups->list, group);
	}
	return group;
}

static void
add_exit(struct groups *groups, unsigned mlid, struct port *port)
{
	struct group *group = groups_add(groups, mlid);

	if (!group->exits.count || (*vec_last(&group->exits))->node != port->node)
		group->switches++;
	vec_push(&group->exits, port);
	if (!port->number)
		vec_push(&group->members, port);
	else if (port->peer && !is_switch(port->peer->node))
		vec_push(&group->members, port->peer);
}

static void
add_block(struct groups *groups, const struct record *block)
{
	struct node *node = record_node(block);
	unsigned first_port = (block->index >> 28) * PORTS_PER_POSITION;
	unsigned first_mlid =
		FIRST_MULTICAST_LID + (block->index & MFT_BLOCK_MASK) * MLIDS_PER_BLOCK;

	for (unsigned entry = 0; entry < MLIDS_PER_BLOCK; entry++) {
		int64_t mask = record_field(block, entry * 16, 16);

		/* mft_has_port() also knows where the table ends. */
		for (unsigned number = first_port; mask > 0 && number <= node->port_count;
		     number++, mask >>= 1)
			if (mask & 1 && mft_has_port(node, first_mlid + entry, number) > 0)
				add_exit(groups, first_mlid + entry, &node->ports[number]);
	}
}

void
groups_add_switch(struct groups *groups, struct node *node)
{
	vec_each (record, &node->records) {
		if ((*record)->attribute != &multicast_forwarding_table || !(*record)->has_bytes)
			continue;
		groups->blocks++;
		add_block(groups, *record);
	}
}

static int
compare_groups(const void *a, const void *b)
{
	return COMPARE((*(struct group *const *)a)->mlid, (*(struct group *const *)b)->mlid);
}

void
groups_sort(struct groups *groups)
{
	vec_sort(&groups->list, compare_groups);
}

void
groups_free(struct groups *groups)
{
	vec_each (group, &groups->list) {
		vec_free(&(*group)->exits);
		vec_free(&(*group)->members);
		free(*group);
	}
	vec_free(&groups->list);
	map_free(&groups->by_mlid);
}

struct layout_walk {
	const struct group *group;
	struct map first_exit, visited; /* by node */
	branch_list *tree;
	enum flaw worst;
};

static void
add_branch(struct layout_walk *walk, struct port *port, unsigned depth, enum flaw flaw)
{
	vec_push(walk->tree, (struct branch){ port, depth, flaw });
	walk->worst = MAX(walk->worst, flaw);
}

static enum flaw
flaw_at(const struct layout_walk *walk, const struct port *port)
{
	if (!port->peer)
		return port->gap == GAP_NONE ? FLAW_NO_LINK : FLAW_NONE;
	if (!is_switch(port->peer->node))
		return FLAW_NONE;
	if (map_get(&walk->visited, (uintptr_t)port->peer->node))
		return FLAW_LOOP;
	if (!mft_has_port(port->peer->node, walk->group->mlid, port->peer->number))
		return FLAW_ONE_WAY;
	return FLAW_NONE;
}

static void
descend(struct layout_walk *walk, struct node *node, const struct port *arrival, unsigned depth)
{
	const port_list *exits = &walk->group->exits;
	struct port **exit = map_get(&walk->first_exit, (uintptr_t)node);

	map_put(&walk->visited, (uintptr_t)node, node);
	for (; exit && exit < exits->items + exits->count && (*exit)->node == node; exit++) {
		struct port *port = *exit;

		if (port == arrival)
			continue;

		enum flaw flaw = port->number ? flaw_at(walk, port) : FLAW_NONE;

		add_branch(walk, port, depth, flaw);
		if (flaw != FLAW_LOOP && leads_to_switch(port) && depth < DEEPEST)
			descend(walk, port->peer->node, port->peer, depth + 1);
	}
}

/* The switch with the most branches to other switches; where they tie, the one without members. */
static struct node *
find_middle(struct layout_walk *walk)
{
	const port_list *exits = &walk->group->exits;
	struct node *middle = NULL;
	int best = 0;

	for (size_t at = 0; at < exits->count;) {
		struct node *node = exits->items[at]->node;
		int score = MOST_PORTS + 1;

		map_put(&walk->first_exit, (uintptr_t)node, &exits->items[at]);
		for (; at < exits->count && exits->items[at]->node == node; at++)
			score += leads_to_switch(exits->items[at]) ? MOST_PORTS + 1 : -1;
		if (!middle || score > best) {
			best = score;
			middle = node;
		}
	}
	return middle;
}

enum flaw
group_tree(const struct group *group, branch_list *tree)
{
	struct layout_walk walk = { .group = group, .tree = tree };
	struct node *top = find_middle(&walk);

	for (size_t at = 0; top;
	     top = at < group->exits.count ? group->exits.items[at++]->node : NULL) {
		if (map_get(&walk.visited, (uintptr_t)top))
			continue;
		add_branch(&walk, &top->ports[0], 0, tree->count ? FLAW_APART : FLAW_NONE);
		descend(&walk, top, NULL, 1);
	}
	map_free(&walk.first_exit);
	map_free(&walk.visited);
	return walk.worst;
}

const char *
flaw_words(enum flaw flaw)
{
	static const char *const words[] = { [FLAW_APART] = "not joined up",
					     [FLAW_NO_LINK] = "no link",
					     [FLAW_ONE_WAY] = "one way only",
					     [FLAW_LOOP] = "loop" };

	return words[flaw];
}
