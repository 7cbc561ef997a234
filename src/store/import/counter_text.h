/* What the readers of counters share. Each finds one port's counters at a time, in its own text. */
#pragma once

#include "mad/pma.h"
#include "store/import/listing.h"

struct listed_counters {
	unsigned line_number; /* 0 if this is about no port */
	uint64_t guid;	      /* the port's or its node's; 0 if unknown */
	int lid;	      /* -1 if unknown */
	unsigned port;
	struct draft narrow, wide;
	const struct attribute *detail; /* if not NULL, `narrow` is of this attribute */
};

struct counter_text {
	struct import *import;
	struct listing *listing; /* only while a file without a topology is read for its nodes */
	const char *all_clear;	 /* why it lists no port, if that is good news; else NULL */
	size_t found, lacking;	 /* ports that the fabric has, and has not */
	struct map risen_ports;	 /* whose error counts rose from one reading to a later one */
};

/* By any tool's name for it. `is_wide` is set if the name ends in "extended". */
bool counter_named(struct slice name, enum counter *counter, bool *is_wide);
/* False if the counter cannot hold that much. */
bool counters_set(struct listed_counters *counters, enum counter counter, bool is_wide,
		  uint64_t value);
/* Stores them, or with a listing, lists their port and returns its line there. Else NULL. */
struct listed_port *counters_finish(struct counter_text *text, struct listed_counters *counters);

/* Makes these counters zero where the port has no reading of them, and the port a read one. */
void counters_store_zeroes(struct import *import, struct port *port, uint32_t counters);

/* An importer's `read` and `add`, given the function that goes through its text. */
void counter_text_read(struct import *import, void (*scan)(struct counter_text *text));
void counter_text_add(struct import *import, void (*scan)(struct counter_text *text));
