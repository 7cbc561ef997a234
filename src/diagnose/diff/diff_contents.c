/* What has changed in a node's error counters, partitions and routes. */
#include <string.h>

#include "diagnose/diff/diff_parts.h"
#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "live/blocks.h"

/* A restart takes a link down once, so that is no fault, here as in `problems`. */
enum { HARMLESS_FALLS = 1 };
enum { PKEY_BITS = 16, UNKNOWN_ROUTE = -1 };

static bool
has_counters(const struct port *port)
{
	return record_find(port_query(port, &port_counters)) ||
	       record_find(port_query(port, &port_counters_extended));
}

/* Returns whether the counter has grown. */
static bool
add_growth(struct text *list, enum counter counter, const struct reading *before,
	   const struct reading *after)
{
	uint64_t then = before->values[counter], now = after->values[counter];
	bool was_saturated = before->saturated & COUNTER_BIT(counter);
	bool is_saturated = after->saturated & COUNTER_BIT(counter);

	if (!(before->present & after->present & COUNTER_BIT(counter)) || !now || now == then)
		return false;
	/* A full counter says only "at least", so it is not compared with a larger value. */
	if ((was_saturated && now > then) || (is_saturated && then > now))
		return false;
	text_separate(list, ", ");
	if (now < then)
		text_printf(list, "%s to %s since it was cleared", counter_name(counter),
			    format_count(now).text);
	else
		text_printf(list, "%s from %s to %s", counter_name(counter),
			    format_count(then).text, format_count(now).text);
	if (is_saturated)
		text_add(list, " (saturated)");
	return true;
}

/* How often the link went down. A counter that is lower than before has been cleared. */
static uint64_t
falls_between(const struct reading *before, const struct reading *after)
{
	uint64_t then = before->values[COUNTER_LINK_DOWNED],
		 now = after->values[COUNTER_LINK_DOWNED];

	if (!(before->present & COUNTER_BIT(COUNTER_LINK_DOWNED)))
		return 0;
	return now < then ? now : now - then;
}

static void
compare_errors(struct comparison *comparison, const struct port *old, const struct port *now)
{
	struct reading before, after;
	struct text list = { 0 };
	uint32_t grown = 0;

	if (!has_counters(old) || !port_reading(old, &before) || !port_reading(now, &after))
		return;
	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++)
		if (add_growth(&list, counter, &before, &after))
			grown |= COUNTER_BIT(counter);
	if (grown) {
		bool is_harmful =
			grown & PHYSICAL_ERRORS || falls_between(&before, &after) > HARMLESS_FALLS;

		change_add(comparison, CHANGE_ERRORS, is_harmful ? TONE_WARNING : TONE_PLAIN,
			   "errors grew on %s: %s", port_phrase(now).text, list.data);
		change_set_what(comparison, "errors grew: %s", list.data);
		change_add_port(comparison, &comparison->now, now);
	}
	text_free(&list);
}

typedef VEC(unsigned) pkey_list;

/* By partition, and the full membership before the limited one. */
static int
compare_pkeys(const void *a, const void *b)
{
	unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;

	if ((first & PKEY_BASE) != (second & PKEY_BASE))
		return COMPARE(first & PKEY_BASE, second & PKEY_BASE);
	return COMPARE(second, first);
}

/* False unless the whole table is known. */
static bool
read_pkeys(const struct port *port, pkey_list *pkeys)
{
	struct query query = port_query(port, &pkey_table);
	int capacity = pkey_capacity(port);
	const struct record *block = NULL;

	for (int entry = 0; entry < capacity; entry++) {
		unsigned in_block = (unsigned)entry % PKEYS_PER_BLOCK;

		query.index = (unsigned)entry / PKEYS_PER_BLOCK;
		if (!in_block)
			block = record_find(query);

		int64_t pkey = record_field(block, in_block * PKEY_BITS, PKEY_BITS);

		if (pkey < 0)
			return false;
		if (pkey & PKEY_BASE)
			vec_push(pkeys, (unsigned)pkey);
	}
	vec_sort(pkeys, compare_pkeys);
	return capacity > 0;
}

/* Past the end of the list, it is a number above every partition. */
static unsigned
partition_at(const pkey_list *pkeys, size_t at)
{
	return at < pkeys->count ? pkeys->items[at] & PKEY_BASE : PKEY_FULL;
}

/* The strongest key of the partition, or 0; moves past all of them. */
static unsigned
take_membership(const pkey_list *pkeys, size_t *at, unsigned partition)
{
	unsigned pkey = partition_at(pkeys, *at) == partition ? pkeys->items[*at] : 0;

	while (partition_at(pkeys, *at) == partition)
		++*at;
	return pkey;
}

/* Returns whether the port has lost anything. */
static bool
list_memberships(struct text *list, const pkey_list *before, const pkey_list *after)
{
	bool lost = false;

	for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
		unsigned partition = MIN(partition_at(before, i), partition_at(after, j));
		unsigned then = take_membership(before, &i, partition);
		unsigned now = take_membership(after, &j, partition);
		const char *membership = now & PKEY_FULL ? "full" : "limited";

		if (then == now)
			continue;
		if (now < then)
			lost = true;
		text_separate(list, ", ");
		if (!now)
			text_printf(list, "left partition 0x%04x", partition);
		else if (!then)
			text_printf(list, "joined partition 0x%04x as a %s member", partition,
				    membership);
		else
			text_printf(list, "became a %s member of partition 0x%04x", membership,
				    partition);
	}
	return lost;
}

static void
compare_partitions(struct comparison *comparison, const struct port *old, const struct port *now)
{
	pkey_list before = { 0 }, after = { 0 };
	struct text list = { 0 };
	bool lost = read_pkeys(old, &before) && read_pkeys(now, &after) &&
		    list_memberships(&list, &before, &after);

	if (list.length) {
		change_add(comparison, CHANGE_PARTITIONS, lost ? TONE_WARNING : TONE_PLAIN, "%s %s",
			   now->number ? port_phrase(now).text : now->node->brief_name, list.data);
		change_set_what(comparison, "it %s", list.data);
		change_add_port(comparison, &comparison->now, now);
	}
	vec_free(&before);
	vec_free(&after);
	text_free(&list);
}

/* One more than the last block that the switch has a record of. */
static unsigned
lft_blocks_held(const struct node *node)
{
	for (size_t at = node->records.count; at > 0; at--) {
		const struct record *record = node->records.items[at - 1];

		if (record->attribute == &linear_forwarding_table && record->has_bytes)
			return record->index + 1;
	}
	return 0;
}

static bool
have_equal_bytes(const struct record *a, const struct record *b)
{
	return a && b && !memcmp(a->bytes, b->bytes, a->attribute->size);
}

static void
add_lid_count(struct text *list, size_t count, const char *what)
{
	if (!count)
		return;
	text_separate(list, ", ");
	text_printf(list, "%s LID%s %s", format_count(count).text, plural(count), what);
}

static void
compare_routes(struct comparison *comparison, struct node *old, struct node *now)
{
	unsigned held_before = lft_blocks_held(old), held_after = lft_blocks_held(now);
	int top_before = lft_top(old), top_after = lft_top(now);
	size_t moved = 0, gained = 0, lost = 0;
	struct text list = { 0 };

	if (!held_before || !held_after)
		return;
	for (unsigned block = 0; block < MAX(held_before, held_after); block++) {
		unsigned first = block * LIDS_PER_BLOCK;
		const struct record *old_block = record_find(lft_query(old, first));
		const struct record *new_block = record_find(lft_query(now, first));

		if (top_before == top_after && have_equal_bytes(old_block, new_block))
			continue;
		/* LID 0 is reserved, whatever the table says of it. */
		for (unsigned lid = MAX(first, 1U); lid < first + LIDS_PER_BLOCK; lid++) {
			int before = lft_entry(old_block, top_before, lid);
			int after = lft_entry(new_block, top_after, lid);

			if (before == after || before == UNKNOWN_ROUTE || after == UNKNOWN_ROUTE)
				continue;
			if (before == NO_ROUTE)
				gained++;
			else if (after == NO_ROUTE)
				lost++;
			else
				moved++;
		}
	}
	add_lid_count(&list, moved, "moved to another port");
	add_lid_count(&list, gained, "gained a route");
	add_lid_count(&list, lost, "lost the route");
	if (list.length) {
		change_add(comparison, CHANGE_ROUTES, TONE_PLAIN, "routes changed on %s: %s",
			   now->brief_name, list.data);
		change_set_what(comparison, "routes changed: %s", list.data);
		change_add_node(comparison, &comparison->now, now);
	}
	text_free(&list);
}

void
compare_contents(struct comparison *comparison, struct node *old)
{
	for (unsigned number = is_switch(old) ? 0 : 1; number <= old->port_count; number++) {
		const struct port *port = &old->ports[number];
		const struct port *now = counterpart(&comparison->old, port);

		if (now && !comparison->old.replaced[old->index])
			compare_errors(comparison, port, now);
		/* The table of a switch's external port only mirrors that of its neighbour. */
		if (now && port == end_port(port))
			compare_partitions(comparison, port, now);
	}
	if (is_switch(old))
		compare_routes(comparison, old, comparison->old.match[old->index]);
}

void
diff_mark_known(struct fabric *old, const struct node *node, uint8_t *known)
{
	const struct node *before = same_node(old, node);

	if (!before)
		return;
	for (unsigned number = is_switch(node) ? 0 : 1;
	     number <= MIN(node->port_count, before->port_count); number++) {
		struct port *port = &node->ports[number];

		if (has_counters(&before->ports[number]))
			known[number] |= KNOWN_COUNTERS;
		if (port == end_port(port) &&
		    record_find(port_query(&before->ports[number], &pkey_table)))
			known[number] |= KNOWN_PKEYS;
	}
	if (lft_blocks_held(before))
		known[0] |= KNOWN_ROUTES;
}

void
diff_want(struct fabric *old, struct fabric *now, struct node *node, struct need *need)
{
	uint8_t known[UINT8_MAX + 1] = { 0 };

	diff_mark_known(old, node, known);
	diff_want_known(now, node, known, need);
}
