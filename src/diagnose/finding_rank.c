/* One row for each cable or node, an ID for each row, and symptoms under their cause. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "diagnose/finding_spots.h"

enum { MOST_ENDS_NAMED = 2, LONGEST_CHAIN = 8 };

static uint64_t
place_order(const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	if (!end)
		return 0;
	return (uint64_t)end->node->rank << 8 | (end->port ? end->port->number : 0);
}

static int
compare_own(const struct finding *first, const struct finding *second)
{
	if (first->is_known != second->is_known)
		return COMPARE(first->is_known, second->is_known);
	if (first->severity != second->severity)
		return COMPARE(first->severity, second->severity);
	if (first->kind != second->kind)
		return COMPARE(first->kind, second->kind);
	if (first->weight != second->weight)
		return COMPARE(second->weight, first->weight);
	if (place_order(first) != place_order(second))
		return COMPARE(place_order(first), place_order(second));
	return first->id[0] ? strcmp(first->id, second->id) : strcmp(first->what, second->what);
}

static int
compare_apart(const void *a, const void *b)
{
	return compare_own(*(struct finding *const *)a, *(struct finding *const *)b);
}

static int
compare_under_causes(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;
	const struct finding *first_head = first->cause ? first->cause : first;
	const struct finding *second_head = second->cause ? second->cause : second;

	if (first_head != second_head)
		return compare_own(first_head, second_head);
	/* A cause comes before its symptoms. */
	if (!first->cause)
		return second->cause ? -1 : 0;
	if (!second->cause)
		return 1;
	return compare_own(first, second);
}

/* A cable or node keeps its ID whatever is wrong with it, and whichever end speaks for it. */
static uint64_t
key_of(const struct finding *finding)
{
	uint64_t key = finding->subject ? 0 : hash_string(finding_words[finding->kind].name);

	if (finding->key)
		return finding->key;
	vec_each (end, &finding->ends)
		key += hash_end(*end);
	return key;
}

/* Returns whether the end is news. A port takes the place of its node as a whole. */
static bool
merge_end(struct finding *finding, struct target end)
{
	vec_each (own, &finding->ends) {
		if (own->node != end.node || (own->port && end.port && own->port != end.port))
			continue;
		if (own->port || !end.port)
			return false;
		own->port = end.port;
		return true;
	}
	vec_push(&finding->ends, end);
	return true;
}

/* Another fault of a host or node can lie elsewhere in it, and then takes its own repair. */
static void
merge_ends(struct findings *findings, struct finding *worse, const struct finding *other)
{
	const char *advice = finding_words[other->kind].advice;
	bool lies_elsewhere = false;

	if (other->severity == SEVERITY_NOTE)
		return;
	worse->key = key_of(worse); /* so that its ID stays */
	vec_each (end, &other->ends)
		lies_elsewhere |= merge_end(worse, *end);
	if (lies_elsewhere && advice && other->kind != worse->kind)
		finding_explain(findings, worse, "%s", advice);
}

/* Each kind is worded once, by its worst finding. The evidence tells of the others. */
static bool
is_said(const struct finding *worse, enum finding_kind kind)
{
	if (kind == FINDING_LINK_DOWNS_HIGH && worse->kinds[FINDING_FLAPPING])
		return true;
	return worse->kinds[kind];
}

static void
merge(struct findings *findings, struct finding *worse, struct finding *other)
{
	if (!is_said(worse, other->kind))
		worse->what = arena_printf(&findings->arena, "%s; %s", worse->what, other->what);
	worse->kinds[other->kind] = true;
	worse->weights[other->kind] = MAX(worse->weights[other->kind], (float)other->weight);
	if (other->evidence)
		finding_explain(findings, worse, "%s", other->evidence);
	merge_ends(findings, worse, other);
	/* A fault that the cause does not explain must not hide under it. */
	if (other->cause != worse->cause && other->severity != SEVERITY_NOTE)
		worse->cause = NULL;
	vec_each (end, &other->expected)
		vec_push(&worse->expected, *end);
	vec_each (port, &other->vacant)
		vec_push(&worse->vacant, *port);
	vec_each (spot, &other->spots)
		vec_push(&worse->spots, *spot);
	if (!worse->jam)
		worse->jam = other->jam;
	worse->is_in_scope |= other->is_in_scope;
	other->merged_into = worse;
	finding_free_lists(other);
}

static void
merge_by_subject(struct findings *findings)
{
	struct map by_subject = { 0 };

	vec_sort(&findings->list, compare_apart);
	vec_each (each, &findings->list) {
		struct finding *finding = *each;
		uint64_t key = (uintptr_t)finding->subject;
		struct finding *worse = key ? map_get(&by_subject, key) : NULL;

		finding->weights[finding->kind] = (float)finding->weight;
		finding_take_spots(finding);
		if (worse)
			merge(findings, worse, finding);
		else if (key)
			map_put(&by_subject, key, finding);
	}
	vec_keep(each, &findings->list, !(*each)->merged_into);
	map_free(&by_subject);
}

/* The cause that has none itself; NULL if there is none, or the chain leads back. */
static struct finding *
first_cause(struct finding *finding)
{
	struct finding *at = finding;

	for (int steps = 0; at->cause && steps < LONGEST_CHAIN; steps++)
		at = at->cause->merged_into ? at->cause->merged_into : at->cause;
	return at->cause || at == finding ? NULL : at;
}

static void
give_id(struct map *taken, struct finding *finding)
{
	uint64_t hash = hash_number(0, key_of(finding));
	uint64_t tie_breaker =
		finding->tie_breaker ? finding->tie_breaker : hash_string(finding->what);

	while (map_get(taken, (uint32_t)(hash ^ hash >> 32)))
		hash = hash_number(tie_breaker, hash);
	map_put(taken, (uint32_t)(hash ^ hash >> 32), finding);
	snprintf(finding->id, sizeof finding->id, "%08" PRIx32, (uint32_t)(hash ^ hash >> 32));
}

static void
finish_words(struct findings *findings, struct finding *finding)
{
	struct text evidence = { 0 };

	finding->has_one_place = finding->place;
	if (!finding->place)
		finding->place = finding_place_of_ends(findings, finding);
	finding->message = arena_printf(&findings->arena, "%s: %s", finding->place, finding->what);
	if (!finding->lists_ends)
		return;
	finding->list_at = finding->evidence ? strlen(finding->evidence) : 0;
	finding_add_evidence(&evidence, finding, MOST_ENDS_NAMED);
	finding->evidence = evidence.length ? arena_take(&findings->arena, &evidence) : NULL;
	text_free(&evidence);
}

void
finding_count_again(struct findings *findings, struct finding *finding)
{
	finding->weight = MIN(finding->weight, (double)finding->ends.count);
	finding->weights[finding->kind] = (float)finding->weight;
	if (!finding->names_absent_device)
		finding->place = NULL;
	if (finding->list_at)
		finding->evidence =
			arena_prefix(&findings->arena, finding->evidence, finding->list_at);
	else
		finding->evidence = NULL;
	finish_words(findings, finding);
}

void
findings_rank(struct findings *findings)
{
	struct map taken = { 0 };

	merge_by_subject(findings);
	vec_each (each, &findings->list) {
		struct finding *finding = *each;

		finding->cause = first_cause(finding);
		if (finding->cause)
			finding->cause->severity = MIN(finding->cause->severity, finding->severity);
		give_id(&taken, finding);
		finish_words(findings, finding);
		if (finding->is_repeat)
			finding_free_lists(finding);
	}
	vec_keep(each, &findings->list, !(*each)->is_repeat);
	map_free(&taken);
	findings_arrange(findings);
}

void
findings_arrange(struct findings *findings)
{
	struct map listed = { 0 };

	vec_each (each, &findings->list) {
		(*each)->symptoms = 0;
		map_put(&listed, (uintptr_t)*each, *each);
	}
	memset(findings->counts, 0, sizeof findings->counts);
	findings->symptom_count = findings->known_count = 0;
	vec_each (each, &findings->list) {
		struct finding *finding = *each;

		finding->cause = map_get(&listed, (uintptr_t)finding->cause);
		if (finding->cause)
			finding->cause->symptoms++;
		if (finding->is_known)
			findings->known_count++;
		else if (finding->cause)
			findings->symptom_count++;
		else
			findings->counts[finding->severity]++;
	}
	vec_sort(&findings->list, compare_under_causes);
	map_free(&listed);
}

const struct finding *
findings_find(const struct findings *findings, const char *id)
{
	vec_each (each, &findings->list)
		if (!strcasecmp((*each)->id, id))
			return *each;
	return NULL;
}
