#include "plan/match.h"

#include <stdio.h>
#include <strings.h>

#include "base/parse.h"
#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "plan/spelling.h"
#include "shape/cables.h"

/* More nodes than this under one name are no device, and would make each look-up slow. */
enum { MOST_NODES_OF_A_DEVICE = 512, MOST_UNSPLIT_PORTS = 41 };

struct named {
	struct node *node;
	struct named *next;
	unsigned count; /* from here on */
};

static void
add_name(struct matcher *matcher, struct node *node, const char *name, size_t length)
{
	struct named *next = name_get(&matcher->by_name, name, length);

	if (!next || next->node != node)
		name_put(&matcher->by_name, name, length,
			 arena_copy(&matcher->arena,
				    &(struct named){ node, next, next ? next->count + 1 : 1 },
				    sizeof *next));
}

/* Both the whole, and its part that names the device: "leaf7" of "MF0;leaf7:MQM8700/U1". */
static void
add_names(struct matcher *matcher, struct node *node, const char *name)
{
	const char *semicolon = strchr(name, ';');

	if (is_factory_description(name))
		return;
	add_name(matcher, node, name, SIZE_MAX);
	if (is_switch(node) && semicolon) {
		add_name(matcher, node, semicolon + 1, strcspn(semicolon + 1, ":"));
	} else if (!is_switch(node)) {
		add_name(matcher, node, name, strcspn(name, " "));
		add_name(matcher, node, name, strcspn(name, " ."));
	}
}

/* A cable may be pulled while its row is on the screen. */
static void
remember_peers(struct matcher *matcher, const struct fabric *fabric)
{
	matcher->peers = arena_alloc(&matcher->arena, fabric->nodes.count * sizeof *matcher->peers);
	vec_each (node, &fabric->nodes) {
		size_t count = MAX((*node)->port_count, 1) + 1U;
		struct port **peers = arena_alloc(&matcher->arena, count * sizeof(struct port *));

		each_port (port, *node)
			peers[port->number] = port->peer;
		matcher->peers[(*node)->index] = peers;
	}
}

void
matcher_open(struct matcher *matcher, struct fabric *fabric, const struct map *adapter_names)
{
	*matcher = (struct matcher){ fabric, shape_hold(fabric), .adapter_names = adapter_names };
	remember_peers(matcher, fabric);
	each_node (node, fabric) {
		if (is_aggregation_node(node))
			continue;
		add_name(matcher, node, node->brief_name, SIZE_MAX);
		add_names(matcher, node, node->name);
		if (node->description && node->description != node->name)
			add_names(matcher, node, node->description);
	}
}

void
matcher_close(struct matcher *matcher)
{
	text_map_free(&matcher->by_name);
	arena_free(&matcher->arena);
	shape_release(matcher->shape);
	matcher->shape = NULL;
}

const void *
matcher_device(const struct matcher *matcher, const struct node *node)
{
	const struct shape_switch *as_switch = shape_switch_of(matcher->shape, node);
	const struct host *host = shape_host_of(matcher->shape, node);

	if (as_switch)
		return as_switch->box;
	return host ? (const void *)host : node;
}

static struct port *
standing_for(const struct matcher *matcher, struct port *port)
{
	struct port *first = cable_end_of(matcher->shape, port).first;

	return first ? first : port;
}

struct port *
matcher_far_end(const struct matcher *matcher, const struct port *port)
{
	if (!port || port->node->index >= matcher->shape->node_count)
		return NULL;

	struct port *peer = matcher->peers[port->node->index][port->number];

	return peer ? standing_for(matcher, peer) : NULL;
}

static struct port *
port_numbered(struct node *node, int number)
{
	return number >= 1 && number <= node->port_count ? &node->ports[number] : NULL;
}

static struct port *
port_labelled(struct node *node, const char *label)
{
	each_port (port, node)
		if (port->label && same_label(port->label, label))
			return port;
	return NULL;
}

/* The front of a label, "1/", is the one chip of the switch, and is often left out or added. */
static struct port *
port_labelled_otherwise(struct node *node, const char *name)
{
	char label[LONGEST_PORT_NAME + 8];
	int n[3];

	if (spelled_as(name, "sw#p#s#", n))
		snprintf(label, sizeof label, "1/%d/%d/%d", n[0], n[1], n[2]);
	else if (spelled_as(name, "sw#p#", n))
		snprintf(label, sizeof label, "1/%d/%d", n[0], n[1]);
	else
		snprintf(label, sizeof label, "1/%s", name);

	struct port *port = port_labelled(node, label);

	if (!port && starts_with(name, "1/"))
		port = port_labelled(node, name + strlen("1/"));
	return port;
}

/* Without labels, a port's number follows from its name only on some kinds of switch. */
static struct port *
port_without_label(struct matcher *matcher, struct node *node, const char *name)
{
	int n[2];

	if (node->port_count <= MOST_UNSPLIT_PORTS && spelled_as(name, "1/#", n))
		return port_numbered(node, n[0]);
	if (!shape_plane_of(matcher->shape, node) || !spelled_as(name, "sw#p#", n))
		return NULL;

	int cage = n[0], half = n[1];

	if (half < 1 || half > 2 || 2 * cage >= FIRST_FNM_PORT)
		return NULL;
	matcher->assumed_quantum_3 = true;
	return port_numbered(node, 2 * (cage - 1) + half);
}

static struct port *
switch_port(struct matcher *matcher, struct node *node, const struct port_spelling *spelling)
{
	const char *name = spelling->name;
	struct port *port = port_labelled(node, name);
	bool has_labels = node->port_count && node->ports[1].label;
	int number;

	if (spelling->ib_port >= 0)
		return *name ? NULL : port_numbered(node, spelling->ib_port);
	if (port)
		return port;
	if (spelled_as(name, "#", &number))
		return port_numbered(node, number);
	port = port_labelled_otherwise(node, name);
	if (port || has_labels)
		return port;
	return port_without_label(matcher, node, name);
}

/* "MF0;core01:MCS8500/L16/U2" is chip 2 of blade 16. */
static bool
is_in_slot(const struct node *node, const struct port_spelling *spelling)
{
	const char *slot = node->description ? strchr(node->description, '/') : NULL;
	int n[2];

	if (slot && spelled_as(slot, "/l#/u#", n))
		return n[0] == spelling->blade && (spelling->chip < 0 || n[1] == spelling->chip);
	if (spelling->blade >= 0)
		return false;
	return spelling->chip < 0 || !slot || !spelled_as(slot, "/u#", n) || n[0] == spelling->chip;
}

static struct match
match_switch(struct matcher *matcher, const struct named *named,
	     const struct port_spelling *spelling)
{
	struct match match = { NO_CHIP, named->node, NULL };
	const struct shape_switch *chosen = NULL;
	bool is_alone = !named->next && spelling->blade < 0;

	for (; named; named = named->next) {
		struct node *node = named->node;

		if (!is_switch(node) || !(is_alone || is_in_slot(node, spelling)))
			continue;
		if (chosen && chosen != shape_switch_of(matcher->shape, node))
			return (struct match){ .result = AMBIGUOUS };
		chosen = shape_switch_of(matcher->shape, node);

		/* Of an XDR switch's planes, the first that has a link is taken. */
		struct port *port = switch_port(matcher, node, spelling);

		if (port && (!match.port || !match.port->peer))
			match = (struct match){ MATCHED, node, standing_for(matcher, port) };
		else if (!match.port)
			match = (struct match){ NO_PORT, node, NULL };
	}
	if (match.result == NO_CHIP && spelling->blade < 0)
		match.result = NO_PORT;
	return match;
}

static bool
is_adapter_called(const struct node *node, const char *word)
{
	const char *sent = node->description ? strchr(node->description, ' ') : NULL;

	return !is_switch(node) &&
	       (!strcasecmp(adapter_word(node), word) || !strcasecmp(node->name, word) ||
		(sent && !strcasecmp(sent + 1, word)));
}

static struct match
adapter_port(const struct matcher *matcher, struct node *node, int number)
{
	struct port *port = number < 0 ? node_main_port(node) : port_numbered(node, number);

	if (!port)
		return (struct match){ NO_PORT, node, NULL };
	return (struct match){ MATCHED, node, standing_for(matcher, port) };
}

static struct match
match_adapter_called(const struct matcher *matcher, const struct named *named, const char *word,
		     int port)
{
	struct match match = { NO_ADAPTER, named->node, NULL };

	for (; named; named = named->next) {
		if (!is_adapter_called(named->node, word))
			continue;
		if (match.result != NO_ADAPTER)
			return (struct match){ .result = AMBIGUOUS };
		match = adapter_port(matcher, named->node, port);
	}
	return match;
}

/* A host's port n is mlx5_(n-1), or else HCA-n, unless the plan has a sheet of their names. */
static struct match
match_adapter_number(const struct matcher *matcher, const struct named *named, int number, int port)
{
	const char *given =
		matcher->adapter_names ? map_get(matcher->adapter_names, (uint64_t)number) : NULL;
	struct match match;
	char word[32];

	if (given)
		return match_adapter_called(matcher, named, given, port);
	snprintf(word, sizeof word, "mlx5_%d", number - 1);
	match = match_adapter_called(matcher, named, word, port);
	if (match.result != NO_ADAPTER)
		return match;
	snprintf(word, sizeof word, "HCA-%d", number);
	return match_adapter_called(matcher, named, word, port);
}

/* The spelling names an adapter, or else gives the label of one of its ports. */
static struct match
match_adapter_or_label(const struct matcher *matcher, const struct named *named,
		       const struct port_spelling *spelling)
{
	struct match match =
		match_adapter_called(matcher, named, spelling->name, spelling->ib_port);

	if (match.result != NO_ADAPTER)
		return match;
	for (; named; named = named->next) {
		const struct port *port = port_labelled(named->node, spelling->name);

		if (port)
			return adapter_port(matcher, named->node, port->number);
	}
	return *spelling->name ? match : (struct match){ .result = AMBIGUOUS };
}

static struct match
match_host(struct matcher *matcher, const struct named *named, const struct port_spelling *spelling,
	   bool names_adapter)
{
	struct node *only = named->next ? NULL : named->node;
	const char *name = spelling->name;
	int number, other;

	if (spelling->chip >= 0 && only && !*adapter_word(only))
		return adapter_port(matcher, only, spelling->ib_port);
	if (spelling->chip >= 0)
		return match_adapter_number(matcher, named, spelling->chip, spelling->ib_port);
	if (!*name && only)
		return adapter_port(matcher, only, spelling->ib_port);
	if (!*name && spelling->ib_port >= 0)
		return match_adapter_number(matcher, named, spelling->ib_port, -1);
	if (!spelled_as(name, "#", &number))
		return match_adapter_or_label(matcher, named, spelling);

	/* On a host's only adapter the number is a port, unless the adapter's name has a number. */
	bool is_numbered = only && (spelled_as(adapter_word(only), "mlx5_#", &other) ||
				    spelled_as(adapter_word(only), "hca-#", &other));
	bool has_own_ports = only && only->port_count > 1 &&
			     cable_end_of(matcher->shape, &only->ports[1]).plane_count == 1;

	if (only && (names_adapter || has_own_ports || (!is_numbered && number == 1)))
		return adapter_port(matcher, only, number);
	return match_adapter_number(matcher, named, number, -1);
}

struct match
matcher_find(struct matcher *matcher, const struct plan_end *end)
{
	struct port_spelling spelling = spelling_read(end->device, end->port);
	const struct named *named = name_get(&matcher->by_name, end->device, SIZE_MAX);
	struct named by_guid = { .count = 1 };
	uint64_t guid = end->guid;
	/* A name outlasts the replacement of a device, so a GUID beside it only settles doubts. */
	bool takes_guid = guid && (!named || named->next);

	if (takes_guid || (!named && parse_guid(end->device, &guid)))
		by_guid.node = fabric_node(matcher->fabric, guid);
	if (by_guid.node && !by_guid.node->lost)
		named = &by_guid;
	if (!named)
		named = name_get(&matcher->by_name, end->device, strcspn(end->device, "."));
	if (end->name_repeats || (named && named->count > MOST_NODES_OF_A_DEVICE))
		return (struct match){ .result = AMBIGUOUS };
	if (!named)
		return (struct match){ .result = NO_DEVICE };
	if (is_switch(named->node))
		return match_switch(matcher, named, &spelling);
	return match_host(matcher, named, &spelling, named == &by_guid || strchr(end->device, ' '));
}
