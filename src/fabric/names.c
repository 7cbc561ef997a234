#include "fabric/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/natural_order.h"
#include "base/parse.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "fabric/short_name.h"

static bool
starts_with_word(const char *string, const char *word)
{
	size_t length = strlen(word);

	return !strncmp(string, word, length) && (!string[length] || strchr(" .", string[length]));
}

bool
is_factory_description(const char *description)
{
	return !description || !description[strspn(description, " ")] ||
	       strstr(description, "Mellanox Technologies") || strstr(description, "QLogic ") ||
	       strstr(description, "InfiniHost") || starts_with_word(description, "localhost") ||
	       starts_with_word(description, "ubuntu") || starts_with_word(description, "(none)");
}

/* "gpu017 mlx5_2" names a host and its adapter, and "MF0;leaf7:MQM8700/U1" a switch. */
static const char *
host_word(struct fabric *fabric, const struct node *node, const char *name)
{
	if (is_switch(node)) {
		const char *start = strchr(name, ';'), *end = start ? strchr(start, ':') : NULL;

		if (!end || end == start + 1)
			return NULL;
		return arena_prefix(&fabric->arena, start + 1, (size_t)(end - start - 1));
	}
	if (is_factory_description(name))
		return NULL;
	if (!strchr(name, ' '))
		return name;
	return arena_prefix(&fabric->arena, name, strcspn(name, " "));
}

/* Every node has this name at first, so it is made without printf. */
static const char *
name_by_guid(struct fabric *fabric, const struct node *node)
{
	struct text name = { 0 };

	text_add(&name, "0x");
	text_add_hex(&name, node->guid, 16);
	return arena_take(&fabric->arena, &name);
}

void
node_describe(struct fabric *fabric, struct node *node, const uint8_t *description)
{
	char sent[SMP_DATA_SIZE + 1] = "";

	if (description)
		memcpy(sent, description, SMP_DATA_SIZE);
	if (description && node->description && !strcmp(sent, node->description))
		return;
	node->description = description ? arena_string(&fabric->arena, sent) : NULL;
	node->says_aggregation = strstr(sent, "Aggregation Node") != NULL;
	fabric->order_stale = true;
	fabric->revision++;

	const char *name = name_map_get(fabric->names, node->guid), *trimmed = trim(sent);

	if (!name && *trimmed) {
		if (node->description && !strcmp(trimmed, node->description))
			name = node->description;
		else
			name = arena_string(&fabric->arena, trimmed);
	}
	node->host = name ? host_word(fabric, node, name) : NULL;
	node->name = name ? name : name_by_guid(fabric, node);
	short_name_assign(fabric, node);
}

bool
is_same_machine(const struct node *a, const struct node *b)
{
	return a == b || (a->host && b->host && !strcasecmp(a->host, b->host));
}

struct phrase
port_phrase(const struct port *port)
{
	const char *name = port->node->brief_name;
	struct phrase out;

	/* An adapter's is its PCI address, which nobody finds a cable by. */
	if (port->label && is_switch(port->node))
		snprintf(out.text, sizeof out.text, "%s port %u (%s)", name, port->number,
			 port->label);
	else
		snprintf(out.text, sizeof out.text, "%s port %u", name, port->number);
	return out;
}

struct phrase
gap_phrase(const struct port *port)
{
	static const char *const forms[][2] = {
		[GAP_NONE] = { "nothing is known of the node behind", "" },
		[GAP_PROBING] = { "waiting for the node behind", "" },
		[GAP_MUTE] = { "no reply from the node behind", "" },
		[GAP_TOO_FAR] = { "the node behind", " is more than 63 hops away" },
		[GAP_NONSENSE] = { "the node behind", " gives a NodeInfo that cannot be true" },
	};
	struct phrase out;

	snprintf(out.text, sizeof out.text, "%s %.240s%s", forms[port->gap][0],
		 port_phrase(port).text, forms[port->gap][1]);
	return out;
}

static int
order_nodes(const struct node *a, const struct node *b)
{
	/* Nodes whose names are still to come stay out of the way. */
	int order = COMPARE(!a->description, !b->description);

	if (!order && a != b)
		order = compare_naturally(a->name, b->name);
	if (order)
		return order;
	return a->guid != b->guid ? COMPARE(a->guid, b->guid) : COMPARE(a->index, b->index);
}

int
compare_nodes(const void *a, const void *b)
{
	return order_nodes(*(struct node *const *)a, *(struct node *const *)b);
}

int
compare_ports(const void *a, const void *b)
{
	const struct port *first = *(struct port *const *)a, *second = *(struct port *const *)b;

	if (first->node == second->node)
		return COMPARE(first->number, second->number);
	return order_nodes(first->node, second->node);
}

struct node *const *
fabric_sorted(struct fabric *fabric)
{
	while (fabric->sorted.count < fabric->nodes.count)
		vec_push(&fabric->sorted, fabric->nodes.items[fabric->sorted.count]);
	if (fabric->order_stale) {
		vec_sort(&fabric->sorted, compare_nodes);
		for (size_t i = 0; i < fabric->sorted.count; i++)
			fabric->sorted.items[i]->rank = (uint32_t)i;
	}
	fabric->order_stale = false;
	return fabric->sorted.items;
}

void
host_ports(struct fabric *fabric, const char *host, port_list *ports)
{
	each_node (node, fabric)
		if (!is_switch(node) && node->host && !strcasecmp(node->host, host))
			each_port (port, node)
				vec_push(ports, port);
	vec_sort(ports, compare_ports);
}

bool
fabric_locate(struct fabric *fabric, struct jump place, struct node **node, struct port **port)
{
	*node = NULL;
	*port = NULL;
	if (place.kind == JUMP_LID && place.id < FIRST_MULTICAST_LID)
		*port = fabric_port_by_lid(fabric, (unsigned)place.id);
	else if (place.kind == JUMP_GUID)
		*port = fabric_port_by_guid(fabric, place.id);
	if (*port) {
		*node = (*port)->node;
		if (is_switch(*node))
			*port = NULL;
		return true;
	}
	if (place.kind != JUMP_NONE && place.kind != JUMP_LID)
		*node = fabric_node(fabric, place.id);
	if (*node && place.kind == JUMP_PORT && place.port <= (*node)->port_count &&
	    (place.port || is_switch(*node)))
		*port = &(*node)->ports[place.port];
	return *node != NULL;
}

static const char *
name_place(void *context, struct jump place)
{
	struct node *node;
	struct port *port;

	return fabric_locate(context, place, &node, &port) ? node->name : NULL;
}

static const char *
name_place_shortly(void *context, struct jump place)
{
	struct node *node;
	struct port *port;

	return fabric_locate(context, place, &node, &port) ? node->brief_name : NULL;
}

static struct jump
follow_path(void *context, const uint8_t *path, unsigned hops)
{
	unsigned followed;
	const struct port *at = route_follow(context, path, hops, &followed);

	return at && followed == hops ? jump_to_node(at->node) : (struct jump){ 0 };
}

struct namer
fabric_namer(struct fabric *fabric)
{
	return (struct namer){ fabric, name_place, name_place_shortly, follow_path };
}

const char *
gap_word(const struct port *port)
{
	if (port->gap == GAP_PROBING)
		return "asking";
	return port->gap == GAP_MUTE ? "no reply" : "unknown node";
}

void
fabric_list(struct fabric *fabric, bool switches, node_list *nodes)
{
	struct node *const *sorted = fabric_sorted(fabric);

	for (size_t i = 0; i < fabric->nodes.count; i++)
		if (is_switch(sorted[i]) == switches && !sorted[i]->lost)
			vec_push(nodes, sorted[i]);
}
