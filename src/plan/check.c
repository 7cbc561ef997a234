#include "plan/check.h"

#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "plan/advice.h"
#include "plan/spelling.h"
#include "shape/cables.h"

/* Each cable of the fabric goes to one row of the plan: the first to claim it, in this order. */
enum claim { CLAIM_RIGHT, CLAIM_RIGHT_DEVICES, CLAIM_AT_ADAPTER, CLAIM_ANY, CLAIM_COUNT };

struct checker {
	struct plan_check *check;
	struct matcher *matcher;
	struct plan_scope scope;
	struct map claimed;	 /* by port */
	struct map cable_counts; /* of the plan's devices, by name */
	struct text_map absences;
	struct text_map name_ids;
	bool plans_hosts, plans_trunks;
};

const struct verdict *
check_planned_at(const struct plan_check *check, const struct port *port)
{
	return port ? map_get(&check->planned_at, (uintptr_t)port) : NULL;
}

const struct verdict *
check_swap_partner(const struct plan_check *check, const struct verdict *verdict)
{
	const struct port *far_from_start = matcher_far_end(&check->matcher, verdict->ends[0].port);
	const struct port *far_from_end = matcher_far_end(&check->matcher, verdict->ends[1].port);
	const struct verdict *other = check_planned_at(check, far_from_start);

	if (verdict->status != CABLE_WRONG || other == verdict ||
	    other != check_planned_at(check, far_from_end))
		return NULL;
	return other;
}

struct planned_device *
check_device(const struct plan_check *check, const struct node *node)
{
	return map_get(&check->devices, (uintptr_t)matcher_device(&check->matcher, node));
}

static size_t *
cable_count(struct checker *c, const struct plan_end *end)
{
	uint64_t key = name_id(&c->name_ids, end->device);
	size_t *count = map_get(&c->cable_counts, key);

	if (!count) {
		count = arena_alloc(&c->check->arena, sizeof *count);
		map_put(&c->cable_counts, key, count);
	}
	return count;
}

static void
register_end(struct checker *c, struct verdict *verdict, size_t side)
{
	struct plan_check *check = c->check;
	const struct match *match = &verdict->ends[side];
	const struct plan_end *end = &verdict->planned->ends[side];
	struct verdict *other =
		match->port ? map_get(&check->planned_at, (uintptr_t)match->port) : NULL;

	++*cable_count(c, end);
	if (!match->node)
		return;

	struct planned_device *device = check_device(check, match->node);

	if (!device) {
		device = arena_alloc(&check->arena, sizeof *device);
		map_put(&check->devices, (uintptr_t)matcher_device(c->matcher, match->node),
			device);
	}
	device->planned++;
	if (!device->place)
		device->place = end->place;
	if (match->port && !other)
		map_put(&check->planned_at, (uintptr_t)match->port, verdict);
	if (other && !verdict->rival) {
		vec_push(&check->contradictions,
			 (struct contradiction){ other->planned, verdict->planned, end });
		verdict->rival = other->planned;
		if (!other->rival)
			other->rival = verdict->planned;
	}
}

static bool
is_adapter(const struct match *match)
{
	return match->node && !is_switch(match->node);
}

static void
match_cable(struct checker *c, const struct planned_cable *cable)
{
	struct plan_check *check = c->check;
	struct verdict verdict = { CABLE_MISSING, .is_fault = true, .is_certain = true,
				   .planned = cable, .rival = cable->contradicted };

	for (size_t side = 0; side < 2; side++)
		verdict.ends[side] = matcher_find(c->matcher, &cable->ends[side]);

	const struct verdict *same = check_planned_at(check, verdict.ends[0].port);

	/* The same cable, spelled another way. */
	if (same && verdict.ends[0].port != verdict.ends[1].port &&
	    same == check_planned_at(check, verdict.ends[1].port))
		return;
	check->verdicts.items[check->verdicts.count++] = verdict;
	for (size_t side = 0; side < 2; side++)
		register_end(c, vec_last(&check->verdicts), side);
	if (is_adapter(&verdict.ends[0]) || is_adapter(&verdict.ends[1]))
		c->plans_hosts = true;
	else if (verdict.ends[0].node && verdict.ends[1].node)
		c->plans_trunks = true;
}

static bool
may_claim(const struct checker *c, const struct verdict *verdict, size_t side, enum claim claim)
{
	const struct match *near = &verdict->ends[side], *wanted = &verdict->ends[other_side(side)];
	const struct port *far = matcher_far_end(c->matcher, near->port);

	if (!far || map_get(&c->claimed, (uintptr_t)near->port))
		return false;
	if (claim == CLAIM_RIGHT)
		return far == wanted->port;
	/* Where both cables join the right devices, the mistake is taken to be at the switch. */
	if (claim == CLAIM_RIGHT_DEVICES)
		return wanted->node && matcher_device(c->matcher, far->node) ==
					       matcher_device(c->matcher, wanted->node);
	return claim == CLAIM_ANY || is_adapter(near);
}

static void
claim_cable(struct checker *c, struct verdict *verdict, enum claim claim)
{
	/* An adapter's end is tried first, so that the advice is to move the end at the switch. */
	size_t first = is_adapter(&verdict->ends[1]) ? 1 : 0;
	const size_t sides[] = { first, other_side(first) };

	for (size_t i = 0; i < COUNT(sides) && !verdict->found; i++) {
		if (!may_claim(c, verdict, sides[i], claim))
			continue;
		verdict->kept = sides[i];
		verdict->found = verdict->ends[sides[i]].port;
		verdict->status = claim == CLAIM_RIGHT ? CABLE_OK : CABLE_WRONG;
		map_put(&c->claimed, (uintptr_t)verdict->found, verdict);
		map_put(&c->claimed, (uintptr_t)matcher_far_end(c->matcher, verdict->found),
			verdict);
	}
}

/* "mlx5_0" and "mlx5_3" are of one kind, but nothing says which of them is "HCA-1" or port 1. */
static bool
is_named_alike(const struct node *node, const struct plan_end *end)
{
	struct port_spelling spelling = spelling_read(end->device, end->port);
	const char *word = adapter_word(node);
	int number;

	if (spelling.chip >= 0 || !*spelling.name || spelled_as(spelling.name, "#", &number))
		return spelled_as(word, "mlx5_#", &number) || spelled_as(word, "hca-#", &number);

	size_t length = strcspn(word, "0123456789");

	return length == strcspn(spelling.name, "0123456789") &&
	       !strncasecmp(word, spelling.name, length);
}

/* Whether the cable that was found may be the planned one after all. */
static bool
may_be_right(const struct checker *c, const struct verdict *verdict)
{
	const struct match *wanted = &verdict->ends[other_side(verdict->kept)];
	const struct port *far = matcher_far_end(c->matcher, verdict->found);

	if (wanted->result == MATCHED || check_planned_at(c->check, far))
		return false;
	if (wanted->result == AMBIGUOUS ||
	    (!far->node->host && is_factory_description(far->node->name)))
		return true;
	if (!wanted->node ||
	    matcher_device(c->matcher, far->node) != matcher_device(c->matcher, wanted->node))
		return false;
	return wanted->result != NO_ADAPTER ||
	       !is_named_alike(far->node, &verdict->planned->ends[other_side(verdict->kept)]);
}

/* A partial file may only have left the cable out. */
static bool
is_listed_empty(const struct port *port)
{
	return port && !port_is_up(port) &&
	       (port_field(port, PORT_INFO_PHYSICAL_STATE) >= 0 ||
		(node_field(port->node, NODE_INFO_PORTS) >= 0 && !port->node->partly_listed));
}

/* Whether the cable may be there although it was not seen. */
static bool
may_be_unseen(const struct checker *c, const struct verdict *verdict)
{
	for (const struct match *end = verdict->ends; end < verdict->ends + 2; end++)
		if (end->port && !end->port->peer && port_is_up(end->port))
			return true;
	return fabric_may_lack_parts(c->matcher->fabric) &&
	       !is_listed_empty(verdict->ends[0].port) && !is_listed_empty(verdict->ends[1].port);
}

static bool
is_unreadable(const struct match *end)
{
	return end->result == AMBIGUOUS || end->result == NO_PORT;
}

/* Decides whether the cable is at fault, and how surely. */
static void
judge_cable(struct checker *c, struct verdict *verdict)
{
	const struct match *ends = verdict->ends;

	if (verdict->status == CABLE_WRONG && may_be_right(c, verdict)) {
		verdict->status = CABLE_MISSING;
		verdict->is_certain = false;
	} else if (!verdict->found && verdict->planned->may_be_down) {
		verdict->status = CABLE_OK;
	} else if (!verdict->found) {
		/* A port that is known and empty settles it, whatever the other end is. */
		bool is_clear = ends[0].port || ends[1].port ||
				(!is_unreadable(&ends[0]) && !is_unreadable(&ends[1]));

		verdict->is_fault = !may_be_unseen(c, verdict);
		verdict->is_certain = verdict->is_fault && is_clear;
	}
	/* A partial file may lack the name or the label that would have matched. */
	if (verdict->status == CABLE_OK ||
	    (!verdict->is_certain && fabric_may_lack_parts(c->matcher->fabric)))
		verdict->is_fault = false;
}

static bool
is_in_scope(const struct checker *c, const struct verdict *verdict, size_t side)
{
	const struct match *match = &verdict->ends[side];
	const char *name = verdict->planned->ends[side].device;
	const struct node absent = {
		.type = NODE_CA, .name = name, .brief_name = name, .host = name
	};

	if (!c->scope.members)
		return true;
	if (match->port && scope_has_port(c->scope.members, match->port))
		return true;
	if (match->node)
		return scope_names(c->scope.members, match->node);
	return c->scope.filter && filter_matches(c->scope.filter, &absent);
}

/* What lies behind an absent switch is absent too, so the device with more cables is blamed. */
static void
join_absence(struct checker *c, struct verdict *verdict)
{
	const struct plan_end *ends = verdict->planned->ends;
	size_t weights[2] = { 0 };

	for (size_t side = 0; side < 2; side++) {
		enum match_result result = verdict->ends[side].result;

		if (result != MATCHED && (result != NO_ADAPTER || !verdict->is_certain))
			weights[side] = *cable_count(c, &ends[side]);
	}

	size_t side = weights[1] > weights[0] ? 1 : 0;
	struct port_spelling spelling = spelling_read(ends[side].device, ends[side].port);
	enum match_result result = verdict->ends[side].result;
	const uint64_t key[] = { name_id(&c->name_ids, ends[side].device), result,
				 result == NO_CHIP ? (uint64_t)spelling.blade : 0 };

	if (!weights[side] || verdict->status == CABLE_OK)
		return;
	verdict->absence = text_map_get(&c->absences, (const char *)key, sizeof key);
	if (!verdict->absence) {
		verdict->absence = arena_copy(
			&c->check->arena, &(struct absence){ .end = &ends[side], .result = result },
			sizeof(struct absence));
		text_map_put(&c->absences, (const char *)key, sizeof key, verdict->absence);
		vec_push(&c->check->absences, verdict->absence);
	}
	vec_push(&verdict->absence->cables, verdict);
}

static bool
is_kind_planned(const struct checker *c, const struct port *port)
{
	bool is_trunk = is_switch(port->node) && is_switch(port->peer->node);

	return is_trunk ? c->plans_trunks : c->plans_hosts;
}

/* A plan for one rack names the spines too, but has few of their cables. */
static bool
is_covered(const struct planned_device *device)
{
	return device && device->planned > device->unplanned;
}

static void
add_unplanned(struct checker *c, struct fabric *fabric)
{
	struct plan_check *check = c->check;
	struct node *const *sorted = fabric_sorted(fabric);
	port_list others = { 0 };

	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (!sorted[i]->lost && is_cable_start(c->matcher->shape, port) &&
			    !map_get(&c->claimed, (uintptr_t)port) &&
			    !check_planned_at(check, port) &&
			    !check_planned_at(check, matcher_far_end(c->matcher, port)))
				vec_push(&others, port);
	vec_each (port, &others) {
		for (size_t side = 0; side < 2 && is_kind_planned(c, *port); side++) {
			struct planned_device *device =
				check_device(check, side ? (*port)->peer->node : (*port)->node);

			if (device)
				device->unplanned++;
		}
	}
	vec_each (port, &others) {
		const struct planned_device *near = check_device(check, (*port)->node),
					    *far = check_device(check, (*port)->peer->node);

		if (!scope_has_port(c->scope.members, *port))
			continue;
		if ((near && far) ||
		    (is_kind_planned(c, *port) && (is_covered(near) || is_covered(far))))
			check->verdicts.items[check->verdicts.count++] =
				(struct verdict){ CABLE_UNPLANNED, .in_scope = true,
						  .is_fault = near && far, .is_certain = true,
						  .found = *port };
		else
			check->beyond_plan++;
	}
	vec_free(&others);
}

void
plan_check(struct plan_check *check, const struct plan *plan, struct fabric *fabric,
	   struct plan_scope scope)
{
	struct checker c = { check, &check->matcher, .scope = scope };

	matcher_open(&check->matcher, fabric, &plan->adapter_names);
	/* With room for all, so that pointers to them stay good. */
	check->verdicts.capacity = plan->cables.count + fabric->link_count;
	check->verdicts.items = xcalloc(check->verdicts.capacity, sizeof(struct verdict));
	vec_each (contradiction, &plan->contradictions)
		vec_push(&check->contradictions, *contradiction);
	vec_each (cable, &plan->cables)
		match_cable(&c, *cable);
	for (enum claim claim = 0; claim < CLAIM_COUNT; claim++)
		vec_each (verdict, &check->verdicts)
			claim_cable(&c, verdict, claim);
	vec_each (verdict, &check->verdicts) {
		judge_cable(&c, verdict);
		verdict->in_scope = is_in_scope(&c, verdict, 0) || is_in_scope(&c, verdict, 1);
		if (verdict->in_scope)
			join_absence(&c, verdict);
	}
	add_unplanned(&c, fabric);
	vec_each (verdict, &check->verdicts)
		verdict->message = advise_on_cable(check, verdict);
	vec_each (absence, &check->absences)
		(*absence)->message = advise_on_absence(check, *absence);
	map_free(&c.claimed);
	map_free(&c.cable_counts);
	text_map_free(&c.absences);
	text_map_free(&c.name_ids);
}

void
plan_check_free(struct plan_check *check)
{
	vec_each (absence, &check->absences)
		vec_free(&(*absence)->cables);
	vec_free(&check->absences);
	vec_free(&check->verdicts);
	vec_free(&check->contradictions);
	matcher_close(&check->matcher);
	map_free(&check->planned_at);
	map_free(&check->devices);
	arena_free(&check->arena);
	*check = (struct plan_check){ 0 };
}
