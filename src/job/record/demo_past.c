#include "job/record/demo_past.h"

#include "job/record/recorder.h"
#include "live/discover.h"
#include "store/recording/recording.h"
#include "transport/demo/demo.h"

/* A little over an hour, so that -1h is within it. */
#define LENGTH_US (3630 * SECOND)

static int64_t past_us;

static int64_t
past_clock(void)
{
	return past_us;
}

static void
drain(struct fabric *fabric)
{
	while (!ask_is_idle(fabric))
		ask_pump(fabric, 0);
}

static bool
record_demo(struct database *db, const struct name_map *names, struct error *err)
{
	static const struct watch_pace pace = { .interval_us = 30 * SECOND,
						.most_mads_a_second = 100000,
						.is_thorough = true };
	int64_t end_us = system_clock() / SECOND * SECOND, due_us;

	past_us = end_us - LENGTH_US;

	struct scheduler *scheduler =
		scheduler_new(demo_transport_open(past_clock), past_clock,
			      (struct pace){ .smp_window = DEFAULT_SMP_WINDOW, .timeout_ms = 500 },
			      (struct keys){ 0 }, NULL);
	struct watch watch = { fabric_new(SOURCE_DEMO, "demo", scheduler, past_clock, names),
			       .pace = &pace };
	struct recorder recorder;

	discover_start(watch.fabric);
	drain(watch.fabric);

	bool ok = recorder_start(&recorder, &watch, db, INT64_MAX, err);

	recorder.keeps_routes = true;
	while (ok && past_us < end_us && (ok = recorder_tick(&recorder, &due_us, err))) {
		drain(watch.fabric);
		past_us = MIN(due_us, end_us);
	}
	ok = ok && recorder_finish(&recorder, err);
	recorder_free(&recorder);
	fabric_free(watch.fabric);
	return ok;
}

struct fabric *
demo_past_open(const char *at, const struct name_map *names, struct error *err)
{
	struct database *db = database_open_to_write(NULL, 0, err);

	if (db && record_demo(db, names, err))
		return recording_attach(db, true, at, names, err);
	database_close(db);
	return NULL;
}
