/*
 * A node claims the plainest form of its name, and then longer ones, until it holds one alone. All
 * that share a form go on to the next, so no name depends on which node was found first.
 */
#include "fabric/short_name.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "fabric/address.h"
#include "fabric/names.h"
#include "fabric/port.h"

enum form { FORM_PLAIN, FORM_SHORT_TAIL, FORM_LONG_TAIL, FORM_WHOLE_GUID, FORM_NUMBERED };

struct claim {
	uint32_t count;
	uint32_t indexes; /* of the nodes, XORed, which leaves the index of a sole one */
};

static struct phrase
spell(const struct node *node, enum form form)
{
	const struct name_claims *claims = &node->name_claims;
	struct phrase out;
	char guid[17], number[16] = "";
	int digits = form == FORM_LONG_TAIL ? 10 : 6;

	snprintf(guid, sizeof guid, "%016" PRIx64, node->guid);
	if (form >= FORM_WHOLE_GUID)
		digits = 16;
	if (form == FORM_NUMBERED)
		snprintf(number, sizeof number, " #%" PRIu32, node->index + 1);
	snprintf(out.text, sizeof out.text, "%.200s (%s%s)", claims->stem, guid + 16 - digits,
		 number);
	return out;
}

/* Names with equal hashes share a claim, which only makes both take a longer form. */
static struct claim *
claim_on(struct fabric *fabric, const struct node *node, enum form form)
{
	uint64_t key = form == FORM_PLAIN ? hash_name(node->name_claims.stem, SIZE_MAX)
					  : hash_name(spell(node, form).text, SIZE_MAX);
	struct claim *claim = map_get(&fabric->name_claims, key);

	if (!claim)
		map_put(&fabric->name_claims, key,
			claim = arena_alloc(&fabric->arena, sizeof *claim));
	return claim;
}

static void
adopt(struct fabric *fabric, struct node *node, enum form form)
{
	node->name_claims.last = (uint8_t)form;
	if (form == FORM_PLAIN)
		node->brief_name = node->name_claims.stem;
	else
		node->brief_name = arena_string(&fabric->arena, spell(node, form).text);
}

static void
claim_from(struct fabric *fabric, struct node *node, enum form form)
{
	for (;; form++) {
		struct claim *claim = claim_on(fabric, node, form);
		struct node *rival = claim->count == 1 ? fabric->nodes.items[claim->indexes] : NULL;

		claim->indexes ^= node->index;
		node->name_claims.last = (uint8_t)form;
		claim->count++;
		if (claim->count == 1 || form == FORM_NUMBERED)
			break;
		/* The replacement of an adapter that has gone takes over its name. */
		bool yields = rival && rival->lost && !node->lost;

		if (rival && rival->name_claims.last < FORM_NUMBERED &&
		    claim == claim_on(fabric, rival, rival->name_claims.last)) {
			if (yields) {
				*claim = (struct claim){ 1, node->index };
				rival->name_claims.first = rival->name_claims.last + 1;
			}
			claim_from(fabric, rival, rival->name_claims.last + 1);
			if (yields)
				break;
		}
	}
	adopt(fabric, node, form);
}

/* Returns the node that is left alone with the name, or NULL. */
static struct node *
release(struct fabric *fabric, const struct node *node, enum form form)
{
	struct claim *claim = claim_on(fabric, node, form);

	claim->indexes ^= node->index;
	claim->count--;
	return claim->count == 1 ? fabric->nodes.items[claim->indexes] : NULL;
}

static void
shorten(struct fabric *fabric, struct node *node)
{
	enum form form = node->name_claims.first, last = node->name_claims.last;

	while (form < last && claim_on(fabric, node, form)->count > 1)
		form++;
	for (enum form longer = form + 1; longer <= last; longer++)
		release(fabric, node, longer);
	adopt(fabric, node, form);
}

static void
release_all(struct fabric *fabric, struct node *node)
{
	struct name_claims *claims = &node->name_claims;
	struct node *alone[FORM_NUMBERED + 1] = { 0 };

	for (enum form form = claims->first; claims->stem && form <= claims->last; form++)
		alone[form] = release(fabric, node, form);
	claims->stem = NULL;
	for (size_t i = 0; i < COUNT(alone); i++)
		if (alone[i] && alone[i] != node)
			shorten(fabric, alone[i]);
}

/* "MF0;leaf7:MQM8700/U1" gives "leaf7", and "MF0;core:CS7500/L01/U1" gives "core/L01". */
static const char *
switch_stem(struct fabric *fabric, const struct node *node)
{
	const char *model = strchr(strchr(node->name, ';'), ':');
	const char *slot = model + strcspn(model, "/");
	size_t length = strlen(slot);

	if (length >= 3 && !strcmp(slot + length - 3, "/U1"))
		length -= 3;
	if (!length)
		return node->host;
	return arena_printf(&fabric->arena, "%s%.*s", node->host, (int)length, slot);
}

void
short_name_assign(struct fabric *fabric, struct node *node)
{
	struct name_claims *claims = &node->name_claims;
	bool is_mapped = name_map_get(fabric->names, node->guid);
	bool is_blank = !node->description || !node->description[strspn(node->description, " ")];

	release_all(fabric, node);
	/* Its name is its GUID, which only a twin shares. */
	if (!is_mapped && is_blank && !node->twin) {
		node->brief_name = node->name;
		return;
	}
	/* What the factory calls all alike always has its tail, however few there are today. */
	claims->first = FORM_SHORT_TAIL;
	if (!is_mapped && is_aggregation_node(node)) {
		claims->stem = "aggregation node";
	} else if (!is_mapped && is_factory_description(node->name)) {
		claims->stem = arena_prefix(&fabric->arena, node->name, strcspn(node->name, " "));
	} else {
		claims->stem =
			is_switch(node) && node->host ? switch_stem(fabric, node) : node->name;
		if (!looks_like_address(claims->stem))
			claims->first = FORM_PLAIN;
	}
	claim_from(fabric, node, claims->first);
}

bool
short_name_is_plain(const struct node *node)
{
	return node->name_claims.stem && node->name_claims.last == FORM_PLAIN;
}

bool
short_name_is_shorter(const struct node *node, const struct node *other)
{
	return node->name_claims.stem && node->name_claims.last < other->name_claims.last;
}

void
short_name_lengthen(struct fabric *fabric, struct node *node)
{
	struct name_claims old = node->name_claims;

	release_all(fabric, node);
	node->name_claims.stem = old.stem;
	node->name_claims.first = (uint8_t)MIN(old.last + 1, FORM_NUMBERED);
	claim_from(fabric, node, node->name_claims.first);
}
