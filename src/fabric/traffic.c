#include "fabric/traffic.h"

#include <math.h>

#include "fabric/port.h"

/* Stalled and sending may add up to this, since each rate has the jitter of two replies. */
#define MOST_TIME_ACCOUNTED 1.05

static const struct {
	const char *word;
	uint32_t counters;
} measures[MEASURE_COUNT] = {
	[MEASURE_OUT] = { "out", COUNTER_BIT(COUNTER_XMIT_DATA) },
	[MEASURE_IN] = { "in", COUNTER_BIT(COUNTER_RCV_DATA) },
	[MEASURE_LOAD] = { "load", COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA) },
	[MEASURE_PACKETS] = { "packets", COUNTER_BIT(COUNTER_XMIT_PACKETS) |
						 COUNTER_BIT(COUNTER_RCV_PACKETS) },
	[MEASURE_WAIT] = { "wait", COUNTER_BIT(COUNTER_XMIT_WAIT) },
	[MEASURE_STALLED] = { "stalled", COUNTER_BIT(COUNTER_XMIT_WAIT) },
	[MEASURE_DISCARDS] = { "discards", COUNTER_BIT(COUNTER_XMIT_DISCARDS) },
	[MEASURE_ERRORS] = { "errors", PHYSICAL_ERRORS },
};

const char *
measure_word(size_t measure)
{
	return measure < MEASURE_COUNT ? measures[measure].word : NULL;
}

const char *
span_word(size_t span)
{
	static const char *const words[SPAN_COUNT] = { "rates", "baseline", "totals" };

	return span < SPAN_COUNT ? words[span] : NULL;
}

/*
 * What the port could have sent in one tick, by "Congestion Assessment on InfiniBand Links" in the
 * ibdiagnet manual; 0 for the chips that it leaves out, which include every adapter. The Tick of
 * PortSamplesControl would not settle it: a Quantum's tick does not grow with the link's width.
 */
static unsigned
bytes_a_tick(const struct node *node, unsigned lanes)
{
	switch (node_field(node, NODE_INFO_DEVICE)) {
	case 0xc738: /* SwitchX */
	case 0xcb20: /* Switch-IB */
	case 0xcf08: /* Switch-IB 2 */
		return 32 * lanes;
	case 0xd2f0: /* Quantum */
	case 0xd2f2: /* Quantum-2 */
	case 0xd2f4: /* Quantum-3 */
	case 0xd2f6: /* Quantum-3 CPO */
		return 8;
	default:
		return 0;
	}
}

int
stall_level(double share)
{
	enum { LEVEL_OF_HEAVY = 5, HIGHEST_LEVEL = 7 };

	if (share < NOTABLE_STALL)
		return 0;
	return MIN(LEVEL_OF_HEAVY + (int)floor(log2(share / HEAVY_STALL)), HIGHEST_LEVEL);
}

double
port_ticks_when_blocked(const struct port *port)
{
	if (!is_switch(port->node))
		return 0;

	struct rate rate = port_rate(port);
	unsigned bytes = bytes_a_tick(port->node, rate.lanes);

	return bytes ? rate_bits_a_second(rate) / 8 / bytes : 0;
}

double
stalled_share(const struct port *port, double ticks_a_second, double sent_bits_a_second)
{
	double when_blocked = ticks_a_second < 0 ? 0 : port_ticks_when_blocked(port);

	if (when_blocked <= 0)
		return -1;
	if (ticks_a_second == 0)
		return 0;

	double stalled = ticks_a_second / when_blocked;
	double sending = MAX(sent_bits_a_second, 0) / rate_bits_a_second(port_rate(port));

	return stalled + sending > MOST_TIME_ACCOUNTED ? -1 : MIN(stalled, 1);
}

double
port_stalled(const struct port *port)
{
	return stalled_share(port, port_counter_rate(port, COUNTER_XMIT_WAIT),
			     port_bit_rate(port, OUTBOUND));
}

static double
counter_amount(const struct port *port, const struct reading *reading, enum counter counter,
	       enum span span)
{
	if (span == SPAN_TOTAL)
		return (double)reading->values[counter];
	if (span == SPAN_BASELINE)
		return port->meter ? (double)port->meter->grown[counter] : -1;
	return port_counter_rate(port, counter);
}

static void
accumulate(double *sum, double value)
{
	if (value >= 0)
		*sum = MAX(*sum, 0) + value;
}

struct amount
port_amount(const struct port *port, const struct reading *reading, enum measure measure,
	    enum span span)
{
	uint32_t counters = measures[measure].counters & reading->present;
	struct amount amount = { -1, counters & reading->saturated, reading->present && !counters };

	if (measure == MEASURE_LOAD) {
		double capacity = port->meter ? rate_bits_a_second(port_rate(port)) : 0;
		double carried = MAX(port_bit_rate(port, OUTBOUND), port_bit_rate(port, INBOUND));

		amount.value = capacity > 0 && carried >= 0 ? carried / capacity : -1;
		return amount;
	}
	if (measure == MEASURE_STALLED) {
		amount.value = port_stalled(port);
		return amount;
	}
	for (; counters; counters &= counters - 1)
		accumulate(
			&amount.value,
			counter_amount(port, reading, (enum counter)__builtin_ctz(counters), span));
	if (measure <= MEASURE_IN && amount.value > 0) {
		amount.value *= OCTETS_PER_DATA_UNIT;
		/* Rates are in bits, and amounts in bytes. */
		if (span == SPAN_RATE)
			amount.value *= 8;
	}
	return amount;
}

struct traffic
traffic_none(void)
{
	struct traffic traffic = { .worst_stalled = -1 };

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		traffic.amounts[measure].value = -1;
	return traffic;
}

void
traffic_add_amount(struct traffic *traffic, enum measure measure, struct amount amount)
{
	struct amount *sum = &traffic->amounts[measure];

	if (measure != MEASURE_LOAD && measure != MEASURE_STALLED)
		accumulate(&sum->value, amount.value);
	sum->saturated |= amount.saturated;
	sum->absent = amount.absent && (sum->absent || !traffic->ports);
}

/* The rates are in bits a second, and negative if unknown. */
static void
add_load(struct traffic *traffic, const struct port *port, double out, double in)
{
	double capacity = out < 0 && in < 0 ? 0 : rate_bits_a_second(port_rate(port));

	if (capacity <= 0)
		return;
	traffic->capacity += capacity;
	traffic->carried[OUTBOUND] += MAX(out, 0);
	traffic->carried[INBOUND] += MAX(in, 0);
	traffic->amounts[MEASURE_LOAD].value =
		MAX(traffic->carried[OUTBOUND], traffic->carried[INBOUND]) / traffic->capacity;
}

void
traffic_add(struct traffic *traffic, const struct port *port, enum span span)
{
	struct reading reading;

	if (port_reading(port, &reading) &&
	    (!traffic->oldest_us || reading.at_us < traffic->oldest_us))
		traffic->oldest_us = reading.at_us;
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		traffic_add_amount(traffic, measure, port_amount(port, &reading, measure, span));
	add_load(traffic, port, port_bit_rate(port, OUTBOUND), port_bit_rate(port, INBOUND));
	traffic_add_stall(traffic, port, NULL);
	traffic->ports++;
}

/* A second; negative if unknown. */
static double
mean_rate(struct amount amount, double seconds)
{
	return amount.value < 0 || amount.saturated || seconds <= 0 ? -1 : amount.value / seconds;
}

void
traffic_add_rise(struct traffic *traffic, const struct port *port, const struct rise *rise)
{
	struct amount amounts[MEASURE_COUNT];

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		amounts[measure] = port_amount(port, &rise->amounts, measure, SPAN_TOTAL);

	double out = 8 * mean_rate(amounts[MEASURE_OUT], rise->data_s);
	double in = 8 * mean_rate(amounts[MEASURE_IN], rise->data_s);

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		traffic_add_amount(traffic, measure, amounts[measure]);
	add_load(traffic, port, out, in);
	traffic_add_stall(traffic, port, rise);
	traffic->ports++;
}

void
traffic_add_stall(struct traffic *traffic, const struct port *port, const struct rise *rise)
{
	double ticks = port_counter_rate(port, COUNTER_XMIT_WAIT);
	double sent = port_bit_rate(port, OUTBOUND);

	if (rise) {
		ticks = mean_rate(port_amount(port, &rise->amounts, MEASURE_WAIT, SPAN_TOTAL),
				  rise->wait_s);
		sent = 8 * mean_rate(port_amount(port, &rise->amounts, MEASURE_OUT, SPAN_TOTAL),
				     rise->data_s);
	}

	double share = stalled_share(port, ticks, sent);

	if (share >= 0) {
		traffic->worst_stalled = MAX(traffic->worst_stalled, share);
		traffic->known_ticks = MAX(traffic->known_ticks, ticks);
	} else {
		traffic->unknown_ticks = MAX(traffic->unknown_ticks, ticks);
	}

	/* A small share would be a false all-clear while a port of unknown rule waits longer. */
	bool is_in_doubt = traffic->worst_stalled < HEAVY_STALL &&
			   traffic->unknown_ticks > traffic->known_ticks;

	traffic->amounts[MEASURE_STALLED].value = is_in_doubt ? -1 : traffic->worst_stalled;
}

bool
amount_has_overflowed(struct amount amount, enum measure measure)
{
	return measure >= MEASURE_DISCARDS && amount.value > MOST_BELIEVABLE_ERRORS;
}
