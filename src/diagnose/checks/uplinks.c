/* A switch should have the uplinks that its peers have. */
#include "diagnose/checks/checks.h"
#include "fabric/names.h"

/*
 * An upper switch is to blame if at least LEAST_VICTIMS switches lack cables to it, and it lacks
 * BLAME_FACTOR times as many cables as the other upper switches of their group do on average.
 */
enum { LEAST_VICTIMS = 3, BLAME_FACTOR = 2 };

/* A switch that lacks uplinks. */
struct lack {
	struct shape_switch *lower;
	struct finding *finding;
	missing_cable_list cables; /* the shape owns them */
};

/* The missing uplinks that should end at one upper switch. */
struct upper {
	unsigned cables;
	unsigned victims; /* the lower switches that lack them */
	const struct lack *last_victim;
	struct finding *finding;
};

struct uplinks {
	VEC(struct lack) lacks;
	struct upper *uppers; /* by the index of a switch */
};

static void
add_place(struct text *out, const struct shape_switch *at, const struct port *port)
{
	text_add(out, port ? cable_end_phrase(at, port).text : at->name);
}

static void
add_route(struct text *out, const struct lack *lack, const struct missing_cable *cable)
{
	text_separate(out, "; ");
	add_place(out, lack->lower, cable->from);
	if (!cable->upper)
		return;
	text_add(out, " to ");
	add_place(out, cable->upper, cable->to);
}

static struct target
target_at(const struct shape_switch *at, struct port *port)
{
	return (struct target){ port ? port->node : at->node, port };
}

static void
note_small_switch(struct checkup *checkup, const struct shape_switch *lower)
{
	struct findings *findings = &checkup->findings;
	struct finding *finding = finding_add(findings, FINDING_FEWER_UPLINKS, SEVERITY_NOTE,
					      "has only %u of the usual %u uplinks", lower->uplinks,
					      lower->uplinks + lower->uplinks_forgone);

	finding_at_switch(findings, finding, lower)->weight = lower->uplinks_forgone;
	finding_explain(findings, finding, "It has only %u host link%s, so this may be by design.",
			lower->adapters, plural(lower->adapters));
}

static void
report_lack(struct checkup *checkup, struct lack *lack)
{
	struct findings *findings = &checkup->findings;
	const struct shape_switch *lower = lack->lower;
	struct text expected = { 0 }, used = { 0 };

	lack->finding = finding_add(findings, FINDING_FEWER_UPLINKS, SEVERITY_WARNING,
				    "missing %u of %u uplinks", lower->missing_uplinks,
				    lower->uplinks + lower->missing_uplinks);
	finding_at_switch(findings, lack->finding, lower)->weight = lower->missing_uplinks;
	vec_each (cable, &lack->cables) {
		add_route(cable->was_cabled ? &used : &expected, lack, cable);
		if (cable->upper || cable->to)
			vec_push(&lack->finding->expected, target_at(cable->upper, cable->to));
		if (cable->from)
			vec_push(&lack->finding->vacant, cable->from);
	}
	if (expected.length)
		finding_explain(findings, lack->finding, "Expected, as on peer switches: %s.",
				expected.data);
	if (used.length)
		finding_explain(findings, lack->finding, "Once in use: %s.", used.data);
	text_free(&expected);
	text_free(&used);
}

/* Whether all its missing uplinks led to switches that we saw vanish. Those are reported as links
 * down. */
static bool
is_told_as_links_down(const struct shape_switch *lower)
{
	vec_each (cable, &lower->missing)
		if (!cable->absence || !cable->absence->was_seen)
			return false;
	return lower->missing.count > 0;
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct uplinks *state = checkup->state;
	struct shape_switch *lower = shape_switch_of(checkup->shape, node);

	if (!lower || lower->node != node || is_told_as_links_down(lower))
		return;
	if (lower->missing_uplinks) {
		vec_push(&state->lacks, (struct lack){ lower, NULL, lower->missing });
		report_lack(checkup, vec_last(&state->lacks));
	} else if (lower->uplinks_forgone) {
		note_small_switch(checkup, lower);
	}
}

static bool
is_to_blame(const struct uplinks *state, const struct peer_group *group, const struct upper *upper)
{
	size_t all = 0;

	vec_each (trunk, &group->uppers)
		all += state->uppers[trunk->to->index].cables;
	return upper->victims >= LEAST_VICTIMS &&
	       upper->cables * (group->uppers.count - 1) >= BLAME_FACTOR * (all - upper->cables);
}

static void
report_upper(struct checkup *checkup, const struct shape_switch *at, struct upper *upper)
{
	const struct uplinks *state = checkup->state;
	struct text routes = { 0 };

	upper->finding =
		finding_add(&checkup->findings, FINDING_MISSING_DOWNLINKS, SEVERITY_WARNING,
			    "missing %u cables to %u %s", upper->cables, upper->victims,
			    tier_word(upper->last_victim->lower->tier, upper->victims));
	finding_at_switch(&checkup->findings, upper->finding, at)->weight = upper->cables;
	/* Without a subject, it is not merged with a finding about this switch's own uplinks. */
	upper->finding->subject = NULL;
	vec_each (lack, &state->lacks) {
		vec_each (cable, &lack->cables) {
			if (cable->upper != at)
				continue;
			text_separate(&routes, "; ");
			if (cable->to)
				text_printf(&routes, "port %u ", cable->to->number);
			if (cable->to && cable->to->label)
				text_printf(&routes, "(%s) ", cable->to->label);
			text_add(&routes, "to ");
			add_place(&routes, lack->lower, cable->from);
			vec_push(&upper->finding->expected, target_at(lack->lower, cable->from));
		}
	}
	finding_explain(&checkup->findings, upper->finding, "Expected: %s.", text_string(&routes));
	text_free(&routes);
}

/* If each missing cable leads to an upper switch that is to blame, the worst of their findings;
 * else NULL. */
static struct finding *
cause_of(const struct uplinks *state, const struct lack *lack)
{
	struct finding *worst = NULL;

	vec_each (cable, &lack->cables) {
		struct finding *finding =
			cable->upper ? state->uppers[cable->upper->index].finding : NULL;

		if (!finding)
			return NULL;
		if (!worst || finding->weight > worst->weight)
			worst = finding;
	}
	return worst;
}

static void
blame_uppers(struct checkup *checkup)
{
	struct uplinks *state = checkup->state;

	state->uppers = checkup_per_node(checkup, NULL, sizeof *state->uppers);
	vec_each (lack, &state->lacks) {
		vec_each (cable, &lack->cables) {
			if (!cable->upper)
				continue;

			struct upper *upper = &state->uppers[cable->upper->index];

			upper->cables++;
			if (upper->last_victim != lack)
				upper->victims++;
			upper->last_victim = lack;
		}
	}
	vec_each (group, &checkup->shape->peer_groups) {
		vec_each (trunk, &(*group)->uppers) {
			struct upper *upper = &state->uppers[trunk->to->index];

			if (upper->victims && !upper->finding && is_to_blame(state, *group, upper))
				report_upper(checkup, trunk->to, upper);
		}
	}
	vec_each (lack, &state->lacks)
		lack->finding->cause = cause_of(state, lack);
}

static void
conclude(struct checkup *checkup)
{
	const struct shape *shape = checkup->shape;

	blame_uppers(checkup);
	vec_each (each, &shape->switches) {
		const struct shape_switch *at = *each;

		if (shape->tier_count < TIER_SPINE || at->trunks.count || !at->adapters)
			continue;
		finding_at_switch(&checkup->findings,
				  finding_add(&checkup->findings, FINDING_FEWER_UPLINKS,
					      SEVERITY_ERROR,
					      "no uplink, so its hosts are cut off"),
				  at)
			->weight = MOST_PORTS;
	}
}

static void
release(void *state)
{
	struct uplinks *uplinks = state;

	vec_free(&uplinks->lacks);
}

const struct check uplink_check = { sizeof(struct uplinks), { visit }, conclude, release };
