#include "diagnose/incidents/fall_counts.h"

#include "diagnose/incidents/link_falls.h"
#include "fabric/past.h"

struct port_falls {
	unsigned count;
	VEC(const struct link_fall *) guesses; /* those taken for restarts, oldest first */
	size_t doubted;			       /* the guesses before this index have been judged */
};

struct counting {
	struct fall_counts *counts;
	int64_t since_us;
	VEC(struct port_falls *) ports;
};

static struct port_falls *
falls_at(struct counting *counting, const struct port *port)
{
	struct fall_counts *counts = counting->counts;
	struct port_falls *falls = map_get(&counts->by_port, (uintptr_t)port);

	if (falls)
		return falls;
	falls = arena_alloc(&counts->arena, sizeof *falls);
	map_put(&counts->by_port, (uintptr_t)port, falls);
	vec_push(&counting->ports, falls);
	return falls;
}

/* As in `problems`, too many such restarts within a day are all put down to the cable. */
static void
add_guess(struct port_falls *falls, const struct link_fall *fall, int64_t since_us)
{
	vec_push(&falls->guesses, fall);
	if (falls->guesses.count <= MOST_GUESSED_RESTARTS)
		return;

	size_t first = falls->guesses.count - 1 - MOST_GUESSED_RESTARTS;

	if (fall->down_us - falls->guesses.items[first]->down_us >= FALLS_REMEMBERED_US)
		return;
	for (size_t i = MAX(first, falls->doubted); i < falls->guesses.count; i++) {
		const struct link_fall *guess = falls->guesses.items[i];

		if (guess->down_us > since_us)
			falls->count += guess->times - link_fall_own_times(guess);
	}
	falls->doubted = falls->guesses.count;
}

static void
count_at(struct counting *counting, const struct port *port, const struct link_fall *fall)
{
	struct port_falls *falls = falls_at(counting, port);

	if (fall->down_us > counting->since_us)
		falls->count += link_fall_own_times(fall);
	if (link_fall_is_guessed_restart(fall))
		add_guess(falls, fall, counting->since_us);
}

bool
fall_counts_take(struct fall_counts *counts, struct fabric *fabric, int64_t since_us,
		 struct error *err)
{
	struct counting counting = { counts, .since_us = since_us };
	struct incidents incidents = { 0 };
	struct arena scratch = { 0 };
	struct history history;
	bool ok = history_read(fabric, HISTORY_TO_MOMENT_SHOWN, &scratch, &history, err);

	fall_counts_free(counts);
	if (ok)
		incidents = incidents_find(fabric, &history, &scratch);
	for (size_t i = 0; i < incidents.fall_count; i++) {
		const struct link_fall *fall = incidents.falls[i];

		count_at(&counting, fall->port, fall);
		if (fall->far && fall->far != fall->port)
			count_at(&counting, fall->far, fall);
	}
	vec_each (falls, &counting.ports)
		vec_free(&(*falls)->guesses);
	vec_free(&counting.ports);
	arena_free(&scratch);
	return ok;
}

unsigned
fall_counts_at(const struct fall_counts *counts, const struct port *port)
{
	const struct port_falls *falls = map_get(&counts->by_port, (uintptr_t)port);

	return falls ? falls->count : 0;
}

void
fall_counts_free(struct fall_counts *counts)
{
	map_free(&counts->by_port);
	arena_free(&counts->arena);
	*counts = (struct fall_counts){ 0 };
}
