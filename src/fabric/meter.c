#include "fabric/meter.h"

#include <math.h>
#include <string.h>

#include "fabric/names.h"
#include "fabric/past.h"
#include "fabric/port.h"
#include "mad/bits.h"

#define SHORTEST_SPAN_US (20 * MILLISECOND) /* below it, the replies' jitter would swamp a rate */
#define QUIET_BEFORE_NEWS_US (60 * SECOND)
#define ONE_CLEARING_US (10 * SECOND)

/* One attribute's counters, between two readings. */
struct step {
	uint32_t counters, risen, saturated, newly_saturated;
	bool cleared;
	uint64_t rises[COUNTER_COUNT];
};

static struct step
measure(const struct port *port, const struct record *old, const uint8_t *fresh)
{
	bool wide = old->attribute == &port_counters_extended;
	struct counter_sources sources = counter_sources(port);
	struct step step = { .counters = wide ? sources.wide : sources.narrow };

	each_counter (counter, step.counters) {
		const struct field *field = wide ? counter_wide(counter) : counter_narrow(counter);
		uint64_t then = bits_get(old->bytes, field->bit, field->bits);
		uint64_t now = bits_get(fresh, field->bit, field->bits);

		/* Counters never wrap, so one that fell has started again from zero. */
		step.cleared |= now < then;
		step.rises[counter] = now < then ? now : now - then;
		if (step.rises[counter])
			step.risen |= COUNTER_BIT(counter);
		if (now == all_ones(field->bits)) {
			step.saturated |= COUNTER_BIT(counter);
			if (now != then)
				step.newly_saturated |= COUNTER_BIT(counter);
		}
	}
	return step;
}

/* Clearing a switch clears each of its ports, which makes one event. */
static void
note_clearing(struct fabric *fabric, struct port *port, int64_t at_us)
{
	bool told = false;

	each_port (sibling, port->node)
		told |= sibling->meter && sibling->meter->cleared_us &&
			at_us - sibling->meter->cleared_us < ONE_CLEARING_US;
	port->meter->cleared_us = at_us;
	if (!told)
		event_add(fabric, "counters-cleared", TONE_PLAIN, jump_to_port(port),
			  "the counters of %s were cleared by another program, or by a restart",
			  port_phrase(port).text);
}

/* `rose_us` keeps when one of these counters last rose. */
static void
note_errors(struct fabric *fabric, struct port *port, const struct step *step, uint32_t counters,
	    int64_t *rose_us, int64_t before_us, int64_t at_us)
{
	struct text list = { 0 };

	each_counter (counter, step->risen & counters) {
		text_separate(&list, ", ");
		text_printf(&list, "%s +%s%s", counter_name(counter),
			    format_count(step->rises[counter]).text,
			    step->saturated & COUNTER_BIT(counter) ? " (now saturated)" : "");
	}
	if (!list.length)
		return;
	/* Where readings are minutes apart, a rise at each of them is still one piece of news. */
	if (!*rose_us || (at_us - *rose_us > QUIET_BEFORE_NEWS_US && *rose_us < before_us) ||
	    step->newly_saturated & counters) {
		event_add(fabric, "errors-rising", TONE_WARNING, jump_to_port(port),
			  "errors are rising at %s: %s", port_phrase(port).text, list.data);
		fabric->revision++;
	}
	*rose_us = at_us;
	text_free(&list);
}

/* A link can go down and come back between two looks at it; only this counter tells. */
static void
note_link_downed(struct fabric *fabric, struct port *port, uint64_t times)
{
	if (port->awaits_link_downed) {
		port->awaits_link_downed = false;
		times--;
	}
	if (!times || !port->peer || !fabric->spreading)
		return;
	port->flaps = (uint16_t)MIN(port->flaps + times, UINT16_MAX);
	port->fall_counted = true;
	fabric->revision++;
	/* Both ends count each fall, and the one that is read first tells. */
	if (times <= port->falls_told)
		return;
	times -= port->falls_told;
	port->peer->falls_told = (uint8_t)MIN(port->peer->falls_told + times, UINT8_MAX);
	event_add(fabric, "link-flapped", TONE_WARNING, jump_to_port(port),
		  "the link from %s to %s went down between two readings: LinkDownedCounter +%s",
		  port_phrase(port).text, port_phrase(port->peer).text, format_count(times).text);
}

/* A fall that this end's counter has not shown by now never will, and must not hide the next. */
static void
forget_told_falls(struct port *port)
{
	port->awaits_link_downed = false;
	port->falls_told = 0;
}

/* A sample of the history is a rate's leading bits, and above them how far they were shifted. */
enum { SAMPLE_BITS = 10, SAMPLE_MASK = (1 << SAMPLE_BITS) - 1, SAMPLE_GAP = UINT16_MAX };

static uint16_t
pack_sample(double bits_a_second)
{
	int exponent;

	if (bits_a_second < 0)
		return SAMPLE_GAP;
	frexp(MIN(bits_a_second, (double)UINT64_MAX), &exponent);

	int shift = MAX(exponent - SAMPLE_BITS, 0);
	double leading = MIN(round(ldexp(bits_a_second, -shift)), SAMPLE_MASK);

	return (uint16_t)(shift << SAMPLE_BITS | (int)leading);
}

static float
unpack_sample(uint16_t sample)
{
	if (sample == SAMPLE_GAP)
		return -1;
	return ldexpf((float)(sample & SAMPLE_MASK), sample >> SAMPLE_BITS);
}

static void
add_symbol_rise(struct fabric *fabric, struct meter *meter, struct symbol_rise rise)
{
	if (!meter->symbol_rises)
		meter->symbol_rises = arena_alloc(&fabric->arena, sizeof *meter->symbol_rises);
	meter->symbol_rises->ring[meter->symbol_rises->count++ % SYMBOL_RISES_KEPT] = rise;
}

static void
update_rates(struct port *port, const struct step *step, int64_t span_us)
{
	struct meter *meter = port->meter;

	meter->rated &= ~step->counters;
	if (!step->cleared)
		meter->rated |= step->counters & ~step->saturated;
	each_counter (counter, step->counters)
		meter->rates[counter] =
			(float)((double)step->rises[counter] * SECOND / (double)span_us);
	if (meter->past || !(step->counters & COUNTER_BIT(COUNTER_XMIT_DATA)))
		return;
	for (enum direction direction = OUTBOUND; direction <= INBOUND; direction++)
		meter->history[direction][meter->samples % HISTORY_LENGTH] =
			pack_sample(port_bit_rate(port, direction));
	meter->samples++;
}

void
meter_advance(struct fabric *fabric, const struct record *old, const uint8_t *fresh, int64_t at_us)
{
	if (!fabric_has_rates(fabric) || !old->has_bytes ||
	    old->port > record_node(old)->port_count)
		return;

	struct port *port = &record_node(old)->ports[old->port];
	struct step step = measure(port, old, fresh);

	if (!port->meter) {
		port->meter = arena_alloc(&fabric->arena, sizeof *port->meter);
		port->meter->past = fabric->past;
	}
	if (!port->meter->agent)
		port->meter->agent = record_find(agent_query(port));
	if (old->attribute == &port_counters_extended)
		port->meter->wide = old;
	each_counter (counter, step.cleared ? 0 : step.risen) {
		port->meter->grown[counter] += step.rises[counter];
		port->meter->risen |= COUNTER_BIT(counter);
	}
	if (step.cleared || at_us - old->read_at_us >= SHORTEST_SPAN_US)
		update_rates(port, &step, MAX(at_us - old->read_at_us, 1));
	if (step.cleared) {
		note_clearing(fabric, port, at_us);
		forget_told_falls(port);
		return;
	}
	note_errors(fabric, port, &step, PHYSICAL_ERRORS, &port->meter->errors_rose_us,
		    old->read_at_us, at_us);
	note_errors(fabric, port, &step, UNUSUAL_DROPS, &port->meter->drops_rose_us,
		    old->read_at_us, at_us);
	/* A link that trains again makes symbol errors, which say nothing of the cable. */
	if (step.rises[COUNTER_SYMBOL_ERRORS] && !step.rises[COUNTER_LINK_DOWNED])
		add_symbol_rise(
			fabric, port->meter,
			(struct symbol_rise){ old->read_at_us, step.rises[COUNTER_SYMBOL_ERRORS] });
	if (step.rises[COUNTER_LINK_DOWNED])
		note_link_downed(fabric, port, step.rises[COUNTER_LINK_DOWNED]);
	if (step.counters & COUNTER_BIT(COUNTER_LINK_DOWNED) && port->peer)
		forget_told_falls(port);
}

void
meter_set_rises(struct fabric *fabric, struct port *port, const uint64_t *rises)
{
	if (!port->meter)
		port->meter = arena_alloc(&fabric->arena, sizeof *port->meter);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		port->meter->grown[counter] = rises[counter];
		if (rises[counter])
			port->meter->risen |= COUNTER_BIT(counter);
	}
	port->flaps = (uint16_t)MIN(rises[COUNTER_LINK_DOWNED], UINT16_MAX);
}

double
port_counter_rate(const struct port *port, enum counter counter)
{
	const struct meter *meter = port->meter;

	return meter && meter->rated & COUNTER_BIT(counter) ? meter->rates[counter] : -1;
}

double
port_bit_rate(const struct port *port, enum direction direction)
{
	double units = port_counter_rate(port, direction == OUTBOUND ? COUNTER_XMIT_DATA
								     : COUNTER_RCV_DATA);

	return units < 0 ? -1 : units * OCTETS_PER_DATA_UNIT * 8;
}

double
port_load(const struct port *port, enum direction direction)
{
	double carried = port_bit_rate(port, direction);
	if (carried < 0)
		return -1;

	double capacity = rate_bits_a_second(port_rate(port));

	return capacity > 0 ? carried / capacity : -1;
}

void
port_history(const struct port *port, enum direction direction, float *out, size_t count)
{
	const struct meter *meter = port->meter;

	if (meter && meter->past) {
		meter->past->history(meter->past, port, direction, out, count);
		return;
	}
	for (size_t age = 1; age <= count; age++) {
		float *sample = &out[count - age];

		if (meter && age <= MIN(meter->samples, HISTORY_LENGTH))
			*sample = unpack_sample(
				meter->history[direction][(meter->samples - age) % HISTORY_LENGTH]);
		else
			*sample = -1;
	}
}

uint64_t
port_symbol_errors_since(const struct port *port, int64_t since_us)
{
	const struct symbol_rises *rises = port->meter ? port->meter->symbol_rises : NULL;
	uint64_t errors = 0;

	for (size_t i = 0; rises && i < SYMBOL_RISES_KEPT; i++)
		if (rises->ring[i].after_us >= since_us)
			errors += rises->ring[i].errors;
	return errors;
}

void
fabric_set_baseline(struct fabric *fabric)
{
	fabric->baseline_us = fabric_now(fabric);
	if (fabric->past) {
		fabric->past->set_baseline(fabric->past);
		return;
	}
	vec_each (node, &fabric->nodes)
		for (unsigned number = 0; number <= (*node)->port_count; number++)
			if ((*node)->ports[number].meter)
				memset((*node)->ports[number].meter->grown, 0,
				       sizeof(uint64_t[COUNTER_COUNT]));
}
