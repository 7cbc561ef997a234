#include "fabric/counters.h"

#include "fabric/meter.h"
#include "fabric/port.h"
#include "mad/bits.h"

#define TRAFFIC (COUNTER_BIT(COUNTER_UNICAST_XMIT) - 1)
#define CASTS (COUNTER_BIT(COUNTER_XMIT_WAIT) - 1 - TRAFFIC)

struct query
agent_query(const struct port *port)
{
	return port_query(end_port(port), &pma_class_port_info);
}

/*
 * Some NDR devices claim 64-bit error counters, yet count symbol errors and downed links only in
 * the narrow ones. So a wide counter is believed once it has moved; while both are zero, either
 * may.
 */
static void
distrust_wide_zeroes(struct counter_sources *sources, const struct record *wide,
		     const struct record *narrow, uint32_t missing)
{
	for (enum counter counter = COUNTER_XMIT_WAIT; narrow && counter < COUNTER_COUNT;
	     counter++) {
		const struct field *in_wide = counter_wide(counter),
				   *in_narrow = counter_narrow(counter);

		if (missing & COUNTER_BIT(counter) ||
		    bits_get(wide->bytes, in_wide->bit, in_wide->bits))
			continue;
		sources->narrow |= COUNTER_BIT(counter);
		if (bits_get(narrow->bytes, in_narrow->bit, in_narrow->bits))
			sources->wide &= ~COUNTER_BIT(counter);
	}
}

struct counter_sources
counter_sources(const struct port *port)
{
	const struct meter *meter = port->meter;
	const struct record *agent =
		meter && meter->agent ? meter->agent : record_find(agent_query(port));
	int64_t capabilities = MAX(record_field(agent, CLASS_PORT_INFO_CAPABILITIES), 0);
	int64_t capabilities2 = MAX(record_field(agent, CLASS_PORT_INFO_CAPABILITIES2), 0);
	struct counter_sources sources = { 0 };
	uint32_t missing =
		(capabilities & PMA_CAP_XMIT_WAIT ? 0 : COUNTER_BIT(COUNTER_XMIT_WAIT)) |
		(capabilities & PMA_CAP_QP1_DROPPED ? 0 : COUNTER_BIT(COUNTER_QP1_DROPPED));

	if (capabilities & (PMA_CAP_EXTENDED | PMA_CAP_EXTENDED_NO_CASTS))
		sources.wide = TRAFFIC | (capabilities & PMA_CAP_EXTENDED ? CASTS : 0);
	if (sources.wide && capabilities2 & PMA_CAP2_EXTENDED_ERRORS)
		sources.wide |=
			ALL_COUNTERS & ~CASTS & ~(missing & COUNTER_BIT(COUNTER_QP1_DROPPED));

	const struct record *wide = meter ? meter->wide : NULL;

	if (!wide && sources.wide)
		wide = record_attempt(port_query(port, &port_counters_extended));
	/* Some agents claim more than they have. */
	if (wide && wide->outcome == OUTCOME_REFUSED && !wide->has_bytes)
		sources.wide = 0;
	sources.narrow = ALL_COUNTERS & ~CASTS & ~missing & ~sources.wide;
	if (wide && wide->has_bytes && sources.wide & ~TRAFFIC & ~CASTS)
		distrust_wide_zeroes(&sources, wide, record_find(port_query(port, &port_counters)),
				     missing);
	return sources;
}

/* From a file that says less than an agent, every counter that it does give is taken. */
static void
add_counters(struct reading *reading, const struct record *record, uint32_t counters, bool wide)
{
	uint32_t before = reading->present;

	if (!record)
		return;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct field *field = wide ? counter_wide(counter) : counter_narrow(counter);

		if (!field || reading->present & COUNTER_BIT(counter) ||
		    !(record_mask(record) ? record_knows(record, field->bit, field->bits)
					  : counters & COUNTER_BIT(counter)))
			continue;
		reading->values[counter] = bits_get(record->bytes, field->bit, field->bits);
		reading->present |= COUNTER_BIT(counter);
		if (reading->values[counter] == all_ones(field->bits))
			reading->saturated |= COUNTER_BIT(counter);
	}
	if (reading->present != before)
		reading->at_us =
			before ? MIN(reading->at_us, record->read_at_us) : record->read_at_us;
}

bool
port_reading(const struct port *port, struct reading *reading)
{
	struct counter_sources sources = counter_sources(port);

	*reading = (struct reading){ 0 };
	add_counters(reading, record_find(port_query(port, &port_counters_extended)), sources.wide,
		     true);
	add_counters(reading, record_find(port_query(port, &port_counters)), sources.narrow, false);
	return reading->present;
}

bool
port_reading_is_out_of_date(const struct fabric *fabric, const struct port *port)
{
	const struct record *narrow = record_find(port_query(port, &port_counters));
	const struct record *wide = record_find(port_query(port, &port_counters_extended));
	int64_t read_us = MAX(narrow ? narrow->read_at_us : 0, wide ? wide->read_at_us : 0);

	return fabric->round_us && read_us &&
	       fabric_now(fabric) - read_us > out_of_date_after_us(fabric);
}

bool
port_agent_is_silent(const struct port *port)
{
	const struct record *tries[] = {
		record_attempt(agent_query(port)), record_attempt(port_query(port, &port_counters)),
		record_attempt(port_query(port, &port_counters_extended))
	};

	for (size_t i = 0; i < COUNT(tries); i++)
		if (record_failure(tries[i]) && tries[i]->outcome != OUTCOME_REFUSED)
			return true;
	return false;
}

bool
port_has_only_counters(const struct fabric *fabric, const struct port *port)
{
	return fabric->partial && !port->peer && port_reading(port, &(struct reading){ 0 });
}

const char *
reading_flaw(const struct reading *reading, enum counter counter)
{
	if (reading->saturated & COUNTER_BIT(counter))
		return "saturated";
	if (counter >= COUNTER_XMIT_DISCARDS &&
	    (double)reading->values[counter] > MOST_BELIEVABLE_ERRORS)
		return "overflowed";
	return NULL;
}
