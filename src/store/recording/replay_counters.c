/* Moving the slots from round to round, forward or back, and the model's counters with them. */
#include "store/recording/replay.h"
#include "store/recording/replay_meters.h"

struct block
replay_block(struct recording *recording, int64_t round)
{
	sqlite3_stmt *row = database_query(
		recording->db,
		"SELECT first, last FROM blocks WHERE first <= ? ORDER BY first DESC LIMIT 1",
		round);
	struct block block = { 0 };

	if (database_step(recording->db, row))
		block = (struct block){ sqlite3_column_int64(row, 0),
					sqlite3_column_int64(row, 1) };
	if (!database_expect(recording->db, block.first >= 0 && block.last >= block.first))
		return (struct block){ 0 };
	return block;
}

/* The row's first column is the blob. */
static bool
start_unpacking(struct recording *recording, sqlite3_stmt *row)
{
	if (!database_step(recording->db, row))
		return false;

	const uint8_t *bytes = sqlite3_column_blob(row, 0);

	unpacker_start(&recording->unpacker, bytes, (size_t)sqlite3_column_bytes(row, 0));
	return database_expect(recording->db, !recording->unpacker.damaged);
}

static void
unpack_totals(struct recording *recording, struct forecasts *forecasts,
	      const struct slot_visitor *visitor)
{
	struct tally_cursor cursor = { 0 };
	struct tally total = { 0 }, step = { 0 };

	for (unsigned index = 0; index < PART_SLOTS; index++) {
		if (!total_unpack(&recording->unpacker, &cursor, &total, &step))
			continue;
		if (forecasts)
			forecast_make(&forecasts->by_key[index], &total, &step);
		if (visitor)
			visitor->visit(visitor->context, index, &total, &step);
	}
	database_expect(recording->db, !recording->unpacker.damaged);
}

void
replay_totals(struct recording *recording, size_t part, int64_t key_round,
	      struct forecasts *forecasts, const struct slot_visitor *visitor)
{
	memset(forecasts->by_key, 0, sizeof forecasts->by_key);
	forecasts->renewed_round = 0;
	if (start_unpacking(recording,
			    database_query(recording->db, "SELECT data FROM totals WHERE id = ?",
					   key_round << PART_BITS | (int64_t)part)))
		unpack_totals(recording, forecasts, visitor);
	forecasts->key_round = recording->db->failed ? 0 : key_round;
}

/* The visitor may be NULL. */
static void
unpack_steps(struct recording *recording, size_t part, int64_t round, struct forecasts *forecasts,
	     const struct slot_visitor *visitor)
{
	bool renews = renews_forecasts(forecasts->key_round, round);
	struct tally_cursor cursor = { 0 };
	struct tally step = { 0 };

	if (renews)
		memcpy(forecasts->renewed, forecasts->by_key, sizeof forecasts->renewed);
	if (start_unpacking(recording,
			    database_query(recording->db, "SELECT data FROM steps WHERE id = ?",
					   round << PART_BITS | (int64_t)part))) {
		for (unsigned index = 0; index < PART_SLOTS; index++) {
			struct forecast *forecast = &forecasts->renewed[index];

			if (!step_unpack(&recording->unpacker, &cursor, forecast, &step))
				continue;
			if (renews)
				forecast_renew(forecast, &step);
			if (visitor)
				visitor->visit(visitor->context, index, NULL, &step);
		}
		database_expect(recording->db, !recording->unpacker.damaged);
	}
	if (renews)
		forecasts->renewed_round = recording->db->failed ? 0 : round;
}

void
replay_steps(struct recording *recording, size_t part, int64_t key_round, int64_t round,
	     struct forecasts *forecasts, const struct slot_visitor *visitor)
{
	int64_t renewal = round - (round - key_round) % ROUNDS_A_FORECAST;

	if (forecasts->key_round != key_round)
		replay_totals(recording, part, key_round, forecasts, NULL);
	if (renewal == key_round && forecasts->renewed_round != renewal) {
		memcpy(forecasts->renewed, forecasts->by_key, sizeof forecasts->renewed);
		forecasts->renewed_round = renewal;
	}
	if (renewal != round && forecasts->renewed_round != renewal)
		unpack_steps(recording, part, renewal, forecasts, NULL);
	unpack_steps(recording, part, round, forecasts, visitor);
}

void
replay_add_ports(struct recording *recording, struct node *node)
{
	vec_push(&recording->first_ports, recording->port_count);
	each_port (port, node) {
		if (recording->port_count % PART_PORTS == 0) {
			vec_push(&recording->parts, xcalloc(1, sizeof(struct replay_part)));
			(*vec_last(&recording->parts))->number = recording->parts.count - 1;
		}
		(*vec_last(&recording->parts))->ports[recording->port_count++ % PART_PORTS] = port;
	}
}

struct move {
	struct replay_part *part;
	size_t lacking; /* slots whose step is still to be found */
};

static struct replay_slot *
slot_to_change(struct move *move, unsigned index)
{
	struct replay_slot **slot = &move->part->slots[index];

	if (!*slot)
		*slot = xcalloc(1, sizeof **slot);
	(*slot)->changed = true;
	return *slot;
}

static void
set_origin(void *move, unsigned index, const struct tally *total, const struct tally *step)
{
	struct replay_slot *slot = slot_to_change(move, index);

	(void)step;
	slot->is_still = false;
	slot->origin_ms = total->ms;
	memcpy(slot->origin, total->values, sizeof slot->origin);
}

static void
set_total(void *move, unsigned index, const struct tally *total, const struct tally *step)
{
	struct replay_slot *slot = slot_to_change(move, index);

	slot->is_still &= !memcmp(slot->total.values, total->values, sizeof total->values);
	slot->total = *total;
	tally_copy(&slot->step, step);
}

static void
add_step(void *move, unsigned index, const struct tally *total, const struct tally *step)
{
	struct replay_slot *slot = slot_to_change(move, index);

	(void)total;
	slot->is_still &= !step->mask;
	tally_add(&slot->total, step);
	tally_copy(&slot->step, step);
}

static void
subtract_step(void *context, unsigned index, const struct tally *total, const struct tally *step)
{
	struct move *move = context;
	struct replay_slot *slot = slot_to_change(move, index);

	(void)total;
	slot->is_still &= !step->mask;
	tally_subtract(&slot->total, step);
	if (slot->lacks_step)
		move->lacking--;
	slot->lacks_step = slot->total.ms != 0;
	if (slot->lacks_step)
		move->lacking++;
}

static void
find_step(void *context, unsigned index, const struct tally *total, const struct tally *step)
{
	struct move *move = context;
	struct replay_slot *slot = move->part->slots[index];

	(void)total;
	if (!slot || !slot->lacks_step)
		return;
	tally_copy(&slot->step, step);
	slot->lacks_step = false;
	move->lacking--;
}

/* Rates come from each slot's latest step, which may lie several rounds further back. */
static void
go_back(struct recording *recording, struct replay_part *part, int64_t key_round, int64_t from,
	int64_t to)
{
	struct move move = { part, 0 };
	struct slot_visitor subtract = { subtract_step, &move }, find = { find_step, &move };

	for (; from > to; from--)
		replay_steps(recording, part->number, key_round, from, &part->forecasts, &subtract);
	for (; move.lacking && from > key_round; from--)
		replay_steps(recording, part->number, key_round, from, &part->forecasts, &find);
	if (move.lacking)
		replay_totals(recording, part->number, key_round, &part->forecasts, &find);
}

static void
go_to_key(struct recording *recording, struct replay_part *part, int64_t key_round)
{
	for (unsigned index = 0; index < PART_SLOTS; index++) {
		struct replay_slot *slot = part->slots[index];

		if (slot) {
			slot->total.ms = 0;
			slot->changed = true;
			slot->lacks_step = false;
		}
	}
	replay_totals(recording, part->number, key_round, &part->forecasts,
		      &(struct slot_visitor){ set_total, &(struct move){ part, 0 } });
	for (unsigned index = 0; index < PART_SLOTS; index++) {
		struct replay_slot *slot = part->slots[index];

		if (slot && !slot->total.ms) {
			slot->total = (struct tally){ 0 };
			slot->is_still = false;
		}
	}
}

/* Returns false if the slice ended first. */
static bool
read_origins(struct recording *recording, int64_t round, struct time_slice slice)
{
	sqlite3_stmt *row = database_query(
		recording->db, "SELECT data, id FROM origins WHERE id > ? AND id < ? ORDER BY id",
		recording->last_origin, (round + 1) << PART_BITS);

	while (start_unpacking(recording, row)) {
		int64_t id = sqlite3_column_int64(row, 1);
		size_t number = (size_t)id % (1U << PART_BITS);

		if (database_expect(recording->db, number < recording->parts.count))
			unpack_totals(
				recording, NULL,
				&(struct slot_visitor){
					set_origin,
					&(struct move){ recording->parts.items[number], 0 } });
		if (recording->db->failed)
			break;
		recording->last_origin = id;
		if (slice_is_over(slice))
			return false;
	}
	return true;
}

/* A key round also ends the block before it, and its steps are quicker than its totals. */
static struct block
choose_block(struct recording *recording, int64_t from, int64_t round)
{
	if (from == round - 1) {
		struct block before = replay_block(recording, from);

		if (before.last >= round)
			return before;
	}
	return replay_block(recording, round);
}

/* The block's own, or the one that ends it, unless the recorder stopped before that. */
static int64_t
nearest_key(struct recording *recording, struct block block, int64_t round)
{
	bool is_nearer_the_end = block.last - round < round - block.first;

	if (is_nearer_the_end && replay_block(recording, block.last).first == block.last)
		return block.last;
	return block.first;
}

static void
move_part(struct recording *recording, struct replay_part *part, int64_t round)
{
	int64_t from = part->counted_round;
	struct block block = choose_block(recording, from, round);
	int64_t to = MAX(block.first, MIN(round, block.last));
	int64_t key = nearest_key(recording, block, to);
	bool from_key = !block.first || from < block.first || from > block.last ||
			llabs(from - to) > llabs(key - to) + 1;
	struct slot_visitor add = { add_step, &(struct move){ part, 0 } };

	if (from_key) {
		from = key;
		go_to_key(recording, part, key);
	}
	if (from > to)
		go_back(recording, part, block.first, from, to);
	for (int64_t next = from + 1; next <= to; next++)
		replay_steps(recording, part->number, block.first, next, &part->forecasts, &add);
	replay_meters(recording->fabric, part);
	part->counted_round = recording->db->failed ? 0 : to;
	part->drops_round = 0;
}

void
replay_counters(struct recording *recording, struct time_slice slice)
{
	int64_t goal = recording->shown.id;

	while (recording_is_seeking(recording)) {
		struct replay_part *part = recording->parts.items[recording->moved_parts];

		if (!read_origins(recording, MAX(goal, part->baseline_round), slice))
			return;
		if (part->baseline_round) {
			move_part(recording, part, part->baseline_round);
			replay_meters_zero(part);
			part->baseline_round = 0;
		}
		move_part(recording, part, goal);
		recording->moved_parts++;
		if (!recording->db->failed && slice_is_over(slice))
			return;
	}
}

void
replay_set_baseline(struct past *past)
{
	struct recording *recording = (struct recording *)past;

	vec_each (part, &recording->parts)
		(*part)->baseline_round = recording->shown.id;
	recording->moved_parts = 0;
}

void
replay_free_counters(struct recording *recording)
{
	vec_each (part, &recording->parts) {
		for (unsigned index = 0; index < PART_SLOTS; index++)
			free((*part)->slots[index]);
		free((*part)->lately);
		free((*part)->overall);
		free(*part);
	}
	vec_free(&recording->parts);
	vec_free(&recording->first_ports);
	text_free(&recording->unpacker.buffer);
}
