#include "locate/word.h"

#include <ctype.h>

#include "fabric/name_match.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/short_name.h"
#include "fabric/target.h"
#include "locate/newcomers.h"
#include "locate/short_names.h"
#include "locate/walk.h"

/* A word that would take more nodes or more questions to the SA than this is left to a discovery.
 */
enum { MOST_NODES = 32, MOST_RIVALS = 28 };

/* The nodes that the word named at the latest discovery, if it was a whole name or host. */
static void
list_hinted_nodes(struct fabric *hinted, const char *word, node_list *nodes)
{
	struct name_match match = { 0 };
	struct word *whole = word_set_add(&match.whole.hosts, word, strlen(word));

	name_match_find_whole(&match.whole.hosts, hinted);
	if (whole->found)
		each_node (node, hinted)
			if (name_match_node(&match, node))
				vec_push(nodes, node);
	name_match_free(&match);
}

/* Descriptions that the word would name too, should a node have taken one since. */
struct rivals {
	VEC(const char *) descriptions;
	struct map listed;
	struct arena *arena;
};

static void
add_rival(struct rivals *rivals, const char *description)
{
	uint64_t key = hash_string(description);

	if (map_get(&rivals->listed, key))
		return;
	map_put(&rivals->listed, key, rivals);
	vec_push(&rivals->descriptions, arena_string(rivals->arena, description));
}

/* After "gpu7 mlx5_1" comes "gpu7 mlx5_2". */
static void
add_next_adapter(struct rivals *rivals, struct text *description, size_t host_length)
{
	size_t stem = description->length;

	while (stem > host_length && isdigit((unsigned char)description->data[stem - 1]))
		stem--;
	if (stem == description->length || description->data[host_length] != ' ')
		return;

	unsigned long next = strtoul(description->data + stem, NULL, 10) + 1;

	text_truncate(description, stem);
	text_add_decimal(description, next);
	add_rival(rivals, description->data);
}

/* Where the host stands in the description. NULL if it has none, or is a chip of a director. */
static const char *
find_host(const struct node *node, size_t *length)
{
	if (!node->host || (is_switch(node) && strcmp(node->host, node->name_claims.stem)))
		return NULL;
	*length = strlen(node->host);
	return strstr(node->description, node->host);
}

/*
 * The SA matches only whole descriptions. So it is asked for the host in each form that a node of
 * the same kind had: "HOST mlx5_0", "HOST HCA-1", "MF0;HOST:MQM8700/U1".
 */
static void
add_forms_of_host(struct rivals *rivals, struct fabric *hinted, const char *host, bool of_switches)
{
	struct text description = { 0 };

	each_node (node, hinted) {
		size_t length;
		const char *at = is_switch(node) == of_switches ? find_host(node, &length) : NULL;

		if (!at)
			continue;
		text_clear(&description);
		text_add_bytes(&description, node->description, (size_t)(at - node->description));
		text_add(&description, host);
		text_add(&description, at + length);
		add_rival(rivals, description.data);
		if (!of_switches)
			add_next_adapter(rivals, &description, strlen(host));
	}
	text_free(&description);
}

static void
list_rivals(struct rivals *rivals, struct fabric *hinted, const char *word, const node_list *nodes)
{
	const struct node *first = nodes->items[0];

	add_rival(rivals, word);
	if (!strchr(word, ' '))
		add_forms_of_host(rivals, hinted, first->host ? first->host : first->name,
				  is_switch(first));
}

/* What the hints say of a name. It takes a pass over all of them, so it is worked out once. */
struct hinted_name {
	struct hinted_name *next;
	const char *word;
	node_list nodes;
	VEC(const char *) rivals;
};

static const struct hinted_name *
hinted_name_of(struct locator *locator, const char *word)
{
	struct fabric *hinted = locator_hints(locator)->fabric;
	struct arena *arena = &locator->arena;
	struct rivals rivals = { .arena = arena };
	node_list nodes = { 0 };

	for (const struct hinted_name *known = locator->names; known; known = known->next)
		if (!strcmp(known->word, word))
			return known;
	if (hinted)
		list_hinted_nodes(hinted, word, &nodes);
	if (nodes.count)
		list_rivals(&rivals, hinted, word, &nodes);

	struct hinted_name *name = arena_alloc(arena, sizeof *name);

	name->next = locator->names;
	name->word = arena_string(arena, word);
	name->nodes.count = nodes.count;
	name->nodes.items = arena_copy(arena, nodes.items, nodes.count * sizeof *nodes.items);
	name->rivals.count = rivals.descriptions.count;
	name->rivals.items = arena_copy(arena, rivals.descriptions.items,
					name->rivals.count * sizeof *name->rivals.items);
	vec_free(&nodes);
	vec_free(&rivals.descriptions);
	map_free(&rivals.listed);
	return locator->names = name;
}

static bool
is_description_of_any(const node_list *nodes, const char *description)
{
	vec_each (node, nodes)
		if (!strcmp((*node)->description, description))
			return true;
	return false;
}

static enum search
expect(enum holders holders, enum holders expected)
{
	if (holders == HOLDERS_AWAITED)
		return SEARCH_WAITING;
	return holders == expected ? SEARCH_DONE : SEARCH_FAILED;
}

/* The node-name map may give the name to a node that was down at the latest discovery. */
static enum search
rule_out_mapped_rivals(struct locator *locator, const char *word)
{
	const struct name_map *names = locator->fabric->names;
	enum search search = SEARCH_DONE;
	const uint8_t *record;
	size_t asked = 0;

	for (size_t i = 0; names && i < names->guids.count; i++) {
		struct node_key key = { .node_guid = names->guids.items[i] };

		if (roster_node(&locator->hints, key.node_guid) ||
		    !strcasestr(name_map_get(names, key.node_guid), word))
			continue;
		if (++asked > MOST_RIVALS)
			return SEARCH_FAILED;
		search = search_both(search, expect(node_records_find(&locator->sa, key, &record),
						    HOLDERS_NONE));
	}
	return search;
}

/* Has the SA confirm that the word names no more than the nodes that it did. */
static enum search
rule_out_rivals(struct locator *locator, const struct hinted_name *name)
{
	const node_list *nodes = &name->nodes;
	enum search search = rule_out_mapped_rivals(locator, name->word);
	const uint8_t *record;

	if (name->rivals.count > MOST_RIVALS)
		return SEARCH_FAILED;
	vec_each (rival, &name->rivals) {
		struct node_key key = { .description = *rival };

		if (search != SEARCH_FAILED && !is_description_of_any(nodes, *rival))
			search = search_both(search,
					     expect(node_records_find(&locator->sa, key, &record),
						    HOLDERS_NONE));
	}
	/* A mapped name often hides a description that hundreds of nodes share. */
	vec_each (node, nodes)
		if (search != SEARCH_FAILED &&
		    (!is_factory_description((*node)->description) ||
		     !name_map_get(locator->fabric->names, (*node)->guid)))
			search = search_both(search,
					     expect(node_records_of_namesakes(&locator->sa, *node),
						    HOLDERS_ONE));
	return search;
}

/* A hint is believed only if the node with its GUID still has its description. */
static enum search
visit_hinted_node(struct locator *locator, const struct node *hint)
{
	struct port *port;
	enum search search = locate_guid(locator, hint->guid, &port);

	if (search == SEARCH_DONE)
		search = locate_whole_node(locator, port->node);
	if (search != SEARCH_DONE)
		return search;
	if (!is_same_node(hint, port->node))
		return SEARCH_FAILED;
	return locator->fabric->spreading ? SEARCH_DONE : short_name_settle(locator, port->node);
}

/* A short name with the tail of a GUID stands for one node, however many share the rest. */
static bool
is_name_with_tail(const char *word, const node_list *nodes)
{
	return nodes->count == 1 && !short_name_is_plain(nodes->items[0]) &&
	       !strcmp(nodes->items[0]->brief_name, word);
}

static enum search
locate_name(struct locator *locator, const char *word)
{
	const struct hinted_name *name = hinted_name_of(locator, word);
	enum search search = SEARCH_DONE;

	if (!name->nodes.count || name->nodes.count > MOST_NODES)
		return SEARCH_FAILED;

	const struct node *first = name->nodes.items[0];
	bool is_host = !is_switch(first) && !strchr(word, ' ');

	if (is_host && locator->hints_age_us > HOST_HINTS_LAST_US)
		return SEARCH_FAILED;
	if (!is_name_with_tail(word, &name->nodes))
		search = rule_out_rivals(locator, name);
	vec_each (node, &name->nodes)
		if (search != SEARCH_FAILED)
			search = search_both(search, visit_hinted_node(locator, *node));
	if (search == SEARCH_DONE && is_host)
		newcomers_note_host(locator, word, fabric_node(locator->fabric, first->guid));
	return search;
}

static enum search
locate_address(struct locator *locator, const char *word)
{
	enum search search = SEARCH_FAILED;
	struct directed_route route;
	struct port *port = NULL;
	struct error unused;
	uint64_t number;

	if (looks_like_route(word) && route_parse(word, &route, &unused))
		search = walk_route(locator->fabric, &route, &port);
	else if (address_lid(word, &number))
		search = locate_lid(locator, (unsigned)number, &port);
	else if (address_guid(word, &number))
		search = locate_guid(locator, number, &port);
	if (search != SEARCH_DONE)
		return search;
	return port ? locate_whole_node(locator, port->node) : SEARCH_FAILED;
}

enum search
locate_word(struct locator *locator, const char *word)
{
	enum search search = *word ? walk_start(locator->fabric) : SEARCH_FAILED;
	struct target target;
	struct error err;

	locator->has_located = true;
	if (search != SEARCH_DONE)
		return search;
	search = looks_like_address(word) ? locate_address(locator, word)
					  : locate_name(locator, word);
	if (search != SEARCH_DONE)
		return search;
	/* A host of several adapters is no one node, but all of them are there. */
	if (!target_find(locator->fabric, word, &target, &err))
		return err.kind == ERROR_NOT_FOUND ? SEARCH_FAILED : SEARCH_DONE;
	if (!locator->first_target)
		locator->first_target = target.port ? target.port : node_main_port(target.node);
	return SEARCH_DONE;
}
