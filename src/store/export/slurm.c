/*
 * Slurm wants a tree with each host under one switch. So the leaves that carry the rails of the
 * same hosts become one switch, the spines of a pod another, and all above them the root.
 */
#include "store/export/slurm.h"

#include <ctype.h>

#include "base/text_map.h"
#include "shape/cables.h"
#include "shape/host_ranges.h"
#include "shape/part.h"
#include "shape/parts.h"

enum { LONGEST_NAME = 56 }; /* Slurm's limit is 63, less room for a number */

struct branch {
	const char *name;
	size_t switches; /* that it stands for */
	bool holds_hosts;
	const struct pod *pod;
	name_list children;
};

struct slurm_tree {
	VEC(struct branch *) branches;
	size_t left_out;
	struct text_map names;
	struct arena arena;
};

static bool
is_name_character(char c)
{
	return isascii(c) && (isalnum(c) || c == '-' || c == '_' || c == '.');
}

static bool
is_plain_name(const char *name)
{
	while (is_name_character(*name))
		name++;
	return !*name;
}

static struct branch *
add_branch(struct slurm_tree *tree, const char *name, bool holds_hosts)
{
	struct branch *branch = arena_alloc(&tree->arena, sizeof *branch);
	struct text plain = { 0 };

	for (; *name && plain.length < LONGEST_NAME; name++)
		if (is_name_character(*name) && (plain.length || isalnum(*name)))
			text_add_char(&plain, *name);
		else if (plain.length && plain.data[plain.length - 1] != '_' && name[1])
			text_add_char(&plain, '_');
	if (!plain.length)
		text_add(&plain, "switch");
	/* A name that is taken gets a number. */
	for (size_t length = plain.length, copy = 2;
	     text_map_get(&tree->names, plain.data, plain.length); copy++) {
		text_truncate(&plain, length);
		text_printf(&plain, "_%zu", copy);
	}
	*branch = (struct branch){ arena_take(&tree->arena, &plain), .holds_hosts = holds_hosts };
	text_map_put(&tree->names, branch->name, strlen(branch->name), branch);
	vec_push(&tree->branches, branch);
	return branch;
}

static struct shape_switch *
switch_behind(const struct shape *shape, const struct port *adapter)
{
	return adapter->peer ? shape_switch_of(shape, adapter->peer->node) : NULL;
}

/* Counts, for each other switch, this one's adapters whose host is there too. */
static void
count_shared(const struct shape *shape, const struct shape_switch *leaf, unsigned *shared,
	     switch_list *others)
{
	each_port (port, leaf->node) {
		const struct host *host =
			port->peer ? shape_host_of(shape, port->peer->node) : NULL;

		for (size_t i = 0; host && i < host->adapters.count; i++) {
			struct shape_switch *other = switch_behind(shape, host->adapters.items[i]);

			if (!other || other == leaf)
				continue;
			if (!shared[other->index])
				vec_push(others, other);
			shared[other->index]++;
		}
	}
}

/*
 * Puts leaves that have the same hosts into one set. More than half of their hosts must be shared,
 * or one storage host would join the whole fabric.
 */
static unsigned *
join_rails(const struct shape *shape)
{
	unsigned *sets = sets_new(shape->switches.count);
	unsigned *shared = xcalloc(shape->switches.count, sizeof *shared);
	switch_list others = { 0 };

	vec_each (leaf, &shape->switches) {
		count_shared(shape, *leaf, shared, &others);
		vec_each (other, &others) {
			unsigned half = MAX((*leaf)->adapters, (*other)->adapters) / 2;

			if ((*other)->tier == (*leaf)->tier && shared[(*other)->index] > half)
				sets_join(sets, (*leaf)->index, (*other)->index);
			shared[(*other)->index] = 0;
		}
		others.count = 0;
	}
	vec_free(&others);
	free(shared);
	return sets;
}

static int
count_adapters_in_set(const struct shape *shape, unsigned *sets, const struct host *host,
		      unsigned set)
{
	int count = 0;

	vec_each (adapter, &host->adapters) {
		const struct shape_switch *leaf = switch_behind(shape, *adapter);

		if (leaf && sets_find(sets, leaf->index) == set)
			count++;
	}
	return count;
}

/* The set of switches that has most of the host's adapters; -1 if it is on none. */
static int
home_of(const struct shape *shape, unsigned *sets, const struct host *host)
{
	int home = -1, most = 0;

	vec_each (adapter, &host->adapters) {
		const struct shape_switch *leaf = switch_behind(shape, *adapter);

		if (!leaf)
			continue;

		unsigned set = sets_find(sets, leaf->index);
		int count = count_adapters_in_set(shape, sets, host, set);

		if (count > most) {
			most = count;
			home = (int)set;
		}
	}
	return home;
}

static void
add_leaves(struct slurm_tree *tree, const struct shape *shape, const host_list *hosts)
{
	unsigned *sets = join_rails(shape);
	struct branch *leaves = xcalloc(shape->switches.count, sizeof *leaves);

	vec_each (host, hosts) {
		int home = home_of(shape, sets, *host);

		if (home >= 0 && is_plain_name((*host)->name))
			vec_push(&leaves[home].children, (*host)->name);
		else
			tree->left_out++;
	}
	vec_each (leaf, &shape->switches)
		leaves[sets_find(sets, (*leaf)->index)].switches++;
	vec_each (each, &shape->switches) {
		const struct shape_switch *leaf = *each;

		if (!leaves[leaf->index].children.count)
			continue;

		/* A line has hosts or switches, never both, so a spine's hosts get their own. */
		struct branch *branch =
			add_branch(tree,
				   arena_printf(&tree->arena, "%s%s", leaf->name,
						leaf->tier > TIER_LEAF ? "-hosts" : ""),
				   true);

		branch->children = leaves[leaf->index].children;
		branch->switches = leaves[leaf->index].switches;
		branch->pod = leaf->pod && leaf->pod->spines.count ? leaf->pod : NULL;
	}
	free(leaves);
	free(sets);
}

static void
add_upper_tiers(struct slurm_tree *tree, const struct shape *shape)
{
	size_t leaves = tree->branches.count;
	const switch_list *cores = &shape->tiers[TIER_CORE];
	name_list tops = { 0 };

	vec_each (pod, &shape->pods) {
		struct branch *spines = NULL;

		for (size_t i = 0; i < leaves; i++) {
			if (tree->branches.items[i]->pod != *pod)
				continue;
			if (!spines) {
				spines = add_branch(tree, (*pod)->spines.items[0]->name, false);
				spines->switches = (*pod)->spines.count;
				vec_push(&tops, spines->name);
			}
			vec_push(&spines->children, tree->branches.items[i]->name);
		}
	}
	for (size_t i = 0; i < leaves; i++)
		if (!tree->branches.items[i]->pod)
			vec_push(&tops, tree->branches.items[i]->name);
	if (tops.count < 2) {
		vec_free(&tops);
		return;
	}

	struct branch *root =
		add_branch(tree, cores->count ? cores->items[0]->name : "fabric", false);

	root->switches = cores->count;
	root->children = tops;
}

static void
add_remark(struct text *out, const struct branch *branch, const char *indent)
{
	if (!branch->switches)
		text_printf(out,
			    "%s# This is no switch: it joins the others, so that a job may span "
			    "them.\n",
			    indent);
	else if (branch->switches > 1)
		text_printf(out, "%s# This stands for %zu switches%s.\n", indent, branch->switches,
			    branch->holds_hosts ? ", which carry the rails of the same hosts" : "");
}

static void
write_tree(struct fabric *fabric, const struct fabric_scope *scope, bool as_yaml, struct text *out)
{
	struct shape *part = shape_hold_part(fabric, scope);
	const struct shape *shape = shape_of(fabric);
	struct slurm_tree tree = { 0 };

	add_leaves(&tree, shape, &part->hosts);
	add_upper_tiers(&tree, shape);
	text_add(out, "# Made by ibscope. Host names are the first words of the adapters' "
		      "descriptions.\n");
	if (part->unnamed.count)
		text_printf(out, "# Left out: %zu adapter%s without a host name.\n",
			    part->unnamed.count, plural(part->unnamed.count));
	if (tree.left_out)
		text_printf(out,
			    "# Left out: %zu host%s on no switch or with a name that Slurm cannot "
			    "take.\n",
			    tree.left_out, plural(tree.left_out));
	if (as_yaml)
		text_printf(
			out,
			"- topology: fabric\n  cluster_default: true\n  tree:\n    switches:%s\n",
			tree.branches.count ? "" : " []");
	vec_each (each, &tree.branches) {
		struct branch *branch = *each;

		add_remark(out, branch, as_yaml ? "      " : "");
		if (as_yaml)
			text_printf(out, "      - switch: \"%s\"\n        %s: \"", branch->name,
				    branch->holds_hosts ? "nodes" : "children");
		else
			text_printf(out, "SwitchName=%s %s=", branch->name,
				    branch->holds_hosts ? "Nodes" : "Switches");
		host_ranges_add(out, &branch->children);
		text_add(out, as_yaml ? "\"\n" : "\n");
		vec_free(&branch->children);
	}
	vec_free(&tree.branches);
	text_map_free(&tree.names);
	arena_free(&tree.arena);
	shape_release(part);
}

void
slurm_write_conf(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	write_tree(fabric, scope, false, out);
}

void
slurm_write_yaml(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	write_tree(fabric, scope, true, out);
}
