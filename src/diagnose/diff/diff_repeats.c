#include "diagnose/diff/diff_repeats.h"

#include "diagnose/finding_spots.h"
#include "fabric/names.h"

enum { MOST_NAMES_TOLD = 4 };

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

struct repeats {
	struct findings *findings;
	const struct fabric *now;
	struct map by_place;	/* the worst finding on each topic at each place */
	struct map names_told;	/* by finding and GUID */
	struct map name_counts; /* by finding */
	struct arena arena;
};

static enum topic
topic_of_change(const struct change *change)
{
	static const struct {
		const char *kind;
		enum topic topic;
	} topics[] = {
		{ "cable-gone", TOPIC_ABSENCE },  { "node-gone", TOPIC_ABSENCE },
		{ "node-silent", TOPIC_SILENCE }, { "width", TOPIC_RATE },
		{ "speed", TOPIC_RATE },	  { "state", TOPIC_SETUP },
		{ "lid", TOPIC_SETUP },		  { "errors", TOPIC_ERRORS },
		{ "cable-moved", TOPIC_CABLING }, { "cables-swapped", TOPIC_CABLING },
	};

	for (size_t i = 0; i < COUNT(topics); i++)
		if (!strcmp(change->kind, topics[i].kind))
			return topics[i].topic;
	return TOPIC_NONE;
}

static enum topic
topic_of_finding(const struct finding *finding)
{
	switch (finding->kind) {
	case FINDING_LINK_DOWN:
	case FINDING_MISSING_SWITCH:
	case FINDING_MISSING_DOWNLINKS:
	case FINDING_FEWER_UPLINKS:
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
		return finding_words[finding->kind].in_counters && !finding->lists_ends
			       ? TOPIC_ERRORS
			       : TOPIC_NONE;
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
	if (finding->kind == FINDING_MISSING_ADAPTER && !finding_locates_absence(finding))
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
	return !strcmp(changed->change->kind, "node-gone") && changed->gone &&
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
	if (!finding && changed->gone && changed->gone->host && !is_switch(changed->gone))
		finding = speaker_at(repeats, changed, hash_string(changed->gone->host));
	return finding;
}

static void
tell_name(struct repeats *repeats, struct finding *speaker, const struct node *gone)
{
	uint64_t said = hash_number((uintptr_t)speaker, gone->guid);
	size_t *told = map_get(&repeats->name_counts, (uintptr_t)speaker);

	if (!told)
		map_put(&repeats->name_counts, (uintptr_t)speaker,
			told = arena_alloc(&repeats->arena, sizeof *told));

	/* A node that we saw before it went has been named by the check. */
	if (fabric_node(repeats->now, gone->guid) || map_get(&repeats->names_told, said) ||
	    *told == MOST_NAMES_TOLD)
		return;
	map_put(&repeats->names_told, said, speaker);
	++*told;
	finding_explain(repeats->findings, speaker, "The baseline has %s there.", gone->brief_name);
}

static bool
lacks_name(const struct finding *speaker, const struct node *gone)
{
	if (speaker->kind == FINDING_MISSING_SWITCH)
		return is_switch(gone);
	return speaker->kind != FINDING_CHANGED && speaker->kind != FINDING_MISSING_ADAPTER;
}

static void
give_way(struct repeats *repeats, const struct changed *changed, struct finding *speaker)
{
	changed->finding->is_repeat = true;
	speaker->is_in_scope |= changed->finding->is_in_scope;
	if (topic_of_change(changed->change) == TOPIC_ERRORS)
		finding_explain(repeats->findings, speaker, "Since the baseline, %s.",
				changed->change->message);
	else if (changed->gone && lacks_name(speaker, changed->gone))
		tell_name(repeats, speaker, changed->gone);
}

/* Whatever speaks for a switch that is gone also speaks for its cables, and for what hung on them.
 */
static void
settle_switch(struct repeats *repeats, const struct changed *changed)
{
	struct finding *speaker = speaker_for_switch(repeats, changed);

	if (speaker)
		give_way(repeats, changed, speaker);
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

void
mark_repeats(struct findings *findings, const changed_list *list, const struct fabric *now)
{
	struct repeats repeats = { .findings = findings, .now = now };

	vec_each (finding, &findings->list)
		index_finding(&repeats, *finding);
	vec_each (changed, list)
		if (is_gone_switch(changed))
			settle_switch(&repeats, changed);
	vec_each (changed, list) {
		struct finding *speaker =
			is_gone_switch(changed) ? NULL : speaker_for(&repeats, changed);

		if (speaker)
			give_way(&repeats, changed, speaker);
	}
	map_free(&repeats.by_place);
	map_free(&repeats.names_told);
	map_free(&repeats.name_counts);
	arena_free(&repeats.arena);
}
