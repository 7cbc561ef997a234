#include "ui/map/map_words.h"

#include <stdio.h>

#include "fabric/scope/scope.h"

/* Negative if it is not known yet, or there are several pods and none is given. */
static double
oversubscription(const struct fabric_map *map, const struct pod *pod)
{
	size_t index = pod ? pod->number - 1 : 0;

	if (index >= map->ratios.count || (!pod && map->shape->pods.count != 1))
		return -1;
	return map->ratios.items[index];
}

/* Returns how many of them are in the scope. */
static size_t
count_hosts(const struct fabric_map *map, const host_list *hosts, struct host_words *words)
{
	size_t count = 0;

	if (!map->part.scope && !map->explorer->troubles.marks.count)
		return hosts->count;
	vec_each (host, hosts) {
		enum tone tone = TONE_PLAIN;
		bool is_shown = !map->part.scope;

		vec_each (adapter, &(*host)->adapters) {
			const struct trouble *trouble =
				troubles_at(&map->explorer->troubles, (*adapter)->node);

			is_shown |= scope_has_node(map->part.scope, (*adapter)->node);
			if (trouble)
				tone = MAX(tone, trouble->tone);
		}
		if (!is_shown)
			continue;
		count++;
		trouble_count_add(&words->troubled, tone);
	}
	return count;
}

struct host_words
map_words_hosts(const struct fabric_map *map, const struct pod *pod)
{
	struct host_words words = { 0 };
	size_t hosts = count_hosts(map, pod ? &pod->hosts : &map->shape->hosts, &words);
	size_t unnamed = pod ? pod->unnamed_adapters : map->shape->unnamed.count;
	double ratio = map->part.scope ? -1 : oversubscription(map, pod);
	char brief[48], count[72], share[68] = "", bare[48] = "";

	if (map->part.scope)
		unnamed = 0;
	if (ratio > 0) {
		snprintf(bare, sizeof bare, ", %s", format_oversubscription(ratio).text);
		snprintf(share, sizeof share, ", oversubscription%s", bare + strlen(","));
	}
	if (unnamed && hosts)
		snprintf(brief, sizeof brief, "%zu+%zu", hosts, unnamed);
	else
		snprintf(brief, sizeof brief, "%s", format_count(hosts + unnamed).text);
	if (unnamed && hosts)
		snprintf(count, sizeof count, "%zu and %zu unnamed adapter%s", hosts, unnamed,
			 plural(unnamed));
	else
		snprintf(count, sizeof count, "%s%s", brief, unnamed ? " unnamed" : "");
	snprintf(words.forms[HOSTS_IN_FULL], sizeof *words.forms, "%s%s", count, share);
	snprintf(words.forms[HOSTS_BRIEFLY], sizeof *words.forms, "%s%s", brief, share);
	snprintf(words.forms[HOSTS_AND_RATIO], sizeof *words.forms, "%s%s", brief, bare);
	snprintf(words.forms[HOSTS_ALONE], sizeof *words.forms, "%s", brief);
	return words;
}

const char *
map_words_fact(const struct fabric_map *map, enum map_fact fact, struct text *out)
{
	static const char *const labels[FACT_COUNT] = { "rails", "models", "cables" };

	if (map->part.pod || map->part.of_one_tier || map->part.scope)
		return labels[fact];
	if (fact == FACT_RAILS) {
		vec_each (rail, &map->shape->rails) {
			text_separate(out, strchr((*rail)->name, ',') ? "; " : ", ");
			text_add(out, (*rail)->name);
		}
		return labels[fact];
	}
	vec_each (entry, fact == FACT_MODELS ? &map->models : &map->rates) {
		if (fact == FACT_MODELS && !entry->name && !entry->product)
			continue;
		text_separate(out, ", ");
		text_printf(out, "%s ", format_count(entry->count).text);
		if (fact == FACT_CABLES)
			text_printf(out, "at %s", format_cable_rate(entry->rate).text);
		else
			text_add(out, entry->product ? entry->product : entry->name);
	}
	return labels[fact];
}

static void
add_cables(const struct shape_switch *at, struct text *out)
{
	unsigned within_tier = 0;

	vec_each (trunk, &at->trunks)
		if (trunk->to->tier == at->tier)
			within_tier += trunk->cables;
	if (at->missing_uplinks)
		text_printf(out, ", %u of %u uplinks", at->uplinks,
			    at->uplinks + at->missing_uplinks);
	else if (at->uplinks)
		text_printf(out, ", %u uplink%s", at->uplinks, plural(at->uplinks));
	if (at->downlinks)
		text_printf(out, ", %u downlink%s", at->downlinks, plural(at->downlinks));
	if (within_tier)
		text_printf(out, ", %u cable%s to %s", within_tier, plural(within_tier),
			    tier_word(at->tier, 2));
	if (at->adapters)
		text_printf(out, ", %u adapter%s", at->adapters, plural(at->adapters));
}

void
map_words_switch(const struct fabric_map *map, const struct map_cell *cell, struct text *out)
{
	const struct shape_switch *at = fabric_map_switch_of(map, cell);
	const struct trouble *trouble = fabric_map_trouble(map, at);
	double value = map->values[at->index];

	text_add(out, at->name);
	if (cell->count > 1)
		text_printf(out, " (and %zu more)", cell->count - 1);
	if (map->part.is_flat)
		return;
	text_printf(out, ": %s", tier_word(at->tier, 1));
	if (at->rail)
		text_printf(out, " of rail %u", at->rail->number);
	add_cables(at, out);
	if (map->colour == COLOUR_LOAD && value >= 0)
		text_printf(out, "; its busiest cable is at %s", format_share(value).text);
	else if (map->colour == COLOUR_ERRORS && value > 0)
		text_printf(out, "; its worst port has %s errors%s", format_scaled(value).text,
			    fabric_has_rates(map->explorer->fabric) ? " a second" : "");
	else if (map->colour != COLOUR_PROBLEMS && value < 0)
		text_add(out, "; its counters have not been read");
	if (trouble && map->colour == COLOUR_PROBLEMS)
		text_printf(out, ". %s %s", fault_mark(trouble->tone),
			    trouble->place && !strcmp(trouble->place, at->name) ? trouble->what
										: trouble->message);
}

void
map_words_draw_finding(struct pen *pen, attr_t look, const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	if (draw_width(finding->message) <= pen->end - pen->x || !finding->subject ||
	    !finding->ends.count || !end->port)
		draw_text(pen, look, finding->message);
	else
		draw_printf(pen, look, "%s port %u: %s", end->node->brief_name, end->port->number,
			    finding->what);
}
