#include "fabric/target.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "fabric/name_match.h"
#include "fabric/names.h"
#include "fabric/port.h"

enum { MOST_CANDIDATES = 6 };

enum address_kind { NOT_AN_ADDRESS, ADDRESS_FOUND, ADDRESS_UNKNOWN };

static enum address_kind
locate(struct fabric *fabric, struct jump place, struct target *target)
{
	return fabric_locate(fabric, place, &target->node, &target->port) ? ADDRESS_FOUND
									  : ADDRESS_UNKNOWN;
}

static enum address_kind
find_by_route(struct fabric *fabric, const char *word, struct target *target, struct error *err)
{
	struct directed_route route;
	struct namer namer = fabric_namer(fabric);

	if (!route_parse(word, &route, err))
		return ADDRESS_UNKNOWN;
	error_set(err, ERROR_NOT_FOUND, "no known node is at the end of the directed route %s",
		  word);
	return locate(fabric, namer.follow(fabric, route.path, route.hops), target);
}

/* Sets `err` as well, for when it is unknown. */
static enum address_kind
find_by_address(struct fabric *fabric, const char *word, struct target *target, struct error *err)
{
	bool says_lid = !strncasecmp(word, "lid:", 4);
	uint64_t number;

	if (looks_like_route(word))
		return find_by_route(fabric, word, target, err);
	if (address_lid(word, &number) && (says_lid || !fabric_node(fabric, number))) {
		bool has_sm = !fabric->local || is_unicast_lid(port_lid(fabric->local)) ||
			      has_active_link_nearby(fabric);

		error_set(err, ERROR_NOT_FOUND, "no port has LID %" PRIu64 "%s", number,
			  has_sm ? "; `nodes` lists them"
				 : "; no SM has given out LIDs, so use a name or a GUID");
		return locate(fabric, (struct jump){ JUMP_LID, 0, .id = number }, target);
	}
	if (says_lid) {
		error_set(err, ERROR_INPUT, "%s is not a LID: write lid:12 or lid:0xc", word);
		return ADDRESS_UNKNOWN;
	}
	if (!address_guid(word, &number))
		return NOT_AN_ADDRESS;
	error_set(err, ERROR_NOT_FOUND,
		  "no node or port has GUID 0x%016" PRIx64 "; `nodes` lists them", number);
	return locate(fabric, (struct jump){ JUMP_GUID, 0, .id = number }, target);
}

/* Of several nodes that a word names, a TARGET is the one whose name it spells most closely. */
enum closeness { SPELLS_PART, SPELLS_IN_OTHER_CASE, SPELLS_EXACTLY, SPELLS_SHORT_NAME };

static enum closeness
closeness_of(const struct node *node, const char *word)
{
	const char *description = node->description ? node->description : node->name;

	if (!strcmp(node->brief_name, word))
		return SPELLS_SHORT_NAME;
	if (!strcmp(node->name, word) || !strcmp(description, word))
		return SPELLS_EXACTLY;
	if (!strcasecmp(node->name, word) || !strcasecmp(description, word) ||
	    !strcasecmp(node->brief_name, word))
		return SPELLS_IN_OTHER_CASE;
	return SPELLS_PART;
}

static void
find_candidates(struct fabric *fabric, const char *word, bool must_be_whole, node_list *candidates)
{
	struct name_match match = { 0 };
	struct word_set words = { 0 };
	enum closeness best = SPELLS_PART;

	word_set_add(must_be_whole ? &match.whole.hosts : &words, word, strlen(word));
	name_match_add_words(&match, &words, fabric);
	each_node (node, fabric) {
		if (!name_match_node(&match, node))
			continue;

		enum closeness closeness = closeness_of(node, word);

		if (closeness > best)
			candidates->count = 0;
		best = MAX(best, closeness);
		if (closeness == best)
			vec_push(candidates, node);
	}
	word_set_free(&words);
	name_match_free(&match);
}

static bool
fail_ambiguous(const char *word, node_list *candidates, struct error *err)
{
	struct text list = { 0 };

	vec_sort(candidates, compare_nodes);
	for (size_t i = 0; i < MIN(candidates->count, MOST_CANDIDATES); i++) {
		const struct node *node = candidates->items[i];

		text_separate(&list, ", ");
		text_printf(&list, "\"%.64s\" (0x%016" PRIx64 ")", node->brief_name, node->guid);
	}
	if (candidates->count > MOST_CANDIDATES)
		text_printf(&list, " and %zu more", candidates->count - MOST_CANDIDATES);
	error_set(err, ERROR_INPUT, "\"%.100s\" matches %zu nodes; name one of them: %s", word,
		  candidates->count, text_string(&list));
	text_free(&list);
	return false;
}

static bool
is_called(const struct node *node, const char *word)
{
	return closeness_of(node, word) != SPELLS_PART ||
	       (node->host && !strcasecmp(node->host, word));
}

bool
target_is_lost(const struct fabric *fabric, const char *word, struct error *err)
{
	vec_each (each, &fabric->nodes) {
		const struct node *node = *each;

		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each_node() misleads it */
		if (!node->lost || node->absent || !is_called(node, word))
			continue;
		error_set(err, ERROR_NOT_FOUND,
			  "%s can no longer be reached; give its GUID, 0x%016" PRIx64
			  ", for what was last known",
			  node->brief_name, node->guid);
		return true;
	}
	return false;
}

static bool
fail_unknown(const struct fabric *fabric, const char *word, struct error *err)
{
	if (target_is_lost(fabric, word, err))
		return false;

	const char *nearest = name_match_nearest(fabric, word);

	if (!nearest)
		return fail(err, ERROR_NOT_FOUND, "no node is called \"%.100s\"; none is known",
			    word);
	return fail(
		err, ERROR_NOT_FOUND,
		"no node is called \"%.100s\"; the nearest is \"%s\", and `nodes` lists them all",
		word, nearest);
}

bool
target_find(struct fabric *fabric, const char *word, struct target *target, struct error *err)
{
	enum address_kind address = find_by_address(fabric, word, target, err);
	node_list candidates = { 0 };

	if (address == ADDRESS_FOUND)
		return true;
	if (!*word)
		return fail(err, ERROR_INPUT, "the name of the node is empty");
	/* A number that is no LID may be a whole name, but is never taken for part of one. */
	find_candidates(fabric, word, address == ADDRESS_UNKNOWN, &candidates);

	bool found = candidates.count == 1;

	if (found)
		*target = (struct target){ candidates.items[0], NULL };
	else if (candidates.count)
		fail_ambiguous(word, &candidates, err);
	else if (address == NOT_AN_ADDRESS)
		fail_unknown(fabric, word, err);
	vec_free(&candidates);
	return found;
}

bool
target_port(struct node *node, const char *word, struct port **port, struct error *err)
{
	uint64_t number;

	if (parse_number(word, node->port_count, &number) && (number || is_switch(node))) {
		*port = &node->ports[number];
		return true;
	}
	each_port (labelled, node) {
		if (labelled->label && !strcasecmp(labelled->label, word)) {
			*port = labelled;
			return true;
		}
	}
	if (is_switch(node) && node->ports[1].label)
		return fail(
			err, ERROR_INPUT,
			"%s has no port %.40s; give a number from 0 to %u, or a label such as %s",
			node->brief_name, word, node->port_count, node->ports[1].label);
	if (!is_switch(node) && node->port_count == 1)
		return fail(err, ERROR_INPUT, "%s has no port %.40s; it has only port 1",
			    node->brief_name, word);
	return fail(err, ERROR_INPUT, "%s has no port %.40s; its ports are %d to %u",
		    node->brief_name, word, !is_switch(node), node->port_count);
}

bool
target_find_address(struct fabric *fabric, const char *word, struct target *target)
{
	struct error unused;

	return find_by_address(fabric, word, target, &unused) == ADDRESS_FOUND;
}
