/*
 * Between two key rounds a counter rose by their difference, unless it was cleared. Only then, and
 * at the ends of the stretch, are the rounds between them read.
 */
#include "store/recording/rises.h"

#include "mad/bits.h"
#include "store/recording/replay.h"

struct slot_sum {
	struct tally total;	       /* as of the round that has been reached */
	uint64_t first_ms, counted_ms; /* of the first and the latest reading that counted */
	uint64_t counted[COUNTER_COUNT], rises[COUNTER_COUNT];
	uint32_t saturated;
};

struct rises {
	struct recording *recording;
	int64_t asked, last;	  /* rounds */
	int64_t first, last_kept; /* the nearest to those that still have their counters */
	struct rise *by_port;	  /* by ordinal */
	size_t port_count;

	size_t part;	    /* that is being summed */
	struct block block; /* that it has come to; zeroes before the first */
	int64_t round;
	struct slot_sum sums[PART_SLOTS];
	struct tally at_key[PART_SLOTS];
};

static int64_t
round_at(const struct recording *recording, int64_t time_us)
{
	const struct round *round = recording_round(recording, recording->shown.id);

	/* Times are shown in whole seconds, and one that is typed back must find its round. */
	while (round > recording->rounds.items && round->time_us / SECOND > time_us / SECOND)
		round--;
	return round->id;
}

struct rises *
rises_new(struct recording *recording, int64_t since_us)
{
	struct rises *rises = xcalloc(1, sizeof *rises);

	rises->recording = recording;
	rises->asked = round_at(recording, since_us);
	rises->last = recording->shown.id;
	rises->port_count = recording->port_count;
	rises->by_port = xcalloc(rises->port_count + 1, sizeof *rises->by_port);
	return rises;
}

bool
rises_are_current(const struct rises *rises, int64_t since_us)
{
	return rises->last == rises->recording->shown.id &&
	       rises->asked == round_at(rises->recording, since_us);
}

/* Counters never wrap, so one that fell has started again from zero. */
static void
count_slot(struct rises *rises, unsigned index)
{
	struct slot_sum *sum = &rises->sums[index];

	if (!sum->total.ms || rises->round < rises->first)
		return;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		uint64_t now = sum->total.values[counter], then = sum->counted[counter];
		const struct field *narrow =
			now && !slot_is_wide(index) ? counter_narrow(counter) : NULL;

		if (sum->first_ms)
			sum->rises[counter] += now < then ? now : now - then;
		if (narrow && now == all_ones(narrow->bits))
			sum->saturated |= COUNTER_BIT(counter);
		sum->counted[counter] = now;
	}
	sum->counted_ms = sum->total.ms;
	if (!sum->first_ms)
		sum->first_ms = sum->total.ms;
}

static void
count_all(struct rises *rises)
{
	for (unsigned index = 0; index < PART_SLOTS; index++)
		count_slot(rises, index);
}

static void
add_step(void *context, unsigned index, const struct tally *total, const struct tally *step)
{
	struct rises *rises = context;
	struct slot_sum *sum = &rises->sums[index];
	bool is_turning_point = !sum->total.ms || step->values[TALLY_CLEARED_MS];

	(void)total;
	if (is_turning_point && rises->round > rises->first)
		count_slot(rises, index);
	tally_add(&sum->total, step);
	if (is_turning_point)
		count_slot(rises, index);
}

static void
keep_total(void *rises, unsigned index, const struct tally *total, const struct tally *step)
{
	(void)step;
	((struct rises *)rises)->at_key[index] = *total;
}

static struct forecasts *
forecasts_of(const struct rises *rises)
{
	return &rises->recording->parts.items[rises->part]->forecasts;
}

static void
read_key(struct rises *rises, int64_t key_round)
{
	memset(rises->at_key, 0, sizeof rises->at_key);
	replay_totals(rises->recording, rises->part, key_round, forecasts_of(rises),
		      &(struct slot_visitor){ keep_total, rises });
}

/* Goes to the key round that was just read. */
static void
enter_block(struct rises *rises, struct block block)
{
	count_all(rises);
	rises->block = block;
	rises->round = block.first;
	for (unsigned index = 0; index < PART_SLOTS; index++)
		rises->sums[index].total = rises->at_key[index];
	count_all(rises);
}

/* Whether nothing was cleared, nor read for the first time, on the way to that key round. */
static bool
rose_steadily(const struct rises *rises)
{
	for (unsigned index = 0; index < PART_SLOTS; index++) {
		const struct tally *now = &rises->sums[index].total, *later = &rises->at_key[index];

		if (!now->ms != !later->ms ||
		    now->values[TALLY_CLEARED_MS] != later->values[TALLY_CLEARED_MS])
			return false;
	}
	return true;
}

/* Zeroes if there is none within the stretch. */
static struct block
block_after(const struct rises *rises, int64_t round)
{
	struct recording *recording = rises->recording;
	int64_t first = database_number(recording->db,
					"SELECT min(first) FROM blocks WHERE first > ?", round);

	return first && first <= rises->last ? replay_block(recording, first) : (struct block){ 0 };
}

static void
read_round(struct rises *rises)
{
	rises->round++;
	replay_steps(rises->recording, rises->part, rises->block.first, rises->round,
		     forecasts_of(rises), &(struct slot_visitor){ add_step, rises });
	if (rises->round == rises->first)
		count_all(rises);
}

/* Returns whether it could go to the end of the block without reading its rounds. */
static bool
skip_block(struct rises *rises)
{
	struct block next = block_after(rises, rises->block.first);

	if (next.first != rises->block.last)
		return false;
	read_key(rises, next.first);
	if (!rose_steadily(rises))
		return false;
	enter_block(rises, next);
	return true;
}

/* Returns false once the part has reached the end of the stretch. */
static bool
move_on(struct rises *rises)
{
	if (rises->round < MIN(rises->block.last, rises->last)) {
		if (rises->round != MAX(rises->block.first, rises->first) || !skip_block(rises))
			read_round(rises);
		return true;
	}

	struct block next = rises->block.first ? block_after(rises, rises->block.first)
					       : replay_block(rises->recording, rises->first);

	if (!next.first)
		return false;
	read_key(rises, next.first);
	enter_block(rises, next);
	return true;
}

static void
take_counters(struct rise *rise, const struct slot_sum *sum, uint32_t counters)
{
	if (sum->counted_ms <= sum->first_ms)
		return;

	double seconds = (double)(sum->counted_ms - sum->first_ms) / 1000;

	each_counter (counter, counters) {
		if (rise->amounts.present & COUNTER_BIT(counter) &&
		    rise->amounts.values[counter] >= sum->rises[counter])
			continue;
		rise->amounts.values[counter] = sum->rises[counter];
		rise->amounts.present |= COUNTER_BIT(counter);
		rise->amounts.saturated |= sum->saturated & COUNTER_BIT(counter);
		if (counter == COUNTER_XMIT_DATA)
			rise->data_s = seconds;
		if (counter == COUNTER_XMIT_WAIT)
			rise->wait_s = seconds;
	}
}

static void
end_part(struct rises *rises)
{
	const struct replay_part *part = rises->recording->parts.items[rises->part];
	size_t first = rises->part * PART_PORTS;

	count_all(rises);
	for (unsigned at = 0; at < PART_PORTS && first + at < rises->port_count; at++) {
		struct counter_sources sources = counter_sources(part->ports[at]);
		struct rise *rise = &rises->by_port[first + at];

		take_counters(rise, &rises->sums[slot_index(at, true)], sources.wide);
		take_counters(rise, &rises->sums[slot_index(at, false)], sources.narrow);
	}
	memset(rises->sums, 0, sizeof rises->sums);
	rises->block = (struct block){ 0 };
	rises->round = 0;
	rises->part++;
}

/* Of old counters, a recording keeps only the key rounds, and in the end none. */
static int64_t
nearest_kept_round(const struct rises *rises, int64_t round)
{
	struct block block = replay_block(rises->recording, round);

	if (block.first)
		return MIN(round, block.last);
	block = block_after(rises, round);
	return block.first ? block.first : rises->last;
}

bool
rises_advance(struct rises *rises, struct time_slice slice, bool *done, struct error *err)
{
	struct database *db = rises->recording->db;
	size_t parts = (rises->port_count + PART_PORTS - 1) / PART_PORTS;

	database_begin(db);
	if (!rises->first) {
		rises->first = nearest_kept_round(rises, rises->asked);
		rises->last_kept = nearest_kept_round(rises, rises->last);
	}
	while (rises->part < parts && !db->failed) {
		if (!move_on(rises))
			end_part(rises);
		if (slice_is_over(slice))
			break;
	}
	*done = rises->part == parts;
	return database_end(db, err);
}

int64_t
rises_start_us(const struct rises *rises)
{
	return recording_round(rises->recording, rises->first)->time_us;
}

int64_t
rises_end_us(const struct rises *rises)
{
	return recording_round(rises->recording, rises->last_kept)->time_us;
}

const struct rise *
rises_of_port(const struct rises *rises, const struct port *port)
{
	size_t ordinal = rises->recording->first_ports.items[port->node->index] + port->number - 1;

	/* The spare one at the end is empty, and serves for a node that came later. */
	return &rises->by_port[MIN(ordinal, rises->port_count)];
}

void
rises_free(struct rises *rises)
{
	if (rises)
		free(rises->by_port);
	free(rises);
}
