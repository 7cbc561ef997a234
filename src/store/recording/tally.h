/*
 * Counters as a recording keeps them. A slot is one counter attribute of one port, and a part is
 * the slots of 1,024 ports. A key round holds each slot's totals. Other rounds hold steps, which
 * can be added or taken away, and which are packed as their differences from a forecast.
 */
#pragma once

#include "fabric/counters.h"
#include "store/recording/packing.h"

enum { PART_PORTS = 1024, PART_SLOTS = 2 * PART_PORTS, PART_BITS = 16 };

/* After the counters. */
enum {
	TALLY_SELECTS = COUNTER_COUNT, /* the attribute's other bits */
	TALLY_ROSE_MS,		       /* when a physical error counter last rose */
	TALLY_CLEARED_MS,	       /* when a counter last fell */
	TALLY_FIELDS
};

/* A reading and its time, or the step from one to the next and its span. Sums wrap round. */
struct tally {
	uint64_t ms;   /* 0 if there is none */
	uint32_t mask; /* the values that are not zero, and after a sum perhaps others */
	uint64_t values[TALLY_FIELDS];
};

struct forecast {
	uint64_t data[2], waits;
	uint32_t packets_a_unit[2]; /* in 2^-32: whole numbers give the same on every processor */
	uint32_t mask;
	bool is_read; /* the slot had a total in the key round */
};

/*
 * Every 12th round after a key round renews the forecasts, for the 11 that follow. Its own steps go
 * by the key round's, so that any round can be read with two others.
 */
enum { ROUNDS_A_FORECAST = 12 };

static inline bool
renews_forecasts(int64_t key_round, int64_t round)
{
	return (round - key_round) % ROUNDS_A_FORECAST == 0;
}

/* Where a port's slots are: `ordinal` counts the ports of all nodes, in the order of their IDs. */
static inline unsigned
slot_index(size_t ordinal, bool wide)
{
	return ordinal % PART_PORTS + (wide ? 0 : PART_PORTS);
}

static inline bool
slot_is_wide(unsigned index)
{
	return index < PART_PORTS;
}

/* A damaged file may hold any number. */
static inline int64_t
tally_time_us(uint64_t ms)
{
	return (int64_t)(ms % (UINT64_C(1) << 48)) * MILLISECOND;
}

/* The step to a first reading starts from nothing, in 1970, so it gives no rate. */
static inline bool
step_has_rate(const struct tally *step)
{
	return step->ms && step->ms < UINT64_C(1) << 32;
}

/* Makes `step` lead from `total` to the record's bytes, read at `ms`, and adds it. */
void tally_advance(struct tally *total, struct tally *step, const struct record *record,
		   uint64_t ms);
void tally_copy(struct tally *to,
		const struct tally *from); /* quicker than =, as most values are 0 */
void tally_add(struct tally *total, const struct tally *step);
void tally_subtract(struct tally *total, const struct tally *step);
/* The attribute's bytes at `total`; with `step`, as they were before it. */
void tally_bytes(const struct tally *total, const struct tally *step, struct query query,
		 uint8_t *bytes);
void forecast_make(struct forecast *forecast, const struct tally *total, const struct tally *step);
/* Expects more of the same, if the step gives a rate. */
void forecast_renew(struct forecast *forecast, const struct tally *step);

/* Goes through the PART_SLOTS slots of one part in turn. Zero it before each part. */
struct tally_cursor {
	uint64_t span_ms;
	uint64_t at_ms;
	struct forecast neighbour;
};

/* A NULL `step` or `total` is a slot that has none. Its forecast counts all the same. */
void step_pack(struct packer *packer, struct tally_cursor *cursor, const struct forecast *forecast,
	       const struct tally *step);
void total_pack(struct packer *packer, struct tally_cursor *cursor, const struct tally *total,
		const struct tally *step);
/* These return whether the slot has one. A tally must be zeroed before its first use. */
bool step_unpack(struct unpacker *unpacker, struct tally_cursor *cursor,
		 const struct forecast *forecast, struct tally *step);
bool total_unpack(struct unpacker *unpacker, struct tally_cursor *cursor, struct tally *total,
		  struct tally *step);
