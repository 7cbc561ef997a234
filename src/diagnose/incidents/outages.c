#include "diagnose/incidents/outages.h"

#include "fabric/names.h"
#include "fabric/port.h"

/* A host takes its adapters down one by one, and version 0.1 waited a second for each link. */
#define STAGGER_US (30 * SECOND)
/* A cable trains again in seconds, and no device restarts as fast as this. */
#define SHORTEST_RESTART_US (90 * SECOND)
/* A cable that falls briefly several times within this of a long fall is to blame for that too. */
#define NEARBY_US (1800 * SECOND)

/* One module serves up to four links, so more than that cannot be one bad part. */
enum { MANY_CABLES = 5 };

/* Falls of one device, each of another link, that may have happened at one moment. */
struct burst {
	struct device *device;
	fall_list falls;
	size_t cables, trunks; /* the latter lead to switches, or to us */
	size_t seen_trunks;
	int64_t first_us, last_us;
	int64_t back_us; /* when a switch that was cut off came into sight again; else 0 */
	bool is_cut_off, is_seen, has_unclaimed;
};

typedef struct incident *burst_judge(struct grouping *grouping, const struct burst *burst);

static bool
is_trunk(const struct grouping *grouping, const struct port *port, const struct port *far)
{
	if (port == grouping->fabric->local || far == grouping->fabric->local)
		return true;
	return is_switch(port->node) && (!far || is_switch(far->node));
}

static bool
fits(const struct grouping *grouping, const struct burst *burst, const struct link_fall *fall)
{
	bool is_seen = fall->evidence == FALL_SEEN;
	int64_t gap_us = grouping->lateness_us + (is_seen && burst->is_seen ? STAGGER_US : 0);
	int64_t since_us = is_seen ? burst->last_us : MAX(burst->last_us, burst->back_us);

	if (fall->down_us - since_us > gap_us || fall->down_us < burst->last_us - gap_us)
		return false;
	vec_each (each, &burst->falls) {
		const struct link_fall *member = *each;

		if (link_fall_is_at(member, fall->port))
			return false;
		if (is_seen && member->evidence == FALL_SEEN && member->up_us < fall->down_us)
			return false;
	}
	return true;
}

static void
add_to_burst(const struct grouping *grouping, struct burst *burst, struct link_fall *fall)
{
	bool is_new_cable = true;

	vec_each (member, &burst->falls)
		is_new_cable &= (*member)->cable != fall->cable;
	if (is_new_cable)
		burst->cables++;
	if (is_trunk(grouping, fall->port, fall->far))
		burst->trunks++;
	if (is_trunk(grouping, fall->port, fall->far) && fall->evidence == FALL_SEEN)
		burst->seen_trunks++;
	if (fall->cut_off == burst->device->node && is_switch(fall->cut_off) &&
	    fall->up_us != STILL_LASTS)
		burst->back_us = fall->up_us;
	burst->last_us = fall->down_us;
	burst->is_cut_off |= fall->cut_off == burst->device->node;
	burst->is_seen |= fall->evidence == FALL_SEEN;
	burst->has_unclaimed |= !fall->outage;
	vec_push(&burst->falls, fall);
}

/*
 * Two switches that go down together share a link, so `with_claimed` counts the falls that have an
 * incident already. Returns the index after the burst.
 */
static size_t
gather(const struct grouping *grouping, struct burst *burst, size_t first, bool with_claimed)
{
	const fall_list *falls = &burst->device->falls;
	int64_t first_us = falls->items[first]->down_us;
	size_t next = first;

	*burst = (struct burst){ burst->device, burst->falls, .first_us = first_us,
				 .last_us = first_us };
	burst->falls.count = 0;
	for (; next < falls->count; next++) {
		struct link_fall *fall = falls->items[next];

		if (fall->down_us - MAX(burst->last_us, burst->back_us) >
		    grouping->lateness_us + STAGGER_US)
			break;
		if (fall->evidence == FALL_UNKNOWN || (fall->outage && !with_claimed))
			continue;
		if (!fits(grouping, burst, fall))
			break;
		add_to_burst(grouping, burst, fall);
	}
	return next;
}

/* Whether the port had a link when the burst began, as far as the events and the model tell. */
static bool
was_linked(const struct grouping *grouping, const struct burst *burst, const struct port *port)
{
	const fall_list *falls = grouping_falls_at(grouping, port);
	const struct link_fall *before = grouping_fall_before(falls, burst->first_us - 1);

	if (before)
		return before->up_us <= burst->first_us;
	return falls ? falls->items[0]->evidence != FALL_UNKNOWN : port->peer != NULL;
}

/* The links of a switch that cannot be reached are out of sight. */
static bool
was_hidden(const struct grouping *grouping, const struct burst *burst, const struct port *port)
{
	const struct port *far = port_far_end(port);
	const struct incident *outage =
		far ? grouping_outage_before(grouping, far->node, burst->last_us + STAGGER_US)
		    : NULL;

	return outage && outage->is_whole && is_switch(far->node) &&
	       outage->end_us >= burst->first_us;
}

static bool
is_in_burst(const struct burst *burst, const struct port *port)
{
	vec_each (fall, &burst->falls)
		if (link_fall_is_at(*fall, port))
			return true;
	return false;
}

/* Of a switch only the trunks count, since its hosts may have no counters to tell by. */
static bool
left_no_link_up(struct grouping *grouping, const struct burst *burst)
{
	vec_each (each, grouping_ports_of(grouping, burst->device)) {
		const struct port *port = *each;

		if (is_switch(port->node) && !is_trunk(grouping, port, port_far_end(port)))
			continue;
		if (was_linked(grouping, burst, port) && !is_in_burst(burst, port) &&
		    !was_hidden(grouping, burst, port))
			return false;
	}
	return true;
}

static unsigned
count_links(struct grouping *grouping, const struct burst *burst)
{
	unsigned count = 0;

	vec_each (each, grouping_ports_of(grouping, burst->device)) {
		const struct port *port = *each;
		bool went_with_node =
			port->node->lost && port->last_peer && !grouping_falls_at(grouping, port);

		if (went_with_node || is_in_burst(burst, port) || was_linked(grouping, burst, port))
			count++;
	}
	return count;
}

static int
compare_starts(const void *a, const void *b)
{
	return COMPARE((*(struct incident *const *)a)->start_us,
		       (*(struct incident *const *)b)->start_us);
}

static struct incident *
new_outage(struct grouping *grouping, const struct burst *burst, enum incident_kind kind)
{
	struct incident *outage = grouping_new_incident(grouping, kind, burst->first_us);

	outage->node = burst->device->node;
	outage->chips = 1;
	outage->links = count_links(grouping, burst);
	return outage;
}

/* The outage of another chip of the same switch, at the same moment; or NULL. */
static struct incident *
outage_of_other_chip(const struct grouping *grouping, const struct burst *burst)
{
	const struct node *node = burst->device->node;
	int64_t slack_us = grouping->lateness_us + STAGGER_US;

	if (!is_switch(node) || !node->host)
		return NULL;
	vec_each (other, &grouping->devices) {
		const struct node *chip = (*other)->node;

		if (chip == node || !is_switch(chip) || !is_same_machine(chip, node))
			continue;

		struct incident *outage =
			grouping_outage_before(grouping, chip, burst->first_us + slack_us);

		if (outage && outage->is_whole && outage->start_us >= burst->first_us - slack_us)
			return outage;
	}
	return NULL;
}

static struct incident *
whole_outage(struct grouping *grouping, const struct burst *burst)
{
	const struct node *node = burst->device->node;
	struct incident *outage = grouping_outage_before(grouping, node, burst->first_us);

	/* A device that starts has its links fall again, and the next reading counts that. */
	if (outage && outage->is_whole && !burst->is_seen &&
	    burst->first_us - outage->end_us <= grouping->lateness_us)
		return outage;
	outage = outage_of_other_chip(grouping, burst);
	if (outage) {
		outage->chips++;
		outage->links += count_links(grouping, burst);
		return outage;
	}
	outage = new_outage(grouping, burst,
			    is_switch(node) ? INCIDENT_SWITCH_OUTAGE : INCIDENT_HOST_RESTART);
	outage->is_whole = true;
	return outage;
}

static bool
starts_with_trunk(const struct grouping *grouping, const struct burst *burst)
{
	return is_trunk(grouping, burst->falls.items[0]->port, burst->falls.items[0]->far);
}

static struct incident *
judge_lost_switch(struct grouping *grouping, const struct burst *burst)
{
	bool is_told_as_a_whole = !burst->falls.items[0]->port->number;

	if (!is_switch(burst->device->node) || !burst->is_cut_off ||
	    !starts_with_trunk(grouping, burst) || (burst->seen_trunks < 2 && !is_told_as_a_whole))
		return NULL;
	return whole_outage(grouping, burst);
}

/* It was back before it was missed, but all of its links have fallen. */
static struct incident *
judge_brief_outage(struct grouping *grouping, const struct burst *burst)
{
	if (!is_switch(burst->device->node) || burst->cables < 2 || !burst->trunks ||
	    !left_no_link_up(grouping, burst))
		return NULL;
	if (burst->trunks < 2 && burst->falls.count * 2 <= count_links(grouping, burst))
		return NULL;
	return whole_outage(grouping, burst);
}

/* We would not have seen our own host restart. */
static bool
is_other_host(const struct grouping *grouping, const struct node *node)
{
	const struct port *local = grouping->fabric->local;

	if (is_switch(node))
		return false;
	return !local || !fabric_has_rates(grouping->fabric) || !is_same_machine(node, local->node);
}

static struct incident *
judge_host(struct grouping *grouping, const struct burst *burst)
{
	if (!is_other_host(grouping, burst->device->node) || burst->cables < 2 ||
	    !left_no_link_up(grouping, burst))
		return NULL;
	return whole_outage(grouping, burst);
}

static bool
looks_like_restart(const struct grouping *grouping, const struct link_fall *fall)
{
	int64_t lasted_us = MIN(fall->up_us, grouping->now_us) - fall->down_us;

	return fall->has_restarted_end ||
	       lasted_us >= MAX(SHORTEST_RESTART_US, grouping->lateness_us);
}

/* One brief fall may be the driver's loading. */
static bool
is_among_flaps(const struct grouping *grouping, const struct link_fall *fall)
{
	const fall_list *falls = grouping_falls_at(grouping, fall->port);
	int64_t from_us = MIN(fall->up_us, grouping->now_us) + NEARBY_US;
	unsigned brief = 0, lengthy = 0;

	for (const struct link_fall *other = grouping_fall_before(falls, from_us);
	     other && other->down_us >= fall->down_us - NEARBY_US;
	     other = grouping_fall_before(falls, other->down_us - 1)) {
		if (looks_like_restart(grouping, other))
			lengthy++;
		else if (!other->outage)
			brief += other->times;
	}
	return brief > lengthy;
}

/* With one cable, only the length of the fall, or cleared counters, tell a device from it. */
static struct incident *
judge_only_cable(struct grouping *grouping, const struct burst *burst)
{
	const struct link_fall *fall = burst->falls.items[0];

	if (fall->odd_return || !looks_like_restart(grouping, fall))
		return NULL;
	if (!fall->has_restarted_end && is_among_flaps(grouping, fall))
		return NULL;

	struct incident *outage = whole_outage(grouping, burst);

	outage->has_one_cable = true;
	return outage;
}

static struct incident *
judge_cut_off_switch(struct grouping *grouping, const struct burst *burst)
{
	const struct node *node = burst->device->node;

	if (!is_switch(node) || burst->falls.items[0]->cut_off != node)
		return NULL;
	return judge_only_cable(grouping, burst);
}

static struct incident *
judge_host_of_one_cable(struct grouping *grouping, const struct burst *burst)
{
	if (!is_other_host(grouping, burst->device->node) || burst->cables != 1 ||
	    !left_no_link_up(grouping, burst))
		return NULL;
	return judge_only_cable(grouping, burst);
}

static struct incident *
judge_many_links(struct grouping *grouping, const struct burst *burst)
{
	if (burst->cables < MANY_CABLES)
		return NULL;
	return new_outage(grouping, burst,
			  burst->trunks >= MANY_CABLES ? INCIDENT_SWITCH_OUTAGE : INCIDENT_LINKS);
}

static int64_t
settled_by(const struct grouping *grouping, int64_t back_us)
{
	if (back_us == STILL_LASTS)
		return STILL_LASTS;
	return back_us + MAX(SETTLING_US, 2 * grouping->lateness_us);
}

/* A link that stays down when the others are back is left to have an incident of its own. */
static void
claim(struct grouping *grouping, const struct burst *burst, struct incident *outage)
{
	int64_t back_us = STILL_LASTS;

	vec_each (fall, &burst->falls)
		if ((*fall)->evidence == FALL_SEEN)
			back_us = MIN(back_us, (*fall)->up_us);
	vec_each (each, &burst->falls) {
		struct link_fall *fall = *each;

		if (fall->outage)
			continue;
		fall->outage = outage;
		/* What is counted after the others were seen down is old news, and adds no time. */
		if (fall->evidence == FALL_COUNTED && fall->down_us > back_us)
			fall->incident = outage;
		else if (MIN(fall->up_us, grouping->now_us) <= settled_by(grouping, back_us))
			grouping_join(outage, fall);
	}
	if (!burst->device->outages.count || *vec_last(&burst->device->outages) != outage)
		vec_push(&burst->device->outages, outage);
	if (burst->device->outages.count > 1 &&
	    vec_last(&burst->device->outages)[-1]->start_us > outage->start_us)
		vec_sort(&burst->device->outages, compare_starts);
}

static void
judge_bursts(struct grouping *grouping, burst_judge *judge, bool with_claimed)
{
	struct burst burst = { 0 };

	vec_each (device, &grouping->devices) {
		burst.device = *device;
		for (size_t first = 0; first < (*device)->falls.count;) {
			const struct link_fall *fall = (*device)->falls.items[first];
			struct incident *outage = NULL;
			size_t next = first + 1;

			if (fall->evidence != FALL_UNKNOWN && (with_claimed || !fall->outage)) {
				next = gather(grouping, &burst, first, with_claimed);
				outage = burst.has_unclaimed ? judge(grouping, &burst) : NULL;
			}
			if (outage)
				claim(grouping, &burst, outage);
			first = outage ? next : first + 1;
		}
	}
	vec_free(&burst.falls);
}

/* The outage at either end of the link that was under way, or had only just ended; or NULL. */
static struct incident *
outage_around(const struct grouping *grouping, const struct link_fall *fall)
{
	const struct port *ends[] = { fall->port, fall->far };

	for (size_t i = 0; i < COUNT(ends) && ends[i]; i++) {
		struct incident *outage =
			grouping_outage_before(grouping, ends[i]->node, fall->down_us);

		if (outage && outage->kind != INCIDENT_LINKS &&
		    fall->up_us <= settled_by(grouping, grouping_outage_end(outage)) &&
		    fall->up_us != STILL_LASTS)
			return outage;
	}
	return NULL;
}

/* Whether the link has another fall within `span_us` that no other outage would explain. */
static bool
falls_again(const struct grouping *grouping, const struct link_fall *fall,
	    const struct incident *outage, int64_t span_us)
{
	const fall_list *falls = grouping_falls_at(grouping, fall->port);

	for (const struct link_fall *other = grouping_fall_before(falls, fall->down_us + span_us);
	     other && other->down_us >= fall->down_us - span_us;
	     other = grouping_fall_before(falls, other->down_us - 1)) {
		if (other == fall || other->outage || !other->times)
			continue;

		const struct incident *its_outage = outage_around(grouping, other);

		if (!its_outage || its_outage == outage)
			return true;
	}
	return false;
}

/*
 * A link that was out of sight is found to have fallen only when its switch is back. That does not
 * make the outage longer.
 */
static void
absorb_late_news(struct grouping *grouping)
{
	vec_each (each, &grouping->falls) {
		struct link_fall *fall = *each;

		if (fall->outage || fall->evidence == FALL_SEEN)
			continue;

		struct incident *outage = outage_around(grouping, fall);

		if (outage && (!fall->times || !falls_again(grouping, fall, outage, SETTLING_US)))
			fall->incident = fall->outage = outage;
	}
}

/* Any link may train once more as its device starts, but one that is flapping gets no excuse. */
static void
absorb_retraining(struct grouping *grouping)
{
	vec_each (each, &grouping->falls) {
		struct link_fall *fall = *each;
		struct incident *outage = fall->outage ? NULL : outage_around(grouping, fall);

		if (outage && (!fall->times || !falls_again(grouping, fall, outage, NEARBY_US)))
			fall->incident = fall->outage = outage;
	}
}

/* The surest explanations come first, and take their falls from the later ones. */
void
outages_find(struct grouping *grouping)
{
	judge_bursts(grouping, judge_lost_switch, true);
	absorb_late_news(grouping);
	judge_bursts(grouping, judge_brief_outage, true);
	judge_bursts(grouping, judge_cut_off_switch, false);
	absorb_late_news(grouping);
	judge_bursts(grouping, judge_host, true);
	judge_bursts(grouping, judge_host_of_one_cable, false);
	judge_bursts(grouping, judge_many_links, false);
	absorb_retraining(grouping);
}
