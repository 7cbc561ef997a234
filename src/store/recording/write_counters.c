#include "store/recording/write_counters.h"

#include "store/recording/tally.h"

struct slot {
	struct tally total, step;
	struct forecast by_key, forecast; /* the key round's, and as last renewed */
	int64_t read_at_us;		  /* by the fabric's clock */
	bool is_new;			  /* since the last round */
};

struct part {
	struct slot *slots[PART_SLOTS];
	bool has_origin[PART_SLOTS];
	bool has_news, has_new_origins;
};

struct counter_writer {
	struct database *db;
	VEC(struct part *) parts;
	struct packer packer;
	struct text blob;
};

static struct part *
part_at(struct counter_writer *writer, size_t number)
{
	while (writer->parts.count <= number)
		vec_push(&writer->parts, xcalloc(1, sizeof(struct part)));
	return writer->parts.items[number];
}

struct counter_writer *
counter_writer_new(struct database *db, size_t port_count)
{
	struct counter_writer *writer = xcalloc(1, sizeof *writer);
	sqlite3_stmt *row = database_query(db, "SELECT id, data FROM origins", 0);
	struct unpacker unpacker = { 0 };
	struct tally total = { 0 }, step = { 0 };

	writer->db = db;
	while (database_step(db, row)) {
		size_t number = (size_t)sqlite3_column_int64(row, 0) % (1U << PART_BITS);
		const uint8_t *bytes = sqlite3_column_blob(row, 1);
		struct tally_cursor cursor = { 0 };

		if (!database_expect(db, number * PART_PORTS < port_count))
			break;
		unpacker_start(&unpacker, bytes, (size_t)sqlite3_column_bytes(row, 1));
		for (unsigned index = 0; index < PART_SLOTS; index++)
			if (total_unpack(&unpacker, &cursor, &total, &step))
				part_at(writer, number)->has_origin[index] = true;
		database_expect(db, !unpacker.damaged);
	}
	text_free(&unpacker.buffer);
	return writer;
}

void
counter_writer_take(struct counter_writer *writer, const struct node *node, size_t first_port,
		    int64_t shift_us)
{
	vec_each (each, &node->records) {
		const struct record *record = *each;
		bool wide = record->attribute == &port_counters_extended;

		if ((!wide && record->attribute != &port_counters) || !record->has_bytes ||
		    !record->port || record->port > node->port_count)
			continue;

		size_t ordinal = first_port + record->port - 1;
		struct part *part = part_at(writer, ordinal / PART_PORTS);
		unsigned index = slot_index(ordinal, wide);

		if (!part->slots[index])
			part->slots[index] = xcalloc(1, sizeof(struct slot));

		struct slot *slot = part->slots[index];

		if (slot->total.ms && slot->read_at_us == record->read_at_us)
			continue;
		tally_advance(&slot->total, &slot->step, record,
			      (uint64_t)((record->read_at_us + shift_us) / MILLISECOND));
		slot->read_at_us = record->read_at_us;
		slot->is_new = part->has_news = true;
		part->has_new_origins |= !part->has_origin[index];
	}
}

/* Returns its size. */
static int64_t
write_packed(struct counter_writer *writer, const char *sql, int64_t id)
{
	packer_finish(&writer->packer, &writer->blob);
	database_put_blob(writer->db, database_query(writer->db, sql, id), &writer->blob);
	return (int64_t)writer->blob.length;
}

/* A part without news needs no row. */
static int64_t
write_steps(struct counter_writer *writer, struct part *part, int64_t id, bool renews)
{
	static const struct forecast nothing;
	struct tally_cursor cursor = { 0 };

	for (unsigned index = 0; renews && index < PART_SLOTS; index++)
		if (part->slots[index])
			part->slots[index]->forecast = part->slots[index]->by_key;
	if (!part->has_news)
		return 0;
	for (unsigned index = 0; index < PART_SLOTS; index++) {
		struct slot *slot = part->slots[index];

		if (!slot || !slot->is_new) {
			step_pack(&writer->packer, &cursor, slot ? &slot->forecast : &nothing,
				  NULL);
			continue;
		}
		step_pack(&writer->packer, &cursor, &slot->forecast, &slot->step);
		if (renews)
			forecast_renew(&slot->forecast, &slot->step);
	}
	return write_packed(writer, "INSERT INTO steps VALUES (?, ?)", id);
}

static int64_t
write_totals(struct counter_writer *writer, struct part *part, int64_t id)
{
	struct tally_cursor cursor = { 0 };

	for (unsigned index = 0; index < PART_SLOTS; index++) {
		struct slot *slot = part->slots[index];

		total_pack(&writer->packer, &cursor, slot ? &slot->total : NULL,
			   slot ? &slot->step : NULL);
		if (!slot)
			continue;
		forecast_make(&slot->by_key, &slot->total, &slot->step);
		slot->forecast = slot->by_key;
	}
	return write_packed(writer, "INSERT INTO totals VALUES (?, ?)", id);
}

/* A slot's first reading ever is kept for good: amounts count from it. */
static void
write_origins(struct counter_writer *writer, struct part *part, int64_t id)
{
	struct tally_cursor cursor = { 0 };

	for (unsigned index = 0; index < PART_SLOTS; index++) {
		const struct slot *slot = part->has_origin[index] ? NULL : part->slots[index];

		total_pack(&writer->packer, &cursor, slot ? &slot->total : NULL, NULL);
		part->has_origin[index] |= slot != NULL;
	}
	write_packed(writer, "INSERT INTO origins VALUES (?, ?)", id);
}

void
counter_writer_write(struct counter_writer *writer, int64_t round, int64_t key_round, bool is_key)
{
	int64_t step_bytes = 0, total_bytes = 0;

	for (size_t number = 0; number < writer->parts.count; number++) {
		struct part *part = writer->parts.items[number];
		int64_t id = round << PART_BITS | (int64_t)number;

		if (key_round)
			step_bytes +=
				write_steps(writer, part, id, renews_forecasts(key_round, round));
		if (is_key)
			total_bytes += write_totals(writer, part, id);
		if (part->has_new_origins)
			write_origins(writer, part, id);
		for (unsigned index = 0; part->has_news && index < PART_SLOTS; index++)
			if (part->slots[index])
				part->slots[index]->is_new = false;
		part->has_news = part->has_new_origins = false;
	}
	database_run(writer->db,
		     "UPDATE blocks SET last = ?, step_bytes = step_bytes + ? WHERE first = ?",
		     round, step_bytes, key_round);
	if (is_key)
		database_run(writer->db, "INSERT INTO blocks VALUES (?1, ?1, ?2, 0)", round,
			     total_bytes);
}

void
counter_writer_restart(struct counter_writer *writer)
{
	vec_each (part, &writer->parts) {
		for (unsigned index = 0; index < PART_SLOTS; index++) {
			free((*part)->slots[index]);
			(*part)->slots[index] = NULL;
		}
	}
}

void
counter_writer_free(struct counter_writer *writer)
{
	counter_writer_restart(writer);
	vec_each (part, &writer->parts)
		free(*part);
	vec_free(&writer->parts);
	text_free(&writer->blob);
	free(writer);
}
