/* A switch should have the uplinks that its peers have. */
#include "diagnose/checks/checks.h"
#include "fabric/names.h"
#include "shape/pattern.h"

/* An upper switch is to blame if this many lack cables to it, and twice as many as to the others.
 */
enum { LEAST_VICTIMS = 3, BLAME_FACTOR = 2 };

struct lack {
	struct shape_switch *lower;
	struct finding *finding;
	missing_cable_list cables;
};

struct upper {
	unsigned cables, victims;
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
	text_add(out, " to ");
	add_place(out, cable->upper, cable->to);
}

static struct target
target_at(const struct shape_switch *at, struct port *port)
{
	return (struct target){ port ? port->node : at->node, port };
}

/* A free port of the upper switch counts only if no peer has all the usual cables to it. */
static bool
has_left_a_gap(const struct shape_switch *lower, const struct missing_cable *cable)
{
	unsigned most = 0;

	if (cable->from || !cable->to)
		return cable->from;
	vec_each (peer, &lower->peers->members)
		vec_each (trunk, &(*peer)->trunks)
			if (trunk->to == cable->upper)
				most = MAX(most, trunk->cables);
	vec_each (usual, &lower->peers->uppers)
		if (usual->to == cable->upper)
			return most < usual->cables;
	return false;
}

/*
 * Where uplinks do not divide evenly, each peer doubles another one, and the pattern has them all.
 * So a switch is held to more than any peer has only as far as it has free ports where they do not.
 */
static unsigned
usual_uplinks(const struct shape_switch *lower, missing_cable_list *cables)
{
	unsigned most = 0, with_port = 0;

	vec_each (peer, &lower->peers->members)
		most = MAX(most, (*peer)->uplinks);
	vec_each (cable, cables)
		with_port += has_left_a_gap(lower, cable);

	unsigned usual = MIN(lower->peers->usual_uplinks, MAX(most, lower->uplinks + with_port));

	if (lower->uplinks + with_port >= usual)
		vec_keep(cable, cables, has_left_a_gap(lower, cable));
	return usual;
}

static void
report_lack(struct checkup *checkup, struct lack *lack, unsigned usual)
{
	struct findings *findings = &checkup->findings;
	const struct shape_switch *lower = lack->lower;
	struct text routes = { 0 };

	lack->finding = finding_add(
		findings, FINDING_FEWER_UPLINKS, lower->is_small ? SEVERITY_NOTE : SEVERITY_WARNING,
		lower->is_small ? "has only %u of the usual %u uplinks"
				: "missing %u of %u uplinks",
		lower->is_small ? lower->uplinks : usual - lower->uplinks, usual);
	finding_at_switch(&checkup->findings, lack->finding, lower)->weight =
		usual - lower->uplinks;
	if (lower->is_small) {
		finding_explain(findings, lack->finding,
				"It has only %u host link%s, so this may be by design.",
				lower->adapters, plural(lower->adapters));
		vec_free(&lack->cables);
	}
	vec_each (cable, &lack->cables) {
		add_route(&routes, lack, cable);
		vec_push(&lack->finding->expected, target_at(cable->upper, cable->to));
		if (cable->from)
			vec_push(&lack->finding->vacant, cable->from);
	}
	if (routes.length)
		finding_explain(findings, lack->finding, "Expected, as on peer switches: %s.",
				routes.data);
	text_free(&routes);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct uplinks *state = checkup->state;
	struct lack lack = { shape_switch_of(checkup->shape, node), NULL, { 0 } };
	const struct shape_switch *lower = lack.lower;

	if (!lower || lower->node != node || !lower->peers ||
	    lower->uplinks >= lower->peers->usual_uplinks)
		return;
	pattern_missing_uplinks(checkup->shape, lower, &lack.cables);

	unsigned usual = usual_uplinks(lower, &lack.cables);

	if (lower->uplinks < usual) {
		report_lack(checkup, &lack, usual);
		vec_push(&state->lacks, lack);
	} else {
		vec_free(&lack.cables);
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
	/* Its own uplinks are another matter, with an ID of their own. */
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

/* Of the upper switches that between them explain all of the lack, the worst; else NULL. */
static struct finding *
cause_of(const struct uplinks *state, const struct lack *lack)
{
	struct finding *worst = NULL;

	vec_each (cable, &lack->cables) {
		struct finding *finding = state->uppers[cable->upper->index].finding;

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
			struct upper *upper = &state->uppers[cable->upper->index];

			upper->cables++;
			upper->victims += upper->last_victim != lack;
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

	vec_each (lack, &uplinks->lacks)
		vec_free(&lack->cables);
	vec_free(&uplinks->lacks);
}

const struct check uplink_check = { sizeof(struct uplinks), { visit }, conclude, release };
