/* Adapters as parts of hosts, and hosts as members of families. */
#include <ctype.h>

#include "base/text_map.h"
#include "shape/cables.h"
#include "shape/parts.h"

struct name_key {
	char text[256];
	size_t length;
};

/* The name in lower case. */
static struct name_key
name_key(const char *name, bool with_digits)
{
	struct name_key key = { .length = 0 };

	for (; *name && key.length < sizeof key.text; name++)
		if (with_digits || !isdigit((unsigned char)*name))
			key.text[key.length++] = (char)tolower((unsigned char)*name);
	return key;
}

bool
is_same_family(const char *name, const char *other)
{
	struct name_key first = name_key(name, false), second = name_key(other, false);

	return first.length == second.length && !memcmp(first.text, second.text, first.length);
}

static struct host *
host_for(struct shape *shape, struct text_map *by_name, const char *name)
{
	struct name_key key = name_key(name, true);
	struct host *host = text_map_get(by_name, key.text, key.length);

	if (!host) {
		host = arena_alloc(&shape->arena, sizeof *host);
		host->name = name;
		text_map_put(by_name, key.text, key.length, host);
		arena_push(&shape->arena, &shape->hosts, host);
	}
	return host;
}

/* How many slots most hosts fill. It holds even where each host has lost a different adapter. */
static unsigned
common_slots(struct shape *shape, const struct host_family *family)
{
	struct map by_slot = { 0 };
	size_t majority = family->hosts.count / 2 + 1;
	unsigned common = 0;

	vec_each (host, &family->hosts) {
		vec_each (adapter, &(*host)->adapters) {
			uint64_t slot = shape_slot_of(shape, *adapter);
			struct slot_use {
				const struct host *last;
				size_t hosts;
			} *use = map_get(&by_slot, slot);

			if (!use)
				map_put(&by_slot, slot,
					use = arena_alloc(&shape->arena, sizeof *use));
			if (use->last == *host)
				continue;
			use->last = *host;
			use->hosts++;
			if (use->hosts == majority)
				common++;
		}
	}
	map_free(&by_slot);
	return common;
}

static void
find_usual_adapters(struct shape *shape, struct host_family *family)
{
	unsigned votes[MOST_PORTS + 1] = { 0 }, usual = 0, slots = common_slots(shape, family);

	vec_each (host, &family->hosts) {
		unsigned count = (unsigned)MIN((*host)->adapters.count, MOST_PORTS);

		votes[count]++;
		if (votes[count] > votes[usual] || (votes[count] == votes[usual] && count > usual))
			usual = count;
	}
	family->usual_adapters = MAX(usual, slots);
	family->is_uniform = slots >= usual || votes[usual] * 2 > family->hosts.count;
}

static void
find_families(struct shape *shape)
{
	struct text_map by_key = { 0 };

	vec_each (host, &shape->hosts) {
		struct name_key key = name_key((*host)->name, false);
		struct host_family *family = text_map_get(&by_key, key.text, key.length);

		if (!family) {
			family = arena_alloc(&shape->arena, sizeof *family);
			text_map_put(&by_key, key.text, key.length, family);
		}
		(*host)->family = family;
		arena_push(&shape->arena, &family->hosts, *host);
	}
	vec_each (host, &shape->hosts)
		if ((*host)->family->hosts.items[0] == *host)
			find_usual_adapters(shape, (*host)->family);
	text_map_free(&by_key);
}

static void
number_slot_words(struct shape *shape, struct node *const *sorted)
{
	struct text_map first_roles = { 0 };

	for (size_t i = 0; i < shape->node_count; i++) {
		const char *word = slot_word(sorted[i]);
		struct node_role *role = &shape->roles[sorted[i]->index];
		const struct node_role *first = text_map_get(&first_roles, word, strlen(word));

		role->slot_word = first ? first->slot_word : (uint32_t)i + 1;
		if (!first)
			text_map_put(&first_roles, word, strlen(word), role);
	}
	text_map_free(&first_roles);
}

void
hosts_find(struct shape *shape, struct node *const *sorted)
{
	struct text_map by_name = { 0 };

	number_slot_words(shape, sorted);
	for (size_t i = 0; i < shape->node_count; i++) {
		struct node *node = sorted[i];
		struct node_role *role = &shape->roles[node->index];

		if (node->lost || is_switch(node) || role->is_built_in)
			continue;
		if (node->type == NODE_ROUTER)
			arena_push(&shape->arena, &shape->routers, node);
		else if (node->host)
			role->host = host_for(shape, &by_name, node->host);
		else
			arena_push(&shape->arena, &shape->unnamed, node);
		each_port (port, node) {
			if (!stands_for_cable(shape, port))
				continue;
			if (role->host)
				arena_push(&shape->arena, &role->host->adapters, port);
			/* The switches have counted all but those from adapter to adapter. */
			if (!is_switch(port->peer->node) && is_cable_start(shape, port))
				shape->cable_count++;
		}
	}
	text_map_free(&by_name);
	find_families(shape);
}
