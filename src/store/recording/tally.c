#include "store/recording/tally.h"

#include <endian.h>

#include "mad/bits.h"

_Static_assert(COUNTER_COUNT == 22 && COUNTER_XMIT_WAIT == 8 && COUNTER_SYMBOL_ERRORS == 10,
	       "recordings hold the counters in this order");

#define COUNTER_SELECT 16, 16
#define NARROW_SELECT2 144, 8
#define WIDE_SELECT2 32, 32

static const struct field *
field_in(const struct attribute *attribute, enum counter counter)
{
	return attribute == &port_counters ? counter_narrow(counter) : counter_wide(counter);
}

static uint32_t
mask_of(const struct tally *tally)
{
	uint32_t mask = 0;

	for (unsigned field = 0; field < TALLY_FIELDS; field++)
		if (tally->values[field])
			mask |= COUNTER_BIT(field);
	return mask;
}

/* CounterSelect, with CounterSelect2 above it. */
static uint64_t
selects_of(const struct record *record)
{
	uint64_t first = bits_get(record->bytes, COUNTER_SELECT);

	if (record->attribute == &port_counters)
		return first | bits_get(record->bytes, NARROW_SELECT2) << 16;
	return first | bits_get(record->bytes, WIDE_SELECT2) << 16;
}

void
tally_advance(struct tally *total, struct tally *step, const struct record *record, uint64_t ms)
{
	struct tally now = *total;
	struct counter_sources sources = counter_sources(&record_node(record)->ports[record->port]);
	uint32_t in_use = record->attribute == &port_counters ? sources.narrow : sources.wide;
	uint32_t fell = 0, rose = 0;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct field *field = field_in(record->attribute, counter);
		uint64_t value = field ? bits_get(record->bytes, field->bit, field->bits) : 0;

		if (value < total->values[counter])
			fell |= COUNTER_BIT(counter);
		if (value > total->values[counter])
			rose |= COUNTER_BIT(counter);
		now.values[counter] = value;
	}
	now.values[TALLY_SELECTS] = selects_of(record);
	now.ms = MAX(ms, total->ms + 1);
	if (fell & in_use)
		now.values[TALLY_CLEARED_MS] = now.ms;
	else if (total->ms && rose & in_use & PHYSICAL_ERRORS)
		now.values[TALLY_ROSE_MS] = now.ms;
	step->ms = now.ms - total->ms;
	for (unsigned field = 0; field < TALLY_FIELDS; field++)
		step->values[field] = now.values[field] - total->values[field];
	step->mask = mask_of(step);
	now.mask = mask_of(&now);
	*total = now;
}

void
tally_copy(struct tally *to, const struct tally *from)
{
	each_counter (field, to->mask | from->mask)
		to->values[field] = from->values[field];
	to->ms = from->ms;
	to->mask = from->mask;
}

void
tally_add(struct tally *total, const struct tally *step)
{
	total->ms += step->ms;
	total->mask |= step->mask;
	each_counter (field, step->mask)
		total->values[field] += step->values[field];
}

void
tally_subtract(struct tally *total, const struct tally *step)
{
	total->ms -= step->ms;
	total->mask |= step->mask;
	each_counter (field, step->mask)
		total->values[field] -= step->values[field];
}

void
tally_bytes(const struct tally *total, const struct tally *step, struct query query, uint8_t *bytes)
{
	uint64_t selects = total->values[TALLY_SELECTS];

	memset(bytes, 0, query.attribute->size);
	bytes[1] = (uint8_t)query.port;
	if (selects) {
		bits_set(bytes, COUNTER_SELECT, selects & UINT16_MAX);
		if (query.attribute == &port_counters)
			bits_set(bytes, NARROW_SELECT2, selects >> 16 & UINT8_MAX);
		else
			bits_set(bytes, WIDE_SELECT2, selects >> 16 & UINT32_MAX);
	}
	each_counter (counter, (total->mask | (step ? step->mask : 0)) & ALL_COUNTERS) {
		uint64_t value = total->values[counter] - (step ? step->values[counter] : 0);
		const struct field *field = field_in(query.attribute, counter);
		uint64_t on_wire = htobe64(value);

		if (field && field->bits == 64)
			memcpy(bytes + field->bit / 8, &on_wire, sizeof on_wire);
		else if (field)
			bits_set(bytes, field->bit, field->bits, value & all_ones(field->bits));
	}
}

static void
forecast_packet_sizes(struct forecast *forecast, const struct tally *from)
{
	for (unsigned way = 0; way < 2; way++) {
		uint64_t data = from->values[COUNTER_XMIT_DATA + way];
		uint64_t packets = from->values[COUNTER_XMIT_PACKETS + way];
		unsigned shift = bit_length(packets >> 32);

		if (packets && packets >> shift < data >> shift)
			forecast->packets_a_unit[way] =
				(uint32_t)((packets >> shift << 32) / (data >> shift));
	}
}

/* Expects the same values again. */
static void
forecast_repeat(struct forecast *forecast, const struct tally *tally)
{
	forecast->mask = tally->mask;
	memcpy(forecast->data, tally->values + COUNTER_XMIT_DATA, sizeof forecast->data);
	forecast->waits = tally->values[COUNTER_XMIT_WAIT];
	forecast_packet_sizes(forecast, tally);
}

void
forecast_renew(struct forecast *forecast, const struct tally *step)
{
	if (step_has_rate(step))
		forecast_repeat(forecast, step);
}

void
forecast_make(struct forecast *forecast, const struct tally *total, const struct tally *step)
{
	*forecast = (struct forecast){ .is_read = true };
	forecast_packet_sizes(forecast, total);
	if (step)
		forecast_renew(forecast, step);
}

static inline uint64_t
times_fraction(uint64_t number, uint32_t fraction)
{
	return (number >> 32) * fraction + ((number & UINT32_MAX) * fraction >> 32);
}

/*
 * From the forecast, and from the fields before this one. They come in pairs of sent and received:
 * data, packets, unicast, multicast. So the field 2 back is the previous pair's, in this direction.
 */
static inline uint64_t
expect(const struct forecast *forecast, const uint64_t *values, unsigned field)
{
	switch (field) {
	case COUNTER_XMIT_DATA:
	case COUNTER_RCV_DATA:
		return forecast->data[field - COUNTER_XMIT_DATA];
	case COUNTER_XMIT_WAIT:
		return forecast->waits;
	case COUNTER_XMIT_PACKETS:
	case COUNTER_RCV_PACKETS:
		return times_fraction(values[field - 2],
				      forecast->packets_a_unit[field - COUNTER_XMIT_PACKETS]);
	case COUNTER_UNICAST_XMIT:
	case COUNTER_UNICAST_RCV:
		return values[field - 2];
	case COUNTER_MULTICAST_XMIT:
	case COUNTER_MULTICAST_RCV:
		return values[field - 4] - values[field - 2];
	default:
		return 0;
	}
}

static inline enum column_kind
column_of(unsigned field)
{
	if (field <= COUNTER_RCV_DATA)
		return PACK_DATA;
	if (field <= COUNTER_RCV_PACKETS)
		return PACK_PACKETS;
	return field < COUNTER_XMIT_WAIT ? PACK_CASTS : PACK_REST;
}

/*
 * A slot's shape is 0 if it has no reading, and else 1 more than the difference of its mask from
 * the forecast's. 0 and 1 change places where a reading is expected, so that the usual shape is
 * always 0. */
static inline uint64_t
swap_shape(const struct forecast *forecast, uint64_t shape)
{
	return forecast->is_read && shape <= 1 ? 1 - shape : shape;
}

/* `ms` is the time of the tally before this one. */
static void
put(struct packer *packer, uint64_t *ms, const struct forecast *forecast, const struct tally *tally)
{
	uint32_t mask = tally ? tally->mask : 0;

	pack(packer, PACK_SHAPE, swap_shape(forecast, tally ? 1 + (mask ^ forecast->mask) : 0), 0);
	if (!tally)
		return;
	pack(packer, PACK_TIME, zigzag(tally->ms - *ms), 0);
	*ms = tally->ms;
	each_counter (field, mask) {
		uint64_t expected = expect(forecast, tally->values, field);

		pack(packer, column_of(field), zigzag(tally->values[field] - expected), expected);
	}
}

static bool
take(struct unpacker *unpacker, uint64_t *ms, const struct forecast *forecast, struct tally *tally)
{
	uint64_t shape = swap_shape(forecast, unpack(unpacker, PACK_SHAPE, 0));

	if (!shape)
		return false;
	*ms += unzigzag(unpack(unpacker, PACK_TIME, 0));
	tally->ms = *ms;

	uint32_t mask = ((shape - 1) ^ forecast->mask) & (COUNTER_BIT(TALLY_FIELDS) - 1);

	/* Clearing every value would take a tenth of a move's time. */
	each_counter (field, tally->mask & ~mask)
		tally->values[field] = 0;
	tally->mask = mask;
	each_counter (field, mask) {
		uint64_t expected = expect(forecast, tally->values, field);

		tally->values[field] =
			expected + unzigzag(unpack(unpacker, column_of(field), expected));
	}
	return true;
}

void
step_pack(struct packer *packer, struct tally_cursor *cursor, const struct forecast *forecast,
	  const struct tally *step)
{
	put(packer, &cursor->span_ms, forecast, step);
}

bool
step_unpack(struct unpacker *unpacker, struct tally_cursor *cursor, const struct forecast *forecast,
	    struct tally *step)
{
	return take(unpacker, &cursor->span_ms, forecast, step);
}

/* Totals are forecast from the slot before, since narrow counters are saturated alike. */
void
total_pack(struct packer *packer, struct tally_cursor *cursor, const struct tally *total,
	   const struct tally *step)
{
	struct forecast forecast;

	put(packer, &cursor->at_ms, &cursor->neighbour, total);
	if (!total)
		return;
	forecast_repeat(&cursor->neighbour, total);
	forecast_make(&forecast, total, NULL);
	step_pack(packer, cursor, &forecast, step && step_has_rate(step) ? step : NULL);
}

bool
total_unpack(struct unpacker *unpacker, struct tally_cursor *cursor, struct tally *total,
	     struct tally *step)
{
	struct forecast forecast;

	if (!take(unpacker, &cursor->at_ms, &cursor->neighbour, total))
		return false;
	forecast_repeat(&cursor->neighbour, total);
	forecast_make(&forecast, total, NULL);
	if (!step_unpack(unpacker, cursor, &forecast, step))
		*step = (struct tally){ 0 };
	return true;
}
