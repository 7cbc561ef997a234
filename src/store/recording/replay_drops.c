#include "store/recording/replay_drops.h"

#include "store/recording/replay.h"

/* Going back from round to round, for all ports of a part at once. */
struct search {
	struct replay_part *part;
	uint64_t back_ms[PART_SLOTS]; /* the spans of the steps that have been passed */
};

static void
look_at_step(void *context, unsigned index, const struct tally *total, const struct tally *step)
{
	struct search *search = context;
	struct replay_part *part = search->part;
	unsigned at = index % PART_PORTS;
	uint64_t back_ms = search->back_ms[index];

	(void)total;
	search->back_ms[index] += step->ms;
	if (!(step->mask & UNUSUAL_DROPS) || !step_has_rate(step) ||
	    step->values[TALLY_CLEARED_MS] || !part->slots[index] || !part->ports[at])
		return;

	struct counter_sources sources = counter_sources(part->ports[at]);
	uint32_t believed = slot_is_wide(index) ? sources.wide : sources.narrow & ~sources.wide;

	if (step->mask & UNUSUAL_DROPS & believed)
		part->drops_rose_ms[at] =
			MAX(part->drops_rose_ms[at], part->slots[index]->total.ms - back_ms);
}

static void
search_part(struct recording *recording, struct replay_part *part, int64_t span_us)
{
	struct search search = { .part = part };
	struct error unused; /* a damaged stretch shows no rise, and a seek to it says why */

	memset(part->drops_rose_ms, 0, sizeof part->drops_rose_ms);
	database_begin(recording->db);
	for (int64_t round = part->counted_round; round > recording->rounds.items[0].id; round--) {
		/* The steps of a key round belong to the block before it. */
		struct block block = replay_block(recording, round - 1);

		if (round > block.last ||
		    recording->shown.line_us - recording_round(recording, round)->line_us > span_us)
			break;
		replay_steps(recording, part->number, block.first, round, &part->forecasts,
			     &(struct slot_visitor){ look_at_step, &search });
	}
	database_end(recording->db, &unused);
	part->drops_round = recording->shown.id;
}

int64_t
recording_drops_rose_us(struct recording *recording, const struct port *port, int64_t span_us)
{
	if (!port->number || port->number > port->node->port_count)
		return 0;

	size_t ordinal = recording->first_ports.items[port->node->index] + port->number - 1;
	struct replay_part *part = recording->parts.items[ordinal / PART_PORTS];

	if (part->drops_round != recording->shown.id)
		search_part(recording, part, span_us);
	return tally_time_us(part->drops_rose_ms[ordinal % PART_PORTS]);
}
