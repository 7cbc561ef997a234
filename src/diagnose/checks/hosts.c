/* A host should have the adapters that the others of its family have, and a rail all its leaves. */
#include "diagnose/hosts.h"
#include "diagnose/checks/checks.h"
#include "fabric/names.h"
#include "shape/pattern.h"

enum { LEAST_FAMILY = 3 };

struct hosts {
	struct map absent_leaves; /* by host: the finding about one of its leaves */
};

/* What a host lacks, as far as its neighbours tell. */
struct search {
	struct checkup *checkup;
	const struct host *host;
	struct finding *finding;
	unsigned wanted, unnamed;
	port_list found; /* adapters of other hosts */
};

static struct shape_switch *
leaf_of(const struct shape *shape, const struct port *adapter)
{
	return adapter->peer ? shape_switch_of(shape, adapter->peer->node) : NULL;
}

static bool
has_slot(const struct shape *shape, const port_list *adapters, const struct port *like)
{
	vec_each (adapter, adapters)
		if (shape_slot_of(shape, *adapter) == shape_slot_of(shape, like))
			return true;
	return false;
}

static bool
has_leaf(const struct shape *shape, const port_list *adapters, const struct port *like)
{
	vec_each (adapter, adapters)
		if (leaf_of(shape, *adapter) == leaf_of(shape, like))
			return true;
	return false;
}

/* Where the cable would be, were it as far from the model's as the two are on their shared leaf. */
static struct port *
expected_port(const struct port *missing, int offset)
{
	const struct port *theirs = missing->peer;
	int number = theirs->number + offset;

	return number > 0 && number <= theirs->node->port_count ? &theirs->node->ports[number]
								: NULL;
}

static void
explain_adapter(struct search *search, const struct host *model, struct port *like, int offset)
{
	const struct shape *shape = search->checkup->shape;
	struct findings *findings = &search->checkup->findings;
	struct port *port = expected_port(like, offset);
	const struct shape_switch *leaf = leaf_of(shape, like);
	bool is_second = like->number > 1 && cable_end_of(shape, like).plane_count == 1;

	vec_push(&search->found, like);
	finding_explain(findings, search->finding, "It lacks %s%s, which %s has on %s.",
			adapter_word(like->node), is_second ? "'s other port" : "", model->name,
			leaf->name);
	if (port && is_host_port(port->peer) && !port->peer->node->host) {
		finding_explain(findings, search->finding, "That may be the unnamed adapter on %s.",
				cable_end_phrase(leaf, port).text);
		search->unnamed++;
	} else if (port && !cable_end_of(shape, port).linked) {
		finding_explain(findings, search->finding, "%s has no link.",
				cable_end_phrase(leaf, port).text);
	} else {
		port = NULL;
	}
	vec_push(&search->finding->expected, (struct target){ like->peer->node, port });
}

/* Where the two number their adapters differently, the leaves tell which is which. */
static void
compare_with(struct search *search, const struct host *model, int offset)
{
	const struct shape *shape = search->checkup->shape;
	bool (*has)(const struct shape *, const port_list *, const struct port *) = has_slot;

	vec_each (own, &search->host->adapters)
		if (!has_slot(shape, &model->adapters, *own))
			has = has_leaf;
	vec_each (like, &model->adapters)
		if (search->found.count < search->wanted && leaf_of(shape, *like) &&
		    !has(shape, &search->host->adapters, *like) &&
		    !has(shape, &search->found, *like))
			explain_adapter(search, model, *like, offset);
}

static void
ask_neighbours(struct search *search)
{
	const struct shape *shape = search->checkup->shape;

	vec_each (own, &search->host->adapters) {
		if (!leaf_of(shape, *own))
			continue;
		each_port (port, (*own)->peer->node) {
			const struct host *model =
				port->peer ? shape_host_of(shape, port->peer->node) : NULL;

			if (model && model != search->host &&
			    model->family == search->host->family &&
			    shape_slot_of(shape, port->peer) == shape_slot_of(shape, *own))
				compare_with(search, model, (*own)->peer->number - port->number);
		}
	}
}

static void
visit(struct checkup *checkup, struct node *node)
{
	const struct hosts *hosts = checkup->state;
	const struct host *host = host_led_by(checkup->shape, node);

	if (!host)
		return;

	const struct host_family *family = host->family;
	struct finding *absent_leaf = map_get(&hosts->absent_leaves, (uintptr_t)host);
	bool has_pattern = family->hosts.count >= LEAST_FAMILY && family->is_uniform;
	unsigned count = (unsigned)host->adapters.count;

	if (count >= family->usual_adapters || (!has_pattern && !absent_leaf))
		return;

	struct search search = { checkup, host, .wanted = family->usual_adapters - count };

	search.finding =
		finding_add(&checkup->findings, FINDING_MISSING_ADAPTER, SEVERITY_WARNING,
			    "missing %u of %u adapters", search.wanted, family->usual_adapters);
	finding_at_host(search.finding, host)->weight = search.wanted;
	vec_each (adapter, &host->adapters)
		vec_push(&search.finding->ends, (struct target){ (*adapter)->node, NULL });
	ask_neighbours(&search);
	if (search.unnamed >= search.wanted)
		search.finding->severity = SEVERITY_NOTE;
	else if (search.found.count == search.unnamed)
		search.finding->cause = absent_leaf;
	if (search.found.count < search.wanted)
		finding_explain(&checkup->findings, search.finding,
				absent_leaf ? "A leaf that it should be cabled to is missing."
					    : "No peer host on its leaves has more, so look for a "
					      "missing switch too.");
	vec_free(&search.found);
}

/* The leaf on `rail` that shares a host with `leaf`, or NULL. */
static const struct shape_switch *
sibling_on(const struct shape *shape, const struct shape_switch *leaf, const struct rail *rail)
{
	each_port (port, leaf->node) {
		const struct host *host =
			port->peer ? shape_host_of(shape, port->peer->node) : NULL;

		for (size_t i = 0; host && i < host->adapters.count; i++) {
			const struct shape_switch *other = leaf_of(shape, host->adapters.items[i]);

			if (other && other->rail == rail)
				return other;
		}
	}
	return NULL;
}

/* Changes a sibling's name as the names of a whole set of leaves change between the two rails. */
static const char *
likely_name(struct checkup *checkup, const struct absent_leaf *absent)
{
	const struct shape_switch *sibling = absent->siblings.items[0];
	const struct shape_switch *there = absent->rail->leaves.items[0];
	const struct shape_switch *here = sibling_on(checkup->shape, there, sibling->rail);
	char *name = arena_string(&checkup->scratch, sibling->name);

	if (!here || !sibling->node->host || strlen(here->name) != strlen(name) ||
	    strlen(there->name) != strlen(name))
		return NULL;
	for (size_t i = 0; name[i]; i++) {
		if (here->name[i] == there->name[i])
			continue;
		if (name[i] != here->name[i])
			return NULL;
		name[i] = there->name[i];
	}
	vec_each (other, &checkup->shape->switches)
		if (!strcmp((*other)->name, name))
			return NULL;
	return name;
}

static void
report_absent_leaf(struct checkup *checkup, const struct absent_leaf *absent)
{
	struct hosts *hosts = checkup->state;
	struct findings *findings = &checkup->findings;
	const char *name = likely_name(checkup, absent);
	struct text spines = { 0 };
	port_list vacant = { 0 };
	struct finding *finding = finding_add(
		findings, FINDING_MISSING_SWITCH, SEVERITY_WARNING,
		"a leaf of rail %u is missing, so %zu host%s an adapter", absent->rail->number,
		absent->hosts.count, absent->hosts.count == 1 ? " lacks" : "s lack");

	finding->place = arena_printf(&findings->arena, "%s %s", name ? "probably" : "beside",
				      name ? name : absent->siblings.items[0]->name);
	finding->weight = 1;
	finding->key = finding_key(absent->siblings.items[0]->node->guid, absent->rail->name);
	finding_explain(findings, finding,
			"The hosts of %s have no leaf for %s, as peer hosts elsewhere do.",
			absent->siblings.items[0]->name, absent->rail->name);
	vec_each (host, &absent->hosts) {
		map_put(&hosts->absent_leaves, (uintptr_t)*host, finding);
		vec_push(&finding->ends, (struct target){ (*host)->adapters.items[0]->node, NULL });
	}
	pattern_vacant_ports(checkup->shape, absent, &vacant);
	vec_each (port, &vacant) {
		if (port > vacant.items && port[-1]->node == (*port)->node) {
			text_printf(&spines, " and %u", (*port)->number);
		} else {
			bool has_more = port < vec_last(&vacant) && port[1]->node == (*port)->node;

			text_separate(&spines, "; ");
			text_printf(&spines, "%s port%s %u",
				    shape_switch_of(checkup->shape, (*port)->node)->name,
				    has_more ? "s" : "", (*port)->number);
		}
		vec_push(&finding->expected, (struct target){ (*port)->node, *port });
	}
	if (spines.length)
		finding_explain(findings, finding, "Its uplinks should lead to %s.", spines.data);
	text_free(&spines);
	vec_free(&vacant);
}

static void
find_absent_leaves(struct checkup *checkup, struct node *node)
{
	vec_each (absent, &checkup->shape->absent_leaves)
		if (absent->siblings.items[0]->node == node)
			report_absent_leaf(checkup, absent);
}

static void
release(void *state)
{
	map_free(&((struct hosts *)state)->absent_leaves);
}

const struct check host_check = {
	sizeof(struct hosts), { find_absent_leaves, visit }, NULL, release
};
