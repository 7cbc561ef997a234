/* Switches that hang under the same upper switches should have as many uplinks as each other. */
#include "diagnose/checks/checks.h"

struct member {
	struct member *leader;	    /* towards the one that stands for its group; NULL if itself */
	struct member *first_below; /* the first switch seen with an uplink to this one */
	unsigned uplinks;
	struct poll *poll;	  /* a leader's: how many uplinks the group's switches have */
	const struct node *model; /* a leader's: a switch with the usual number */
};

struct uplinks {
	struct member *members; /* by node */
};

static struct member *
member_of(const struct checkup *checkup, const struct node *node)
{
	return &((struct uplinks *)checkup->state)->members[node->index];
}

static struct member *
leader_of(struct member *member)
{
	while (member->leader) {
		if (member->leader->leader)
			member->leader = member->leader->leader;
		member = member->leader;
	}
	return member;
}

static void
join_groups(struct checkup *checkup, struct node *node)
{
	struct uplinks *state = checkup->state;

	state->members = checkup_per_node(checkup, state->members, sizeof *state->members);

	struct member *member = member_of(checkup, node);

	each_port (port, node) {
		if (!is_uplink(checkup->shape, port))
			continue;

		struct member *above = member_of(checkup, port->peer->node);

		member->uplinks++;
		if (!above->first_below)
			above->first_below = member;
		else if (leader_of(member) != leader_of(above->first_below))
			leader_of(member)->leader = leader_of(above->first_below);
	}
}

static void
vote(struct checkup *checkup, struct node *node)
{
	struct member *member = member_of(checkup, node), *leader = leader_of(member);

	if (!member->uplinks)
		return;
	if (!leader->poll)
		leader->poll = arena_alloc(&checkup->scratch, sizeof *leader->poll);
	poll_add(leader->poll, member->uplinks);
	if (leader->poll->winner == member->uplinks)
		leader->model = node;
}

/* Like switches tend to use the same ports, which points at the cables to look at. */
static void
explain_ports(struct checkup *checkup, struct finding *finding, const struct node *node,
	      const struct node *model)
{
	enum { MOST_NAMED = 8 };
	struct text list = { 0 };
	size_t count = 0;

	each_port (port, model) {
		if (!is_uplink(checkup->shape, port) || port->number > node->port_count ||
		    node->ports[port->number].peer || count++ >= MOST_NAMED)
			continue;
		text_separate(&list, ", ");
		text_add_decimal(&list, port->number);
	}
	if (count)
		finding_explain(&checkup->findings, finding,
				"It has no link on port%s %s%s, where %s has %s.", plural(count),
				list.data, count > MOST_NAMED ? " and more" : "", model->name,
				count == 1 ? "an uplink" : "uplinks");
	text_free(&list);
}

static void
judge(struct checkup *checkup, struct node *node)
{
	struct member *member = member_of(checkup, node);
	const struct member *leader = leader_of(member);

	if (!member->uplinks || !poll_is_clear(leader->poll) ||
	    member->uplinks >= leader->poll->winner)
		return;

	unsigned usual = leader->poll->winner,
		 hosts = shape_switch_of(checkup->shape, node)->adapters;
	/* A small leaf, for login nodes and the like, is given few uplinks on purpose. */
	bool is_small = hosts && member->uplinks * 2 < usual &&
			hosts * 2 <= shape_switch_of(checkup->shape, leader->model)->adapters;
	struct finding *finding = finding_add(&checkup->findings, FINDING_FEWER_UPLINKS,
					      is_small ? SEVERITY_NOTE : SEVERITY_WARNING,
					      "%u uplink%s, where like switches have %u",
					      member->uplinks, plural(member->uplinks), usual);

	finding_at_node(finding, node)->weight = (double)usual / member->uplinks;
	if (is_small)
		finding_explain(&checkup->findings, finding,
				"It has only %u host%s, so this may be meant.", hosts,
				plural(hosts));
	else
		explain_ports(checkup, finding, node, leader->model);
}

const struct check uplink_check = {
	sizeof(struct uplinks), { join_groups, vote, judge }, NULL, NULL
};
