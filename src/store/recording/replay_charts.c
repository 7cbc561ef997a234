#include "store/recording/replay_charts.h"

/* A bar that covers more sweeps than this is the mean of so many, evenly spread. */
enum { MOST_SWEEPS_A_BAR = 40 };
enum { CHART_BARS = 40 }; /* they fit beside the tree in 80 columns */

/* One bar of each port of a part. */
struct bar {
	int64_t first, last; /* the IDs of the rounds that it was made of */
	float bits_a_second[PART_PORTS][2];
};

struct part_traffic {
	struct bar bars[HISTORY_LENGTH];
};

struct sums {
	const struct replay_part *part;
	double units[PART_PORTS][2], ms[PART_PORTS][2];
};

static void
add_step(void *context, unsigned index, const struct tally *total, const struct tally *step)
{
	struct sums *sums = context;
	unsigned at = index % PART_PORTS;
	bool is_narrow = !slot_is_wide(index);
	const struct replay_slot *wide = sums->part->slots[slot_index(at, true)];

	(void)total;
	if (!step_has_rate(step) || step->values[TALLY_CLEARED_MS] || (is_narrow && wide))
		return;
	for (enum direction way = OUTBOUND; way <= INBOUND; way++) {
		uint64_t units = step->values[COUNTER_XMIT_DATA + way];
		const struct replay_slot *slot = sums->part->slots[index];

		/* A narrow counter that is saturated stands still, however busy the port. */
		if (is_narrow && !units &&
		    (!slot || slot->total.values[COUNTER_XMIT_DATA + way] == UINT32_MAX))
			continue;
		sums->units[at][way] += (double)units;
		sums->ms[at][way] += (double)step->ms;
	}
}

/* The place of the first round whose tick is at least this. */
static size_t
place_of_tick(const round_list *rounds, int64_t tick)
{
	size_t low = 0, high = rounds->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (rounds->items[middle].tick < tick)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
add_round(struct recording *recording, struct replay_part *part, int64_t round, struct sums *sums)
{
	struct slot_visitor add = { add_step, sums };
	/* The steps of a key round belong to the block before it. */
	struct block block = replay_block(recording, round - 1);

	if (round <= block.last)
		replay_steps(recording, part->number, block.first, round, &part->forecasts, &add);
}

/* Where traffic has been thinned, each key round still has its last step. */
static void
add_key_round(struct recording *recording, struct replay_part *part, const struct bar *bar,
	      struct sums *sums)
{
	struct block block = replay_block(recording, bar->last);

	if (block.first >= bar->first &&
	    replay_block(recording, block.first - 1).last < block.first)
		replay_totals(recording, part->number, block.first, &part->forecasts,
			      &(struct slot_visitor){ add_step, sums });
}

static void
make_bar(struct recording *recording, struct replay_part *part, struct bar *bar)
{
	const round_list *rounds = &recording->rounds;
	const struct round *first = recording_round(recording, bar->first);
	const struct round *last = recording_round(recording, bar->last);
	int64_t stride = (last->tick - first->tick) / MOST_SWEEPS_A_BAR + 1;
	struct sums *sums = xcalloc(1, sizeof *sums);

	sums->part = part;
	for (const struct round *round = first; round <= last;) {
		add_round(recording, part, round->id, sums);
		if (round < last && round[1].tick == round->tick)
			round++;
		else
			round = rounds->items + place_of_tick(rounds, round->tick + stride);
	}
	add_key_round(recording, part, bar, sums);
	for (unsigned at = 0; at < PART_PORTS; at++) {
		for (enum direction way = OUTBOUND; way <= INBOUND; way++) {
			double bits = (double)sums->units[at][way] * OCTETS_PER_DATA_UNIT * 8;
			double ms = sums->ms[at][way];

			bar->bits_a_second[at][way] = ms > 0 ? (float)(bits * 1000 / ms) : -1;
		}
	}
	free(sums);
}

struct bar_request {
	int64_t first_tick, ticks, last_round;
	bool overall;
	size_t place; /* among the bars that are kept */
};

void
recording_begin_frame(struct recording *recording)
{
	if (recording)
		recording->frame = (struct frame_of_charts){ .is_open = true };
}

bool
recording_end_frame(struct recording *recording)
{
	if (!recording)
		return true;
	recording->frame.is_open = false;
	return !recording->frame.left_out_bar;
}

/* Each frame makes at least one, so all are made in the end. */
static bool
has_time_for_bar(struct frame_of_charts *frame)
{
	if (!frame->is_open)
		return true;
	if (!frame->has_made_bar)
		frame->slice = slice_begin();
	else if (slice_is_over(frame->slice))
		frame->left_out_bar = true;
	frame->has_made_bar = true;
	return !frame->left_out_bar;
}

/* Both directions; negative for a gap. A damaged stretch is one too, and a seek to it says so. */
static const float *
port_bar(struct recording *recording, const struct port *port, struct bar_request request)
{
	static const float gap[2] = { -1, -1 };
	const round_list *rounds = &recording->rounds;
	size_t from = place_of_tick(rounds, request.first_tick);
	size_t to = place_of_tick(rounds, request.first_tick + request.ticks);
	struct error unused;

	if (from >= to || !port->number || port->number > port->node->port_count)
		return gap;

	size_t ordinal = recording->first_ports.items[port->node->index] + port->number - 1;
	struct replay_part *part = recording->parts.items[ordinal / PART_PORTS];
	struct part_traffic **traffic = request.overall ? &part->overall : &part->lately;
	int64_t first = rounds->items[from].id;
	int64_t last = MIN(rounds->items[to - 1].id, request.last_round);

	if (!*traffic)
		*traffic = xcalloc(1, sizeof **traffic);

	struct bar *bar = &(*traffic)->bars[request.place];

	if (bar->first != first || bar->last != last) {
		if (!has_time_for_bar(&recording->frame))
			return gap;
		bar->first = first;
		bar->last = last;
		database_begin(recording->db);
		make_bar(recording, part, bar);
		database_end(recording->db, &unused);
	}
	return bar->bits_a_second[ordinal % PART_PORTS];
}

void
replay_history(struct past *past, const struct port *port, enum direction direction, float *out,
	       size_t count)
{
	struct recording *recording = (struct recording *)past;

	for (size_t age = 0; age < count; age++) {
		int64_t tick = recording->shown.tick - (int64_t)age;
		struct bar_request request = { tick, 1, recording->shown.id,
					       .place = (uint64_t)tick % HISTORY_LENGTH };

		out[count - 1 - age] =
			age < HISTORY_LENGTH ? port_bar(recording, port, request)[direction] : -1;
	}
}

const struct chart *
recording_chart(struct recording *recording, const struct port *port)
{
	struct chart *chart = &recording->chart;
	int64_t first = recording->rounds.items[0].tick, last = vec_last(&recording->rounds)->tick;
	int64_t ticks = (last - first) / CHART_BARS + 1;

	chart->count = (size_t)((last - first) / ticks + 1);
	chart->shown = (size_t)(MAX(recording->shown.tick - first, 0) / ticks);
	for (size_t i = 0; i < chart->count; i++) {
		const float *bar = port_bar(recording, port,
					    (struct bar_request){ first + (int64_t)i * ticks, ticks,
								  INT64_MAX, true, i });

		chart->bars[OUTBOUND][i] = bar[OUTBOUND];
		chart->bars[INBOUND][i] = bar[INBOUND];
	}
	return chart;
}
