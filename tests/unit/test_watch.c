/* How lightly the watch reads the demo, by a fake clock. */
#include "fabric/meter.h"
#include "fabric/target.h"
#include "live/discover.h"
#include "live/watch.h"
#include "tests/unit/suite.h"
#include "transport/demo/demo.h"

#define STEP_US (10 * MILLISECOND)

static int64_t now_us;

static int64_t
fake_clock(void)
{
	return now_us;
}

static void
drain(struct fabric *fabric)
{
	while (!ask_is_idle(fabric))
		scheduler_pump(fabric->scheduler, 0);
}

static struct watch
watch_demo(int most_mads_a_second)
{
	now_us = 1000 * SECOND;

	struct scheduler *scheduler =
		scheduler_new(demo_transport_open(fake_clock), fake_clock,
			      (struct pace){ 8, 500, 2 }, (struct keys){ 0 }, NULL);
	struct fabric *fabric = fabric_new(SOURCE_DEMO, "demo", scheduler, fake_clock, NULL);

	discover_start(fabric);
	drain(fabric);
	static struct watch_pace pace = { .interval_us = SECOND };

	pace.most_mads_a_second = most_mads_a_second;
	return (struct watch){ .fabric = fabric, .pace = &pace };
}

/* Returns the MADs sent. `in_view` may be NULL. */
static uint64_t
run_for(struct watch *watch, int seconds, struct port *in_view)
{
	uint64_t before = scheduler_status(watch->fabric->scheduler)->sent;

	for (int64_t end_us = now_us + seconds * SECOND; now_us < end_us; now_us += STEP_US) {
		if (in_view && now_us % SECOND == 0)
			watch_focus(watch, in_view, true);
		watch_tick(watch);
		drain(watch->fabric);
	}
	return scheduler_status(watch->fabric->scheduler)->sent - before;
}

static void
the_cap_holds_and_every_port_gets_its_turn(void **state)
{
	struct watch watch = watch_demo(100);

	(void)state;
	for (int second = 0; second < 5; second++)
		assert_in_range(run_for(&watch, 1, NULL), 1, 110);
	run_for(&watch, 7, NULL);
	assert_in_range(run_for(&watch, 15, NULL), 1400, 1510);
	each_node (node, watch.fabric)
		each_port (port, node)
			assert_true(!port->peer || port_bit_rate(port, OUTBOUND) >= 0);
	fabric_free(watch.fabric);
}

static void
a_port_in_view_is_read_every_interval(void **state)
{
	struct watch watch = watch_demo(5);
	struct port *last = &(*vec_last(&watch.fabric->nodes))->ports[1];

	(void)state;
	run_for(&watch, 10, last);
	assert_int_equal(last->meter->samples, 9);
	fabric_free(watch.fabric);
}

static void
sweeps_do_not_pile_up_behind_a_slow_fabric(void **state)
{
	struct watch watch = watch_demo(1000000);
	const struct scheduler_status *status = scheduler_status(watch.fabric->scheduler);

	(void)state;
	run_for(&watch, 1, NULL);
	for (int step = 0; step < 3000; step++, now_us += STEP_US)
		watch_tick(&watch);
	assert_in_range(status->queued, 1, 600);
	fabric_free(watch.fabric);
}

static void
counters_get_their_share_of_a_fabric_that_cannot_keep_up(void **state)
{
	struct watch watch = watch_demo(1000000);
	struct lane *smps = &watch.fabric->nodes.items[1]->lanes->smps,
		    *gmps = &watch.fabric->nodes.items[1]->lanes->gmps;

	(void)state;
	run_for(&watch, 1, NULL);
	watch.topology.due_us = watch.counters.due_us = 0;
	for (size_t i = 0; i < CADENCE_COUNT; i++)
		watch.periods[i] = 1;
	now_us += 2 * SECOND;
	watch_tick(&watch);
	assert_non_null(smps->last[PRIORITY_NORMAL]);
	assert_non_null(gmps->last[PRIORITY_NORMAL]);
	assert_in_range(watch.topology.node, 1, watch.counters.node - 1);
	fabric_free(watch.fabric);
}

static void
nothing_is_sent_while_paused(void **state)
{
	struct watch watch = watch_demo(2000);

	(void)state;
	watch.paused = true;
	assert_int_equal(run_for(&watch, 5, watch.fabric->local), 0);
	assert_true(watch_tick(&watch) == INT64_MAX);
	fabric_free(watch.fabric);
}

SUITE(watch, cmocka_unit_test(the_cap_holds_and_every_port_gets_its_turn),
      cmocka_unit_test(a_port_in_view_is_read_every_interval),
      cmocka_unit_test(sweeps_do_not_pile_up_behind_a_slow_fabric),
      cmocka_unit_test(counters_get_their_share_of_a_fabric_that_cannot_keep_up),
      cmocka_unit_test(nothing_is_sent_while_paused))
