/* The nodes that only one of the fabrics has. */
#include "diagnose/diff/diff_parts.h"
#include "fabric/made_up.h"
#include "fabric/names.h"

/* Nodes that the other fabric lacks, joined by cables, and what that fabric knows of their edge. */
struct region {
	node_list nodes;
	const struct port *silent; /* in the region; the cable to it is up, but gives no answer */
	bool has_edge, has_known_edge;
};

static void
explore_region(const struct side *side, struct node *start, bool *seen, struct region *region)
{
	seen[start->index] = true;
	vec_push(&region->nodes, start);
	for (size_t i = 0; i < region->nodes.count; i++) {
		each_port (port, region->nodes.items[i]) {
			struct node *far = port->peer ? port->peer->node : NULL;

			if (!far || seen[far->index])
				continue;
			if (!side->match[far->index]) {
				seen[far->index] = true;
				vec_push(&region->nodes, far);
				continue;
			}

			const struct port *edge = counterpart(side, port->peer);

			region->has_edge = true;
			if (edge && is_cabling_known(edge))
				region->has_known_edge = true;
			if (edge && edge->gap != GAP_NONE && !region->silent)
				region->silent = port;
		}
	}
}

static void
tell_silence(struct comparison *comparison, const struct side *side, const struct region *region)
{
	const struct port *port = region->silent, *edge = counterpart(side, port->peer);
	size_t others = region->nodes.count - 1;
	bool is_old = side == &comparison->old;
	struct text rest = { 0 };

	if (edge->gap != GAP_MUTE)
		return;
	if (others)
		text_printf(&rest, "; %s more node%s behind it cannot be compared",
			    format_count(others).text, plural(others));
	if (is_old)
		change_add(comparison, CHANGE_NODE_SILENT, TONE_ERROR,
			   "the node behind %s no longer answers; it was %s%s",
			   port_phrase(edge).text, port->node->brief_name, text_string(&rest));
	else
		change_add(comparison, CHANGE_NODE_ANSWERS, TONE_PLAIN,
			   "%s answers behind %s, where nothing did before%s",
			   port->node->brief_name, port_phrase(port->peer).text,
			   text_string(&rest));
	change_set_what(comparison, "the far end %s%s",
			is_old ? "no longer answers" : "has begun to answer", text_string(&rest));
	change_add_port(comparison, side, port->peer);
	change_add_port(comparison, side, port);
	text_free(&rest);
}

static void
tell_one_sided_node(struct comparison *comparison, const struct side *side, const struct node *node)
{
	const char *noun = type_noun(node);

	if (side == &comparison->old) {
		change_add(comparison, CHANGE_NODE_GONE,
			   is_switch(node) ? TONE_ERROR : TONE_WARNING,
			   "%s %s is no longer on the fabric", noun, node->brief_name);
		change_set_what(comparison, "the %s is gone", noun);
	} else {
		change_add(comparison, CHANGE_NODE_NEW, TONE_PLAIN, "%s %s is new on the fabric",
			   noun, node->brief_name);
		change_set_what(comparison, "the %s is new", noun);
	}
	change_add_node(comparison, side, node);
}

static void
tell_region(struct comparison *comparison, const struct side *side, struct region *region)
{
	if (region->silent) {
		tell_silence(comparison, side, region);
		return;
	}
	/* What a partial file lacks may be cabled to the part that it leaves out. */
	if (fabric_may_lack_parts(side->other->fabric) ||
	    (region->has_edge && !region->has_known_edge))
		return;
	vec_sort(&region->nodes, compare_nodes);
	vec_each (each, &region->nodes) {
		const struct node *node = *each;

		if (side->told[node->index] ||
		    (side->fabric->partial && is_made_up_guid(node->guid)))
			continue;
		tell_one_sided_node(comparison, side, node);
	}
}

void
compare_presence(struct comparison *comparison)
{
	const struct side *sides[] = { &comparison->old, &comparison->now };

	for (size_t i = 0; i < COUNT(sides); i++) {
		struct fabric *fabric = sides[i]->fabric;
		struct node *const *sorted = fabric_sorted(fabric);
		bool *seen = xcalloc(fabric->nodes.count + 1, sizeof *seen);

		for (size_t at = 0; at < fabric->nodes.count; at++) {
			struct node *node = sorted[at];
			struct region region = { 0 };

			if (node->lost || seen[node->index] || sides[i]->match[node->index])
				continue;
			explore_region(sides[i], node, seen, &region);
			tell_region(comparison, sides[i], &region);
			vec_free(&region.nodes);
		}
		free(seen);
	}
}
