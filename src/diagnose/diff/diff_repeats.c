/*
 * A check and the comparison with the baseline often find the same fault. The check's finding is
 * then kept, as the "speaker" for the change, and the change is marked as a repeat.
 */
#include "diagnose/diff/diff_repeats.h"

#include "diagnose/finding_spots.h"
#include "diagnose/hosts.h"
#include "fabric/names.h"

enum { LONGEST_LIST = 400 };

/* A finding and a change at one place are the same fault if they are on one topic. */
enum topic {
	TOPIC_NONE,
	TOPIC_ABSENCE,
	TOPIC_SILENCE,
	TOPIC_RATE,
	TOPIC_SETUP,
	TOPIC_ERRORS,
	TOPIC_CABLING
};

/* The nodes that a finding says are missing. Only the baseline has their names. */
struct naming {
	struct finding *speaker;
	port_list ports; /* one of each node */
};

struct repeats {
	struct findings *findings;
	const struct fabric *now;
	struct map by_place; /* the worst finding on each topic at each place */
	VEC(struct naming *) namings;
	struct map naming_by_speaker, named_nodes;
};

static enum topic
topic_of_change(const struct change *change)
{
	switch (change->kind) {
	case CHANGE_CABLE_GONE:
	case CHANGE_NODE_GONE:
		return TOPIC_ABSENCE;
	case CHANGE_NODE_SILENT:
		return TOPIC_SILENCE;
	case CHANGE_WIDTH:
	case CHANGE_SPEED:
		return TOPIC_RATE;
	case CHANGE_STATE:
	case CHANGE_LID:
		return TOPIC_SETUP;
	case CHANGE_ERRORS:
		return TOPIC_ERRORS;
	case CHANGE_CABLE_MOVED:
	case CHANGE_CABLES_SWAPPED:
		return TOPIC_CABLING;
	default:
		return TOPIC_NONE;
	}
}

static enum topic
topic_of_finding(const struct finding *finding)
{
	switch (finding->kind) {
	case FINDING_LINK_DOWN:
	case FINDING_HOST_OFF:
	case FINDING_MISSING_SWITCH:
	case FINDING_MISSING_DOWNLINKS:
	case FINDING_FEWER_UPLINKS:
	case FINDING_MISSING_HOST:
	case FINDING_MISSING_ADAPTER:
	case FINDING_MISSING_PLANE:
		return TOPIC_ABSENCE;
	case FINDING_MUTE_NODE:
		return TOPIC_SILENCE;
	case FINDING_SLOW_LINK:
		return TOPIC_RATE;
	case FINDING_LINK_INACTIVE:
	case FINDING_NO_LID:
		return TOPIC_SETUP;
	case FINDING_WRONG_RAIL:
		return TOPIC_CABLING;
	case FINDING_CONGESTION:
		return TOPIC_NONE;
	default:
		if (finding_words[finding->kind].in_counters && !finding->lists_ends)
			return TOPIC_ERRORS;
		return TOPIC_NONE;
	}
}

static void
index_place(struct repeats *repeats, struct finding *finding, enum topic topic, uint64_t place)
{
	const struct finding *other = map_get(&repeats->by_place, hash_number(place, topic));

	if (!other || finding->severity < other->severity ||
	    (finding->severity == other->severity && other->cause == finding))
		map_put(&repeats->by_place, hash_number(place, topic), finding);
}

static void
index_finding(struct repeats *repeats, struct finding *finding)
{
	enum topic topic = topic_of_finding(finding);

	if (topic == TOPIC_NONE)
		return;
	vec_each (end, &finding->ends)
		if (end->port || end->node->lost || end->node->mute)
			index_place(repeats, finding, topic, hash_end(*end));
	vec_each (end, &finding->expected)
		if (end->port)
			index_place(repeats, finding, topic, hash_end(*end));
	vec_each (port, &finding->vacant)
		index_place(repeats, finding, topic,
			    hash_end((struct target){ (*port)->node, *port }));
	/* Where hosts are not cabled in order, only the name tells whose adapter it was. */
	if (finding->kind == FINDING_MISSING_HOST ||
	    (finding->kind == FINDING_MISSING_ADAPTER && !finding_locates_absence(finding)))
		index_place(repeats, finding, topic, hash_string(finding->place));
}

/* The finding that is at least as bad as the change, and so can speak for it; or NULL. */
static struct finding *
speaker_at(const struct repeats *repeats, const struct changed *changed, uint64_t place)
{
	struct finding *finding =
		map_get(&repeats->by_place, hash_number(place, topic_of_change(changed->change)));

	if (!finding || finding == changed->finding ||
	    finding->severity > changed->finding->severity)
		return NULL;
	return finding;
}

static bool
is_gone_switch(const struct changed *changed)
{
	return changed->change->kind == CHANGE_NODE_GONE && changed->gone &&
	       is_switch(changed->gone);
}

/* The check that missed a switch knows it only by the ports that led to it. */
static struct finding *
speaker_for_switch(const struct repeats *repeats, const struct changed *changed)
{
	each_port (port, changed->gone) {
		struct finding *finding = NULL;

		if (port->peer)
			finding = speaker_at(
				repeats, changed,
				hash_end((struct target){ port->peer->node, port->peer }));
		if (finding && finding->kind != FINDING_MISSING_SWITCH)
			finding = finding->cause;
		if (finding && finding->kind == FINDING_MISSING_SWITCH)
			return finding;
	}
	return NULL;
}

static struct finding *
speaker_for(const struct repeats *repeats, const struct changed *changed)
{
	struct finding *finding = NULL;

	vec_each (end, &changed->finding->ends)
		if (!finding)
			finding = speaker_at(repeats, changed, hash_end(*end));
	if (finding || !changed->gone || !changed->gone->host || is_switch(changed->gone))
		return finding;
	finding = speaker_at(repeats, changed, hash_string(changed->gone->host));
	return finding && !strcmp(finding->place, changed->gone->host) ? finding : NULL;
}

static void
note_name(struct repeats *repeats, struct finding *speaker, struct node *gone)
{
	uint64_t key = hash_number((uintptr_t)speaker, gone->guid);
	struct naming *naming = map_get(&repeats->naming_by_speaker, (uintptr_t)speaker);

	/* A node that we saw before it went has been named by the check. */
	if (fabric_node(repeats->now, gone->guid) || map_get(&repeats->named_nodes, key))
		return;
	map_put(&repeats->named_nodes, key, gone);
	if (!naming) {
		naming = xcalloc(1, sizeof *naming);
		naming->speaker = speaker;
		map_put(&repeats->naming_by_speaker, (uintptr_t)speaker, naming);
		vec_push(&repeats->namings, naming);
	}
	vec_push(&naming->ports, &gone->ports[0]);
}

static void
tell_names(struct findings *findings, struct naming *naming)
{
	struct text names = { 0 };

	vec_sort(&naming->ports, compare_by_rank);
	add_host_list(&names, &naming->ports, LONGEST_LIST);
	finding_explain(findings, naming->speaker, "The baseline has %s there.", names.data);
	text_free(&names);
}

static bool
lacks_name(const struct finding *speaker, const struct node *gone)
{
	if (speaker->kind == FINDING_MISSING_SWITCH)
		return is_switch(gone);
	return speaker->kind != FINDING_CHANGED && speaker->kind != FINDING_MISSING_ADAPTER;
}

static void
tell_where_it_was(struct findings *findings, struct finding *speaker, struct node *gone)
{
	each_port (port, gone)
		if (port->peer)
			finding_explain(findings, speaker, "The baseline has %s at %s.",
					gone->brief_name, port_phrase(port->peer).text);
}

static void
mark_repeat_of(struct repeats *repeats, const struct changed *changed, struct finding *speaker)
{
	changed->finding->is_repeat = true;
	if (changed->finding->is_in_scope)
		speaker->is_in_scope = true;
	if (topic_of_change(changed->change) == TOPIC_ERRORS)
		finding_explain(repeats->findings, speaker, "Since the baseline, %s.",
				changed->change->message);
	else if (changed->gone && speaker->kind == FINDING_MISSING_HOST)
		tell_where_it_was(repeats->findings, speaker, changed->gone);
	else if (changed->gone && lacks_name(speaker, changed->gone))
		note_name(repeats, speaker, changed->gone);
}

/* The speaker for a switch that is gone also speaks for its cables and its adapters. */
static void
take_gone_switch(struct repeats *repeats, const struct changed *changed)
{
	struct finding *speaker = speaker_for_switch(repeats, changed);

	if (speaker)
		mark_repeat_of(repeats, changed, speaker);
	else
		speaker = changed->finding;
	each_port (port, changed->gone) {
		if (!port->peer)
			continue;

		index_place(repeats, speaker, TOPIC_ABSENCE,
			    hash_end((struct target){ port->node, port }));
		if (!is_switch(port->peer->node))
			index_place(repeats, speaker, TOPIC_ABSENCE,
				    hash_end((struct target){ port->peer->node, NULL }));
	}
}

/* A count that has grown is told as a change, so the notes about low counts leave its port out. */
static void
trim_notes_on_counts(struct findings *findings, const changed_list *list)
{
	struct map grown = { 0 };

	vec_each (changed, list)
		if (changed->change->kind == CHANGE_ERRORS)
			vec_each (end, &changed->finding->ends)
				map_put(&grown, hash_end(*end), changed->finding);
	vec_each (each, &findings->list) {
		struct finding *note = *each;

		if (note->kind != FINDING_FEW_ERRORS && note->kind != FINDING_OLD_COUNTS)
			continue;
		vec_keep(end, &note->ends, !map_get(&grown, hash_end(*end)));
		note->weight = (double)note->ends.count;
		note->is_repeat = !note->ends.count;
	}
	map_free(&grown);
}

void
mark_repeats(struct findings *findings, const changed_list *list, const struct fabric *now)
{
	struct repeats repeats = { .findings = findings, .now = now };

	vec_each (finding, &findings->list)
		index_finding(&repeats, *finding);
	vec_each (changed, list)
		if (is_gone_switch(changed))
			take_gone_switch(&repeats, changed);
	vec_each (changed, list) {
		struct finding *speaker =
			is_gone_switch(changed) ? NULL : speaker_for(&repeats, changed);

		if (speaker)
			mark_repeat_of(&repeats, changed, speaker);
	}
	map_free(&repeats.by_place);
	trim_notes_on_counts(findings, list);
	vec_each (naming, &repeats.namings) {
		tell_names(findings, *naming);
		vec_free(&(*naming)->ports);
		free(*naming);
	}
	vec_free(&repeats.namings);
	map_free(&repeats.naming_by_speaker);
	map_free(&repeats.named_nodes);
}
