#include "diagnose/diff/contrast.h"

#include <string.h>

#include "fabric/port.h"

static void
add_pair(struct contrast *contrast, const struct trait_group *group, struct trait a, struct trait b)
{
	struct trait_pair pair = { group, { a, b }, .place = contrast->pairs.count };

	if (!a.value || !b.value)
		pair.likeness = LIKENESS_ONE_SIDED;
	else if (!strcmp(a.value, b.value))
		pair.likeness = LIKENESS_SAME;
	else if (a.is_individual || b.is_individual)
		pair.likeness = LIKENESS_INDIVIDUAL;
	else
		pair.likeness = LIKENESS_DIFFERENT;
	if (pair.likeness == LIKENESS_DIFFERENT)
		contrast->differences++;
	vec_push(&contrast->pairs, pair);
}

/* Stands for a trait that only the other port has. Only a whole table shows that it lacks one. */
static struct trait
stand_in(const struct trait_group *group, const struct traits *side, const struct trait *other)
{
	return (struct trait){ other->key, other->name,
			       .value = side->extent == EXTENT_WHOLE ? group->if_missing : NULL };
}

static void
pair_by_key(struct contrast *contrast, const struct trait_group *group,
	    const struct traits sides[2])
{
	for (size_t i = 0, j = 0; i < sides[0].list.count || j < sides[1].list.count;) {
		const struct trait *a = i < sides[0].list.count ? &sides[0].list.items[i] : NULL;
		const struct trait *b = j < sides[1].list.count ? &sides[1].list.items[j] : NULL;

		if (a && b && a->key == b->key) {
			add_pair(contrast, group, *a, *b);
			i++;
			j++;
		} else if (a && (!b || a->key < b->key)) {
			add_pair(contrast, group, *a, stand_in(group, &sides[1], a));
			i++;
		} else if (b) {
			add_pair(contrast, group, stand_in(group, &sides[0], b), *b);
			j++;
		}
	}
}

static bool
is_unread(const struct traits *side)
{
	return side->extent == EXTENT_NONE || side->extent == EXTENT_PART;
}

/* That one port has an attribute which the other lacks is a difference of its own. */
static void
pair_by_presence(struct contrast *contrast, const struct trait_group *group,
		 const struct traits sides[2])
{
	struct trait presence[2];

	for (size_t i = 0; i < 2; i++)
		presence[i] =
			(struct trait){ 0, group->name,
					.value = sides[i].extent == EXTENT_ABSENT ? "absent"
										  : "present" };
	add_pair(contrast, group, presence[0], presence[1]);
}

void
contrast_add(struct contrast *contrast, struct fabric *fabric, struct port *const ports[2],
	     const struct trait_group *group, struct need *need, struct arena *arena)
{
	struct traits sides[2] = { { ports[0], .arena = arena }, { ports[1], .arena = arena } };

	if (group->at_far_end && (!ports[0]->peer || !ports[1]->peer)) {
		/* A port that is down has no far end, and its state is the difference. */
		if (ports[0]->number && ports[1]->number && port_is_up(ports[0]) &&
		    port_is_up(ports[1]))
			vec_push(&contrast->unread, group);
		return;
	}
	for (size_t i = 0; i < 2; i++) {
		if (group->at_far_end)
			sides[i].port = ports[i]->peer;
		traits_read(fabric, group, need, &sides[i]);
	}

	bool lacks_one = (sides[0].extent == EXTENT_ABSENT) != (sides[1].extent == EXTENT_ABSENT);

	if (is_unread(&sides[0]) || is_unread(&sides[1]))
		vec_push(&contrast->unread, group);
	else if (lacks_one && !group->is_evidence)
		pair_by_presence(contrast, group, sides);
	pair_by_key(contrast, group, sides);
	vec_free(&sides[0].list);
	vec_free(&sides[1].list);
}

static int
compare_pairs(const void *left, const void *right)
{
	const struct trait_pair *a = left, *b = right;

	if (a->likeness != b->likeness)
		return COMPARE(a->likeness, b->likeness);
	return COMPARE(a->place, b->place);
}

void
contrast_sort(struct contrast *contrast)
{
	vec_sort(&contrast->pairs, compare_pairs);
}

void
contrast_free(struct contrast *contrast)
{
	vec_free(&contrast->pairs);
	vec_free(&contrast->unread);
}
