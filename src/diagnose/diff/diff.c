#include "base/packing.h"
#include "diagnose/diff/diff_parts.h"
#include "fabric/names.h"

enum { WHOLE_NODE = -1 };

const char *
change_kind_name(enum change_kind kind)
{
	static const char *const names[] = {
		[CHANGE_CABLE_GONE] = "cable-gone",
		[CHANGE_CABLE_NEW] = "cable-new",
		[CHANGE_CABLE_MOVED] = "cable-moved",
		[CHANGE_CABLES_SWAPPED] = "cables-swapped",
		[CHANGE_CABLE_REPLACED] = "cable-replaced",
		[CHANGE_NODE_GONE] = "node-gone",
		[CHANGE_NODE_NEW] = "node-new",
		[CHANGE_NODE_SILENT] = "node-silent",
		[CHANGE_NODE_ANSWERS] = "node-answers",
		[CHANGE_SWITCH_REPLACED] = "switch-replaced",
		[CHANGE_ADAPTER_REPLACED] = "adapter-replaced",
		[CHANGE_RENAMED] = "renamed",
		[CHANGE_LID] = "lid",
		[CHANGE_WIDTH] = "width",
		[CHANGE_SPEED] = "speed",
		[CHANGE_STATE] = "state",
		[CHANGE_ERRORS] = "errors",
		[CHANGE_PARTITIONS] = "partitions",
		[CHANGE_ROUTES] = "routes",
		[CHANGE_FIRMWARE] = "firmware",
	};

	return names[kind];
}

struct change *
change_add(struct comparison *comparison, enum change_kind kind, enum tone tone, const char *format,
	   ...)
{
	struct changes *changes = comparison->changes;

	vec_push(
		&changes->list,
		(struct change){ kind, tone, .message = arena_arguments(&changes->arena, format) });
	return vec_last(&changes->list);
}

void
change_set_what(struct comparison *comparison, const char *format, ...)
{
	struct changes *changes = comparison->changes;

	vec_last(&changes->list)->what = arena_arguments(&changes->arena, format);
}

static struct change_end *
add_end(struct comparison *comparison, const struct node *node, int port, bool is_present)
{
	struct change *change = vec_last(&comparison->changes->list);
	struct change_end *end = &change->ends[change->end_count++];

	*end = (struct change_end){ node->guid, port,
				    arena_string(&comparison->changes->arena, node->name), NULL,
				    NULL };
	if (port != WHOLE_NODE && node->ports[port].label)
		end->label = arena_string(&comparison->changes->arena, node->ports[port].label);
	if (!is_present || change->jump.kind != JUMP_NONE)
		return end;
	if (port == WHOLE_NODE)
		change->jump = jump_to_node(node);
	else
		change->jump = jump_to_port(&node->ports[port]);
	return end;
}

struct change_end *
change_add_port(struct comparison *comparison, const struct side *side, const struct port *port)
{
	if (side == &comparison->now)
		return add_end(comparison, port->node, port->number, true);

	const struct port *now = counterpart(side, port);

	if (now)
		return add_end(comparison, now->node, port->number, true);
	return add_end(comparison, port->node, port->number, false);
}

void
change_add_node(struct comparison *comparison, const struct side *side, const struct node *node)
{
	add_end(comparison, node, WHOLE_NODE, side == &comparison->now);
}

static uint64_t
place_key(uint64_t guid, int port)
{
	const uint64_t place[] = { guid, (uint64_t)port };

	return hash_bytes(0, place, sizeof place);
}

static void
index_place(struct changes *changes, struct change *change, uint64_t guid, int port)
{
	if (!map_get(&changes->by_place, place_key(guid, port)))
		map_put(&changes->by_place, place_key(guid, port), change);
}

static void
index_by_place(struct changes *changes)
{
	vec_each (change, &changes->list) {
		for (size_t i = 0; i < change->end_count; i++) {
			index_place(changes, change, change->ends[i].guid, change->ends[i].port);
			index_place(changes, change, change->ends[i].guid, WHOLE_NODE);
		}
	}
}

/* Within one tone they keep the order in which they were found: cables first, by name. */
static void
sort_and_index(struct changes *changes)
{
	static const enum tone order[] = { TONE_ERROR, TONE_WARNING, TONE_PLAIN };
	struct changes found = *changes;

	changes->list = (__typeof__(changes->list)){ 0 };
	for (size_t i = 0; i < COUNT(order); i++)
		vec_each (change, &found.list)
			if (change->tone == order[i])
				vec_push(&changes->list, *change);
	vec_free(&found.list);
	index_by_place(changes);
}

static void
side_start(struct side *side, struct fabric *fabric, struct side *other)
{
	size_t count = fabric->nodes.count + 1;

	*side = (struct side){ fabric, other, xcalloc(count, sizeof *side->match),
			       xcalloc(count, sizeof(bool)), xcalloc(count, sizeof(bool)) };
}

static void
side_free(struct side *side)
{
	free(side->match);
	free(side->replaced);
	free(side->told);
}

void
diff_fabrics(struct fabric *old, struct fabric *now, struct changes *changes)
{
	struct comparison comparison = { .changes = changes };
	struct node *const *sorted = fabric_sorted(old);

	changes_free(changes);
	side_start(&comparison.old, old, &comparison.now);
	side_start(&comparison.now, now, &comparison.old);
	match_nodes(&comparison);
	compare_cables(&comparison);
	compare_presence(&comparison);
	for (size_t i = 0; i < old->nodes.count; i++) {
		if (!comparison.old.match[sorted[i]->index])
			continue;
		compare_identity(&comparison, sorted[i]);
		compare_contents(&comparison, sorted[i]);
		compare_hardware(&comparison, sorted[i]);
	}
	sort_and_index(changes);
	side_free(&comparison.old);
	side_free(&comparison.now);
}

void
changes_free(struct changes *changes)
{
	vec_free(&changes->list);
	map_free(&changes->by_place);
	arena_free(&changes->arena);
	*changes = (struct changes){ 0 };
}

static void
pack_change(FILE *out, const struct change *change)
{
	pack_value(out, change->kind);
	pack_string(out, change->message);
	pack_string(out, change->what);
	pack_value(out, change->tone);
	pack_value(out, change->jump);
	pack_value(out, change->end_count);
	for (size_t i = 0; i < change->end_count; i++) {
		pack_value(out, change->ends[i].guid);
		pack_value(out, change->ends[i].port);
		pack_string(out, change->ends[i].name);
		pack_string(out, change->ends[i].label);
		pack_string(out, change->ends[i].was);
	}
}

static struct change
unpack_change(const char **at)
{
	struct change change = { 0 };

	unpack_value(at, change.kind);
	change.message = unpack_string(at);
	change.what = unpack_string(at);
	unpack_value(at, change.tone);
	unpack_value(at, change.jump);
	unpack_value(at, change.end_count);
	for (size_t i = 0; i < change.end_count; i++) {
		unpack_value(at, change.ends[i].guid);
		unpack_value(at, change.ends[i].port);
		change.ends[i].name = unpack_string(at);
		change.ends[i].label = unpack_string(at);
		change.ends[i].was = unpack_string(at);
	}
	return change;
}

void
changes_pack(const struct changes *changes, FILE *out)
{
	pack_value(out, changes->list.count);
	vec_each (change, &changes->list)
		pack_change(out, change);
}

void
changes_unpack(struct changes *changes, const char *bytes)
{
	size_t count;

	changes_free(changes);
	unpack_value(&bytes, count);
	for (size_t i = 0; i < count; i++)
		vec_push(&changes->list, unpack_change(&bytes));
	index_by_place(changes);
}

void
diff_fabrics_packed(struct fabric *old, struct fabric *now, FILE *out)
{
	struct changes changes = { 0 };

	diff_fabrics(old, now, &changes);
	changes_pack(&changes, out);
	changes_free(&changes);
}

const struct change *
change_at_port(const struct changes *changes, const struct port *port)
{
	if (!changes)
		return NULL;
	return map_get(&changes->by_place, place_key(port->node->guid, port->number));
}

const struct change *
change_at_node(const struct changes *changes, const struct node *node)
{
	if (!changes)
		return NULL;
	return map_get(&changes->by_place, place_key(node->guid, WHOLE_NODE));
}

const char *
change_lost_peer(const struct changes *changes, const struct port *port)
{
	const struct change *change = change_at_port(changes, port);

	for (size_t i = 0; change && i < change->end_count; i++)
		if (change->ends[i].guid == port->node->guid &&
		    change->ends[i].port == port->number)
			return change->ends[i].was;
	return NULL;
}
