#include "live/state.h"

static void
release(struct live_state *live)
{
	vec_each (dispute, &live->disputes)
		free(*dispute);
	vec_free(&live->disputes);
	vec_each (held, &live->held_answers)
		free(*held);
	vec_free(&live->held_answers);
	vec_free(&live->held_requests);
	vec_free(&live->followed_ports);
	map_free(&live->followed_by_port);
	free(live);
}

struct live_state *
live_state(struct fabric *fabric)
{
	if (!fabric->live) {
		fabric->live = xcalloc(1, sizeof *fabric->live);
		fabric->live->sa_lane.kind = LANE_GMP;
		fabric->release_live = release;
	}
	return fabric->live;
}
