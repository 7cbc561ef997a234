/* Rates, growth and history, from one reading of a port's counters to the next. */
#pragma once

#include "fabric/counters.h"

enum { HISTORY_LENGTH = 64, SYMBOL_RISES_KEPT = 8 };
enum direction { OUTBOUND, INBOUND };

/* The latest rises of a port's symbol errors. */
struct symbol_rises {
	uint32_t count; /* ever added to the ring */
	struct symbol_rise {
		int64_t after_us; /* the reading before it */
		uint64_t errors;
	} ring[SYMBOL_RISES_KEPT];
};

/* Every linked port has one, so its size decides the memory of a large fabric. */
struct meter {
	float rates[COUNTER_COUNT];    /* a second, between the last two readings; data in units */
	uint64_t grown[COUNTER_COUNT]; /* since the baseline, which starts as the first reading */
	uint32_t rated;		       /* those that have a rate: not saturated, nor just cleared */
	uint32_t risen;		       /* those that have risen since the first reading */
	int64_t errors_rose_us;	       /* when PHYSICAL_ERRORS last rose; 0 if never */
	int64_t drops_rose_us;	       /* the same for UNUSUAL_DROPS */
	int64_t cleared_us;	       /* when someone last cleared a counter; 0 if never */
	struct past *past;	       /* of a recording, which keeps the history itself */
	const struct record *agent, *wide;   /* once found, since each reading needs them */
	uint32_t samples;		     /* ever added to the history */
	uint16_t history[2][HISTORY_LENGTH]; /* rings of bits a second, packed by meter.c */
	struct symbol_rises *symbol_rises;   /* NULL until there is one */
};

/* Per second; negative if there is no true rate. */
double port_counter_rate(const struct port *port, enum counter counter);
double port_bit_rate(const struct port *port, enum direction direction);
/* From 0 to 1, of the link's data rate; negative if unknown. */
double port_load(const struct port *port, enum direction direction);
/* The latest `count` samples, to three digits and oldest first; negative where there is none. */
void port_history(const struct port *port, enum direction direction, float *out, size_t count);
/* The symbol errors that are known to have come since then. Only the latest few rises count. */
uint64_t port_symbol_errors_since(const struct port *port, int64_t since_us);

/* Starts `grown` again from zero everywhere. Nothing on a device changes. */
void fabric_set_baseline(struct fabric *fabric);

/* For record.c: the bytes of a counter attribute are about to be replaced by `fresh`. */
void meter_advance(struct fabric *fabric, const struct record *old, const uint8_t *fresh,
		   int64_t at_us);

/* From a file that tells how far each counter rose between two readings, but not how fast. */
void meter_set_rises(struct fabric *fabric, struct port *port, const uint64_t *rises);
