#include "fabric/traffic.h"

#include "fabric/port.h"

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
	struct traffic traffic = { 0 };

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		traffic.amounts[measure].value = -1;
	return traffic;
}

void
traffic_add(struct traffic *traffic, const struct port *port, enum span span)
{
	struct reading reading;

	if (port_reading(port, &reading) &&
	    (!traffic->oldest_us || reading.at_us < traffic->oldest_us))
		traffic->oldest_us = reading.at_us;
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		struct amount amount = port_amount(port, &reading, measure, span);
		struct amount *sum = &traffic->amounts[measure];

		accumulate(&sum->value, amount.value);
		sum->saturated |= amount.saturated;
		sum->absent = amount.absent && (sum->absent || !traffic->ports);
		if (measure != MEASURE_LOAD || amount.value < 0)
			continue;
		traffic->capacity += rate_bits_a_second(port_rate(port));
		traffic->carried[OUTBOUND] += MAX(port_bit_rate(port, OUTBOUND), 0);
		traffic->carried[INBOUND] += MAX(port_bit_rate(port, INBOUND), 0);
		sum->value = MAX(traffic->carried[OUTBOUND], traffic->carried[INBOUND]) /
			     traffic->capacity;
	}
	traffic->ports++;
}

bool
amount_has_overflowed(struct amount amount, enum measure measure)
{
	return measure >= MEASURE_DISCARDS && amount.value > MOST_BELIEVABLE_ERRORS;
}
