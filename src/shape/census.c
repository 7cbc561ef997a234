#include "shape/census.h"

#include <stdio.h>

#include "fabric/port.h"
#include "shape/cables.h"

const char *
node_model(const struct node *node)
{
	int64_t device = node_field(node, NODE_INFO_DEVICE);

	return device > 0 ? name_of(device_names, (uint64_t)device) : NULL;
}

static int
compare_words(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int
compare_subjects(const struct census_entry *a, const struct census_entry *b)
{
	if (a->rate.speed != b->rate.speed)
		return COMPARE(b->rate.speed, a->rate.speed);
	if (a->rate.lanes != b->rate.lanes)
		return COMPARE(b->rate.lanes, a->rate.lanes);

	int order = compare_words(a->name, b->name);

	return order ? order : compare_words(a->product, b->product);
}

static int
compare_entries(const void *a, const void *b)
{
	const struct census_entry *first = a, *second = b;
	int order = compare_words(second->kind, first->kind);

	if (!order)
		order = COMPARE(second->count, first->count);
	return order ? order : compare_subjects(first, second);
}

static void
count_in(census_list *list, struct census_entry entry)
{
	vec_each (known, list) {
		if (known->kind == entry.kind && !compare_subjects(known, &entry)) {
			known->count++;
			return;
		}
	}
	entry.count = 1;
	vec_push(list, entry);
}

void
census_of_models(const struct shape *shape, const struct fabric *fabric, census_list *models)
{
	static const char of_switch[] = "switch", of_adapter[] = "adapter", of_router[] = "router";

	vec_each (box, &shape->boxes)
		count_in(models,
			 (struct census_entry){ of_switch, node_model((*box)->chips.items[0]),
						.product = (*box)->product });
	vec_each (router, &shape->routers)
		count_in(models, (struct census_entry){ of_router, .name = node_model(*router) });
	each_node (node, fabric)
		if (node->type == NODE_CA && !is_aggregation_node(node) &&
		    scope_has_node(shape->scope, node))
			count_in(models,
				 (struct census_entry){ of_adapter, .name = node_model(node) });
	vec_sort(models, compare_entries);
}

void
census_of_rates(const struct shape *shape, const struct fabric *fabric, census_list *rates)
{
	each_node (node, fabric)
		each_port (port, node)
			if (is_cable_start(shape, port) && scope_has_port(shape->scope, port))
				count_in(rates,
					 (struct census_entry){ .rate = cable_rate(shape, port) });
	vec_sort(rates, compare_entries);
}

struct flow {
	double down, up;
	bool is_unknown;
};

static void
add_chip(const struct shape *shape, const struct node *chip, struct flow *flow)
{
	unsigned tier = shape_tier_of(shape, chip);

	each_port (port, chip) {
		if (!port->peer)
			continue;

		unsigned far = shape_tier_of(shape, port->peer->node);

		if (far == tier || (!far && is_inner_link(shape, port)))
			continue;

		double rate = rate_bits_a_second(port_rate(port));

		flow->is_unknown |= rate == 0;
		*(far > tier ? &flow->up : &flow->down) += rate;
	}
}

double
census_oversubscription(const struct shape *shape, const switch_list *switches)
{
	struct flow rates = { 0 }, cables = { 0 };

	vec_each (each, switches) {
		const struct shape_switch *at = *each;

		cables.down += at->adapters + at->downlinks;
		cables.up += at->uplinks;
		vec_each (chip, &at->box->chips)
			if (shape_switch_of(shape, *chip) == at)
				add_chip(shape, *chip, &rates);
	}

	const struct flow *flow = rates.is_unknown ? &cables : &rates;

	return flow->up > 0 && flow->down > 0 ? flow->down / flow->up : -1;
}

/* Outside these ratios, a decimal place would say too little or too much. */
#define LEAST_RATIO_WITH_TENTHS 0.45
#define LEAST_WHOLE_RATIO 10

struct brief
format_oversubscription(double ratio)
{
	struct brief out;
	unsigned tenths = (unsigned)(ratio * 10 + 0.5);

	if (ratio < LEAST_RATIO_WITH_TENTHS)
		snprintf(out.text, sizeof out.text, "1:%.0f", 1 / ratio);
	else if (tenths % 10 == 0 || ratio >= LEAST_WHOLE_RATIO)
		snprintf(out.text, sizeof out.text, "%.0f:1", ratio);
	else
		snprintf(out.text, sizeof out.text, "%u.%u:1", tenths / 10, tenths % 10);
	return out;
}

struct brief
format_cable_rate(struct rate rate)
{
	struct brief out;

	if (!rate.lanes || width_name(rate.lanes) || !speed_name(rate.speed))
		return format_rate(rate);
	snprintf(out.text, sizeof out.text, "%u lanes of %s", rate.lanes, speed_name(rate.speed));
	return out;
}

size_t
census_missing_uplinks(const switch_list *switches)
{
	size_t missing = 0;

	vec_each (at, switches)
		missing += (*at)->missing_uplinks;
	return missing;
}

size_t
census_missing_switches(const struct shape *shape, unsigned tier)
{
	size_t from_above = tier == TIER_LEAF ? shape->absent_leaves.count : 0, from_below = 0;

	vec_each (absence, &shape->absences) {
		if ((*absence)->tier != tier || (*absence)->proof == PROOF_SPARE_GAP)
			continue;
		if ((*absence)->group)
			from_above += (*absence)->count;
		else
			from_below += (*absence)->count;
	}
	/* Both sides may miss the same switches. */
	return MAX(from_above, from_below);
}

void
census_add_outline(struct text *out, const struct shape *shape)
{
	if (!shape->tier_count) {
		text_add(out, shape->switches.count ? "no tiers" : "no switches");
		return;
	}
	text_printf(out, "%u tier%s", shape->tier_count, plural(shape->tier_count));
	if (shape->pods.count > 1)
		text_printf(out, ", %zu pods", shape->pods.count);
	if (shape->rails.count)
		text_printf(out, ", %zu rails", shape->rails.count);
}
