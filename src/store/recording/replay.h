/* What the files that read a recording share. */
#pragma once

#include "fabric/past.h"
#include "store/recording/recording.h"
#include "store/recording/tally.h"

struct replay_slot {
	struct tally total, step;
	struct record *record; /* once it has been stored */
	bool is_still;	       /* the model has these very values, and a rate of zero for each */
	bool changed;	       /* since it was put into the model */
	bool lacks_step; /* its latest reading was taken away, and the one before is not yet found
			  */
	uint64_t origin_ms;
	uint64_t origin[COUNTER_COUNT];
};

struct forecasts {
	int64_t key_round, renewed_round; /* that they come from; 0 if none */
	struct forecast by_key[PART_SLOTS], renewed[PART_SLOTS];
};

struct replay_part {
	size_t number;
	struct port *ports[PART_PORTS];
	struct meter
		*meters[PART_PORTS]; /* kept while a port has none, before its second reading */
	struct replay_slot *slots[PART_SLOTS];
	int64_t counted_round;	/* that the slots are at; 0 if none */
	int64_t baseline_round; /* where its next move stops first, to zero the amounts; or 0 */
	struct forecasts forecasts;
	struct part_traffic *lately, *overall; /* made when first drawn */
	int64_t drops_round;		       /* for which the times below were found; 0 if none */
	uint64_t drops_rose_ms[PART_PORTS];
};

/* The rounds whose steps follow from the key round `first`. */
struct block {
	int64_t first, last;
};

struct recording {
	struct past past;
	struct database *db;
	bool owns_db;
	bool told_of_loss; /* its name no longer leads to the file, which can still be read */
	struct fabric *fabric;

	round_list rounds;
	struct round shown;
	bool is_whole;	     /* the model is that of the round shown: no seek has failed half way */
	bool is_opening;     /* the nodes and their first states are still read, in slices */
	size_t opened_nodes; /* that have their state by now */
	past_event_list events;
	bool events_are_current;

	VEC(struct replay_part *) parts;
	VEC(size_t) first_ports; /* the ordinal of each node's port 1 */
	size_t port_count;
	size_t moved_parts;  /* those before this index have the counters of the round shown */
	int64_t last_origin; /* the ID of the last row of first readings that is known */
	struct unpacker unpacker;
	struct chart chart;
	struct frame_of_charts {
		bool is_open, has_made_bar, left_out_bar;
		struct time_slice slice; /* from the first bar that had to be made */
	} frame;
};

/* Both are 0 if the counters of that round are no longer kept. */
struct block replay_block(struct recording *recording, int64_t round);

/* Calls visit() for each slot that has something in that round. `total` is NULL in steps. */
struct slot_visitor {
	void (*visit)(void *context, unsigned index, const struct tally *total,
		      const struct tally *step);
	void *context;
};

/* Reading a key round also renews the forecasts, and the visitor may be NULL. */
void replay_totals(struct recording *recording, size_t part, int64_t key_round,
		   struct forecasts *forecasts, const struct slot_visitor *visitor);
void replay_steps(struct recording *recording, size_t part, int64_t key_round, int64_t round,
		  struct forecasts *forecasts, const struct slot_visitor *visitor);

void replay_add_ports(struct recording *recording, struct node *node);
/* Moves the slots of further parts to the round shown, and the model with them. */
void replay_counters(struct recording *recording, struct time_slice slice);
/* Amounts will count from the round shown. It begins a seek, or adds to the one under way. */
void replay_set_baseline(struct past *past);
void replay_free_counters(struct recording *recording);
