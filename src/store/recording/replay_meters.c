#include "store/recording/replay_meters.h"

enum { LARGEST_COUNTERS = 184 };

static bool
has_two_readings(const struct replay_slot *slot)
{
	return slot->total.ms && step_has_rate(&slot->step);
}

/* Whether the agent answers at present is part of the node's state, so that is left as it is. */
static void
store(struct fabric *fabric, struct query query, struct replay_slot *slot)
{
	struct record *record = slot->record ? slot->record : record_place(fabric, query);
	uint8_t bytes[LARGEST_COUNTERS], outcome = record->outcome;

	slot->record = record;
	slot->is_still = has_two_readings(slot) && !slot->step.mask;
	record->has_bytes = has_two_readings(slot);
	if (!slot->total.ms)
		return;
	if (record->has_bytes) {
		tally_bytes(&slot->total, &slot->step, query, record_own_bytes(fabric, record));
		record->read_at_us = tally_time_us(slot->total.ms - slot->step.ms);
	}
	tally_bytes(&slot->total, NULL, query, bytes);
	record_store(fabric, query,
		     &(struct answer){ .data = bytes, .at_us = tally_time_us(slot->total.ms) });
	record->outcome = outcome;
}

/* The meter has seen only the last step, so what it sums over all of them is put right. */
static void
add_growth(struct meter *meter, const struct replay_slot *slot, uint32_t counters)
{
	if (!slot || !slot->total.ms)
		return;
	meter->cleared_us =
		MAX(meter->cleared_us, tally_time_us(slot->total.values[TALLY_CLEARED_MS]));
	meter->errors_rose_us =
		MAX(meter->errors_rose_us, tally_time_us(slot->total.values[TALLY_ROSE_MS]));
	if (slot->total.ms < slot->origin_ms)
		return;
	each_counter (counter, counters) {
		uint64_t value = slot->total.values[counter], origin = slot->origin[counter];

		if (value == origin)
			continue;
		meter->grown[counter] = value > origin ? value - origin : value;
		if (value)
			meter->risen |= COUNTER_BIT(counter);
	}
}

static void
replay_port(struct fabric *fabric, struct replay_part *part, unsigned at)
{
	struct port *port = part->ports[at];
	struct replay_slot *wide = part->slots[slot_index(at, true)];
	struct replay_slot *narrow = part->slots[slot_index(at, false)];
	bool wide_is_rated = wide && has_two_readings(wide);
	bool narrow_is_rated = narrow && has_two_readings(narrow);
	/* A slot that has lost its rate leaves the meter's old one behind, unless all is redone. */
	bool anew = (wide && wide->changed && !wide_is_rated) ||
		    (narrow && narrow->changed && !narrow_is_rated);

	port->meter = part->meters[at];
	if (port->meter && anew)
		port->meter->rated = 0;
	if (port->meter && port->meter->symbol_rises && port->meter->symbol_rises->count) {
		/* They may be of a later moment. */
		*port->meter->symbol_rises = (struct symbol_rises){ 0 };
		anew = true;
	}
	/*
	 * Which counters are believed depends on the bytes of both. So the narrow ones go first,
	 * but for the very first time, when the wide ones must be there to be doubted.
	 */
	if (narrow && wide && !wide->record)
		store(fabric, port_query(port, &port_counters_extended), wide);
	if (narrow && (narrow->changed || anew))
		store(fabric, port_query(port, &port_counters), narrow);
	if (wide && (wide->changed || anew))
		store(fabric, port_query(port, &port_counters_extended), wide);
	part->meters[at] = port->meter;
	if (!port->meter || (!wide_is_rated && !narrow_is_rated)) {
		port->meter = NULL;
		return;
	}

	struct counter_sources sources = counter_sources(port);
	struct meter *meter = port->meter;

	memset(meter->grown, 0, sizeof meter->grown);
	meter->risen = 0;
	meter->errors_rose_us = meter->cleared_us = 0;
	add_growth(meter, wide, sources.wide);
	add_growth(meter, narrow, sources.narrow & ~sources.wide);
}

/* Most error counters, and idle ports, stand still from round to round: only their time moves. */
static void
pass_if_still(struct replay_slot *slot)
{
	if (!slot || !slot->changed || !slot->is_still || slot->step.mask ||
	    !has_two_readings(slot))
		return;
	slot->record->read_at_us = tally_time_us(slot->total.ms);
	slot->changed = false;
}

void
replay_meters(struct fabric *fabric, struct replay_part *part)
{
	for (unsigned at = 0; at < PART_PORTS && part->ports[at]; at++) {
		struct replay_slot *wide = part->slots[slot_index(at, true)];
		struct replay_slot *narrow = part->slots[slot_index(at, false)];

		pass_if_still(wide);
		pass_if_still(narrow);
		if ((wide && wide->changed) || (narrow && narrow->changed))
			replay_port(fabric, part, at);
		if (wide)
			wide->changed = false;
		if (narrow)
			narrow->changed = false;
	}
}

void
replay_meters_zero(struct replay_part *part)
{
	for (unsigned at = 0; at < PART_PORTS; at++)
		if (part->meters[at])
			memset(part->meters[at]->grown, 0, sizeof part->meters[at]->grown);
	for (unsigned index = 0; index < PART_SLOTS; index++) {
		struct replay_slot *slot = part->slots[index];

		if (!slot || !slot->total.ms)
			continue;
		slot->origin_ms = slot->total.ms;
		memcpy(slot->origin, slot->total.values, sizeof slot->origin);
	}
}
