/* A link should run as fast as its ends allow, and as fast as the peer links of its switch. */
#include "diagnose/checks/checks.h"
#include "fabric/names.h"
#include "fabric/port.h"

enum {
	MOST_LANES = 12,
	LANES_OF_A_CABLE = 4,
	GUIDS_OF_A_BATCH = 0x100,
	LEAST_SHARE_OF_TWINS = 8 /* one in */
};
#define DIGITS "0123456789"

enum link_class { TO_HOST, TO_SWITCH, ONE_PLANE, CLASS_COUNT };

/* The commonest rate among a switch's links of one class. */
struct usual {
	struct rate rate, highest;
	unsigned count;
};

struct profile {
	struct usual usual[CLASS_COUNT];
	enum speed fastest;
};

struct rates {
	struct profile *profiles; /* by node */
	port_list at_best, split;
	size_t cables, with_enabled;
};

static enum link_class
class_of(const struct shape *shape, const struct port *port)
{
	if (cable_end_of(shape, port).plane_count > 1)
		return ONE_PLANE;
	return is_switch(port->peer->node) ? TO_SWITCH : TO_HOST;
}

/* Those to a built-in node, and an XDR switch's management links, run at rates of their own. */
static bool
has_peer_links(const struct shape *shape, const struct port *port)
{
	return port->peer->node != port->node && !is_fnm_port(shape, port) &&
	       !is_aggregation_node(port->peer->node) &&
	       (is_switch(port->peer->node) || !is_inner_link(shape, port));
}

static bool
is_slower(struct rate a, struct rate b)
{
	return rate_bits_a_second(a) < rate_bits_a_second(b);
}

static void
take_profile(struct checkup *checkup, struct node *node)
{
	struct rates *rates = checkup->state;

	rates->profiles = checkup_per_node(checkup, rates->profiles, sizeof *rates->profiles);
	if (!is_switch(node))
		return;

	struct profile *profile = &rates->profiles[node->index];
	uint8_t counts[CLASS_COUNT][MOST_LANES + 1][SPEED_COUNT] = { 0 };

	each_port (port, node) {
		struct rate rate = port_rate(port);

		if (!port->peer || !rate_bits_a_second(rate))
			continue;
		profile->fastest = MAX(profile->fastest, rate.speed);
		if (!has_peer_links(checkup->shape, port))
			continue;

		enum link_class class = class_of(checkup->shape, port);
		struct usual *usual = &profile->usual[class];
		unsigned count = ++counts[class][rate.lanes][rate.speed];

		/* Of two rates that are equally common, the faster is the usual one. */
		if (count > usual->count || (count == usual->count && is_slower(usual->rate, rate)))
			*usual = (struct usual){ rate, usual->highest, count };
		if (is_slower(usual->highest, rate))
			usual->highest = rate;
	}
}

/* Zeroes if either end does not say. */
static struct rate
best_of_both(const struct port *port, enum link_aspect aspect)
{
	return link_best(port_widths(port, aspect) & port_widths(port->peer, aspect),
			 port_speeds(port, aspect) & port_speeds(port->peer, aspect));
}

/*
 * What the link should run at. iblinkinfo tells only what both ends support, and only where that is
 * more than they run at. Ports that claim 8X or 12X still take ordinary cables.
 */
static struct rate
allowed_rate(const struct port *port, struct rate rate)
{
	struct rate enabled = best_of_both(port, LINK_ENABLED);

	if (rate_bits_a_second(enabled))
		return enabled;

	struct rate supported = best_of_both(port, LINK_SUPPORTED);

	return (struct rate){ MAX(rate.lanes, MIN(supported.lanes, LANES_OF_A_CABLE)),
			      MAX(rate.speed, supported.speed) };
}

/* The halves of a split cage are ports 2n-1 and 2n; one that is unused is down. */
static bool
is_half_of_pair(const struct port *port)
{
	unsigned other = port->number % 2 ? port->number + 1U : port->number - 1U;

	if (!is_switch(port->node))
		return false;
	if (link_best(port_widths(port, LINK_SUPPORTED), 0).lanes == 2)
		return true;
	return other <= port->node->port_count && port_rate(&port->node->ports[other]).lanes == 2;
}

static bool
is_split(const struct port *port, struct rate rate, struct rate expected)
{
	return rate.lanes == 2 && rate.speed >= expected.speed &&
	       (is_half_of_pair(port) || is_half_of_pair(port->peer));
}

/* Whether the names differ only in their numbers. In a factory's name, those are the model. */
static bool
are_named_alike(const struct node *first, const struct node *second)
{
	const char *a = first->name, *b = second->name;

	if (!first->host || !second->host)
		return !strcmp(a, b);
	for (;; a++, b++) {
		a += strspn(a, DIGITS);
		b += strspn(b, DIGITS);
		if (!*a || *a != *b)
			return *a == *b;
	}
}

/* One batch of adapters is numbered from one small range. */
static bool
are_of_one_batch(const struct node *a, const struct node *b)
{
	return MAX(a->guid, b->guid) - MIN(a->guid, b->guid) < GUIDS_OF_A_BATCH;
}

/* Whether two adapters are of one model, as far as a source that may name none can tell. */
static bool
seem_one_model(const struct node *a, const struct node *b)
{
	int64_t first = node_field(a, NODE_INFO_DEVICE), second = node_field(b, NODE_INFO_DEVICE);

	if (first > 0 && second > 0)
		return first == second;
	return are_of_one_batch(a, b) || are_named_alike(a, b);
}

static bool
has_faster_twin(const struct port *port, struct rate rate)
{
	each_port (other, port->node)
		if (other->peer && is_switch(other->peer->node) == is_switch(port->peer->node) &&
		    is_slower(rate, port_rate(other)) &&
		    seem_one_model(other->peer->node, port->peer->node))
			return true;
	return false;
}

/*
 * Whether the far device is simply older. Without its own word for that, it is enough that it is
 * another model; but nothing in use is so old as to stop at SDR, to which a bad cable falls back.
 */
static bool
is_at_its_best(const struct rates *rates, const struct port *port, struct rate rate,
	       struct rate usual)
{
	const struct node *far = port->peer->node;
	struct rate supported = best_of_both(port, LINK_SUPPORTED);

	if (rate_bits_a_second(supported) && !is_slower(rate, supported))
		return true;
	if (rate.lanes < usual.lanes || rate.speed == SPEED_SDR)
		return false;
	if (is_switch(far) && rates->profiles[far->index].fastest > rate.speed)
		return false;
	return !has_faster_twin(port, rate);
}

/*
 * The commonest rate, unless most links have fallen: then that of the faster links to twins, which
 * are of one model and named alike, if those are a fair share of the twins.
 */
static struct rate
expected_rate(const struct usual *of_class, const struct port *port, struct rate rate)
{
	const struct node *far = port->peer->node;
	struct rate usual = of_class->rate, best = rate;
	unsigned twins = 0, faster = 0;

	if (is_slower(rate, usual) || !is_slower(rate, of_class->highest))
		return usual;
	each_port (other, port->node) {
		const struct node *node = other->peer ? other->peer->node : NULL;

		if (!node || node->type != far->type ||
		    (node != far && !(are_named_alike(node, far) && seem_one_model(node, far))))
			continue;
		twins++;
		if (is_slower(rate, port_rate(other)))
			faster++;
		if (is_slower(best, port_rate(other)))
			best = port_rate(other);
	}
	return faster * LEAST_SHARE_OF_TWINS >= twins ? best : usual;
}

static struct finding *
report_slow(struct checkup *checkup, struct port *port, struct rate rate, const char *who,
	    struct rate expected)
{
	struct finding *finding = finding_add(
		&checkup->findings, FINDING_SLOW_LINK, SEVERITY_WARNING, "%s, where %s %s",
		format_rate(rate).text, who, format_rate(expected).text);

	finding->weight = rate_bits_a_second(expected) / rate_bits_a_second(rate);
	finding_explain(&checkup->findings, finding, "%s carries %s instead of %s.",
			class_of(checkup->shape, port) == ONE_PLANE ? port_phrase(port).text : "It",
			format_bit_rate(rate_bits_a_second(rate)).text,
			format_bit_rate(rate_bits_a_second(expected)).text);
	return finding_at_cable(&checkup->findings, finding, port);
}

/* Returns whether the link is slower than its peers, as seen from this end's switch. */
static bool
compare_with_like(struct checkup *checkup, struct port *port, struct rate rate)
{
	struct rates *rates = checkup->state;
	const struct profile *profile = &rates->profiles[port->node->index];
	struct rate usual =
		expected_rate(&profile->usual[class_of(checkup->shape, port)], port, rate);

	if (!is_slower(rate, usual) || !has_peer_links(checkup->shape, port))
		return false;
	if (is_split(port, rate, usual)) {
		vec_push(&rates->split, port);
	} else if (is_at_its_best(rates, port, rate, usual)) {
		vec_push(&rates->at_best, port->peer);
	} else {
		struct finding *finding =
			report_slow(checkup, port, rate, "peer links run at", usual);

		if (rate_bits_a_second(best_of_both(port, LINK_ENABLED)))
			finding_explain(
				&checkup->findings, finding,
				"The ports are not both set to allow more, so change that first: "
				"see `show portinfo`.");
	}
	return true;
}

static void
check_cable(struct checkup *checkup, struct port *port)
{
	struct rates *rates = checkup->state;
	struct rate rate = port_rate(port), allowed = allowed_rate(port, rate);

	rates->cables++;
	if (rate_bits_a_second(best_of_both(port, LINK_ENABLED)) > 0)
		rates->with_enabled++;
	if (!rate_bits_a_second(rate) || is_fnm_port(checkup->shape, port))
		return;
	if (!is_slower(rate, allowed)) {
		if (!compare_with_like(checkup, port, rate))
			compare_with_like(checkup, port->peer, rate);
	} else if (is_split(port, rate, allowed)) {
		vec_push(&rates->split, port);
	} else {
		report_slow(checkup, port, rate, "both ends allow", allowed);
	}
}

static void
visit(struct checkup *checkup, struct node *node)
{
	each_port (port, node)
		if (is_first_end(port))
			check_cable(checkup, port);
}

static void
conclude(struct checkup *checkup)
{
	const struct rates *rates = checkup->state;

	findings_fold(&checkup->findings, FINDING_BEST_RATE, &rates->at_best,
		      "slower than the rest, probably on an older device");
	findings_fold(&checkup->findings, FINDING_SPLIT_PORT, &rates->split,
		      "2X, probably on a split port");
	if (rates->cables && !rates->with_enabled && !fabric_can_ask(checkup->fabric))
		findings_skip(&checkup->findings, "enabled rates", false, NOT_IN_FILE);
}

static void
release(void *state)
{
	struct rates *rates = state;

	vec_free(&rates->at_best);
	vec_free(&rates->split);
}

const struct check rate_check = {
	sizeof(struct rates), { take_profile, visit }, conclude, release
};
