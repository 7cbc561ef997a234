/* `route`: the path each way between two ports, with the health of every hop. */
#include <strings.h>

#include "base/parse.h"
#include "command/diagnose/adaptive_line.h"
#include "command/diagnose/findings_table.h"
#include "command/diagnose/route_table.h"
#include "diagnose/hosts.h"
#include "fabric/port.h"
#include "job/age.h"
#include "job/read/sweep.h"
#include "job/targets.h"
#include "live/agents.h"

#define LONGEST_MEASURING_US (200 * MILLISECOND)
#define READ_TABLES_EVERY_US (5 * SECOND)

/* What a route without a discovery may cost, and the most that a hop's second reading does. */
enum { MOST_MADS = 200, MADS_A_READING = 2 };

enum adaptive_asking { ASKS_UNDECIDED, ASKS_EVERY_SWITCH, ASKS_A_SAMPLE };

struct route {
	VEC(struct round_trip) trips; /* of the latest step */
	struct forwarding forwarding;
	struct readings readings;
	const struct round_trip *measured; /* one of `trips` */
	int64_t since_us;
	enum adaptive_asking asking;
};

static void
drop_trips(struct route *route)
{
	vec_each (trip, &route->trips)
		for (unsigned way = 0; way < WAY_COUNT; way++)
			vec_free(&trip->ways[way].hops);
	vec_free(&route->trips);
}

static void
free_route(void *state)
{
	drop_trips(state);
	forwarding_free(&((struct route *)state)->forwarding);
	free(state);
}

/* With an LMC, each of a port's LIDs may take another path, so one that was named is kept. */
static int
lid_meant(const struct port *port, const char *word)
{
	uint64_t lid;

	if (!strncasecmp(word, "lid:", strlen("lid:")))
		word += strlen("lid:");
	if (parse_number(word, UINT16_MAX, &lid) && (int)lid >= port_lid(port) &&
	    lid < port_lid(port) + port_lid_count(port))
		return (int)lid;
	return port_lid(port);
}

static void
add_trip(struct job *job, struct route *route, struct port *from, struct port *to)
{
	vec_push(&route->trips,
		 (struct round_trip){
			 .ways = { { from, to, .lid = lid_meant(to, job_argument(job, 1)) },
				   { to, from, .lid = lid_meant(from, job_argument(job, 0)) } } });
}

/* Pairs the adapters that have the same name, such as mlx5_0. If none do, it pairs them in order.
 */
static void
pair_up(struct job *job, struct route *route, const port_list *from, const port_list *to)
{
	bool to_all = from->count == 1 || to->count == 1;

	vec_each (near, from)
		vec_each (far, to)
			if (to_all || is_same_rail(*near, *far))
				add_trip(job, route, *near, *far);
	if (route->trips.count)
		return;
	for (size_t i = 0; i < MIN(from->count, to->count); i++)
		add_trip(job, route, from->items[i], to->items[i]);
}

static enum run
choose_trips(struct job *job, struct route *route)
{
	port_list from = { 0 }, to = { 0 };
	enum run result = job_await_target(job, job_argument(job, 0));

	if (result == RUN_DONE)
		result = job_await_target(job, job_argument(job, 1));
	if (result == RUN_DONE)
		result = job_end_ports(job, job_argument(job, 0), &from);
	if (result == RUN_DONE)
		result = job_end_ports(job, job_argument(job, 1), &to);
	drop_trips(route);
	if (result == RUN_DONE)
		pair_up(job, route, &from, &to);
	vec_free(&from);
	vec_free(&to);
	vec_each (trip, &route->trips)
		for (const struct path *path = trip->ways; path < trip->ways + WAY_COUNT; path++)
			result = run_both(result, job_await_path(job, path->from, path->lid));
	return result;
}

/* Higher is worse: a broken path, then one that could not be followed, and then the slowest. */
static double
way_badness(const struct round_trip *trip, unsigned way)
{
	const struct path *path = &trip->ways[way];

	if (way_is_broken(trip, way))
		return 3;
	if (path->fate != FATE_DELIVERED)
		return 2;
	return 1 / (1 + path_capacity(path));
}

static double
badness(const struct round_trip *trip)
{
	return MAX(way_badness(trip, FORWARD), way_badness(trip, BACK));
}

/* Returns the worst trip. */
static const struct round_trip *
trace_all(struct job *job, struct route *route)
{
	const struct round_trip *worst = route->trips.items;

	forwarding_renew(&route->forwarding, job->fabric);
	vec_each (trip, &route->trips) {
		for (unsigned way = 0; way < WAY_COUNT; way++) {
			struct path *path = &trip->ways[way];

			forwarding_trace(&route->forwarding, path, &job->need);
			trip->qos[way] =
				path_qos_of(job->fabric, path, trip->ways[!way].lid, 0, &job->need);
			job->report.found_fault |= way_is_broken(trip, way);
		}
		if (badness(trip) > badness(worst))
			worst = trip;
	}
	return worst;
}

/* Another path may avoid a fault in the tables, but would carry the packets on the same SL. */
static bool
has_forwarding_fault(const struct route *route)
{
	vec_each (trip, &route->trips)
		if (is_fault(trip->ways[FORWARD].fate) || is_fault(trip->ways[BACK].fate))
			return true;
	return false;
}

static bool
sends_by(const struct round_trip *trip, const struct port *port)
{
	for (unsigned way = 0; way < WAY_COUNT; way++)
		vec_each (hop, &trip->ways[way].hops)
			if (*hop == port)
				return true;
	return false;
}

static bool
has_counted(const struct port *port, uint32_t counters)
{
	struct reading reading;

	port_reading(port, &reading);
	each_counter (counter, counters & reading.present)
		if (reading.values[counter])
			return true;
	return false;
}

/*
 * Counters are most of what a long path costs. So a port that only receives is not asked for its
 * traffic, and counters that stand at zero, which cannot have been rising, are read only once.
 */
static void
want_counters(void *context, struct port *port, struct need *need)
{
	struct job *job = context;
	const struct route *route = job->state;
	bool is_first = !route->readings.taken;
	bool sends = sends_by(route->measured, port);
	uint32_t shown = PHYSICAL_ERRORS | (sends ? COUNTER_BIT(COUNTER_XMIT_WAIT) : 0);

	/* Newer devices give these in the same MAD as the traffic. */
	need->traffic_only = !is_first && !has_counted(port, shown & ~counter_sources(port).wide);
	if (sends)
		counters_want(job->fabric, port, need);
	else if (is_first || has_counted(port, shown))
		counters_want_errors(job->fabric, port, need);
}

/* A hop's errors are counted where its packets arrive, so both ends are read. */
static void
read_counters(struct job *job, struct route *route, const struct round_trip *trip)
{
	int64_t interval_us = job->session->settings.watching.interval_us;
	port_list ports = { 0 };

	for (unsigned way = 0; way < WAY_COUNT; way++) {
		vec_each (hop, &trip->ways[way].hops) {
			vec_push(&ports, *hop);
			vec_push(&ports, (*hop)->peer);
		}
	}
	if (job_is_renewed(job)) {
		struct need need = { fabric_now(job->fabric) - interval_us,
				     .priority = PRIORITY_URGENT };

		vec_each (port, &ports)
			counters_want(job->fabric, *port, &need);
	} else if (!job_is_watched(job)) {
		route->measured = trip;
		route->readings.want = want_counters;
		route->readings.context = job;
		if (readings_take(job, &route->readings, &ports,
				  MIN(interval_us, LONGEST_MEASURING_US)) != RUN_DONE)
			job->need.waiting++;
		else if (fabric_can_ask(job->fabric))
			sweep_report_unread(job, &ports);
	}
	vec_free(&ports);
}

static void
add_ways(struct job *job, const struct round_trip *trip)
{
	bool is_silent = false, lacks_sl = false;

	for (unsigned way = 0; way < WAY_COUNT; way++) {
		route_add_way(job, trip, way);
		is_silent |= sa_path_is_unanswered(trip->qos[way].asked);
		lacks_sl |= !trip->qos[way].sls && trip->ways[way].hops.count;
	}
	if (lacks_sl && !fabric_can_ask(job->fabric))
		report_line(&job->report, TONE_DIM,
			    "This file lacks the path's SL, so its VLs were not checked.");
	if (is_silent)
		report_partial(&job->report, "The SA does not answer, so SL and MTU are unknown.");
}

static bool
lacks_tables(const struct job *job, const struct round_trip *trip)
{
	const struct path *ways = trip->ways;

	return !fabric_can_ask(job->fabric) && ways[FORWARD].fate == FATE_UNREAD &&
	       ways[BACK].fate == FATE_UNREAD && ways[FORWARD].hops.count <= 1 &&
	       ways[BACK].hops.count <= 1;
}

static size_t
mads_left(const struct job *job)
{
	return MOST_MADS - MIN(job->fabric->asked, MOST_MADS);
}

/* The SM turns it on wherever it can, so on a long path one switch of each model is asked. */
static void
ask_about_adaptive_routing(struct job *job, struct route *route, const struct round_trip *trip)
{
	size_t hops = trip->ways[FORWARD].hops.count + trip->ways[BACK].hops.count;
	node_list switches = { 0 };

	round_trips_list_switches(route->trips.items, route->trips.count, &switches);
	if (route->asking == ASKS_UNDECIDED) {
		size_t cost = ADAPTIVE_MADS_A_SWITCH * switches.count + MADS_A_READING * hops;

		if (job_is_narrow(job) && cost > mads_left(job) && !has_forwarding_fault(route))
			route->asking = ASKS_A_SAMPLE;
		else
			route->asking = ASKS_EVERY_SWITCH;
	}
	if (route->asking == ASKS_A_SAMPLE)
		adaptive_keep_sample(&switches);
	adaptive_want(job->fabric, &switches, &job->need);
	vec_free(&switches);
}

static enum run
run_route(struct job *job)
{
	struct route *route = job_state(job, sizeof *route, free_route);
	int64_t now_us = fabric_now(job->fabric);
	enum run result = choose_trips(job, route);

	if (result != RUN_DONE || !route->trips.items)
		return result;
	if (job_is_renewed(job) && now_us - route->since_us > READ_TABLES_EVERY_US)
		job->need.since_us = route->since_us = now_us;

	const struct round_trip *trip = trace_all(job, route);

	if (lacks_tables(job, trip))
		return job_fail(job, ERROR_NOT_IN_FILE, NO_TABLES_IN_FILE);
	if (!job->need.waiting || job_is_watched(job))
		read_counters(job, route, trip);

	/* A switch may ignore this request. Sent now, its timeout passes between the two readings.
	 */
	if (route->readings.taken || !job->need.waiting || job_is_watched(job))
		ask_about_adaptive_routing(job, route, trip);
	if (!job->need.waiting)
		job_limit_search(job, mads_left(job));
	add_ways(job, trip);
	if (route->trips.count > 1)
		route_add_trips(&job->report, route->trips.items, route->trips.count);

	node_list switches = { 0 };

	round_trips_list_switches(route->trips.items, route->trips.count, &switches);

	/* One switch leaves no choice, and a path that works would work with other paths beside it.
	 */
	bool has_choice = switches.count > 1;

	report_adaptive(job, adaptive_of(&switches),
			has_choice ? "each way is only one possible path" : NULL,
			has_choice && has_forwarding_fault(route)
				? "if it is, packets may find another way"
				: NULL);
	vec_free(&switches);
	age_limit_routes(job);
	return job_conclude(job);
}

const struct command route_command = {
	.name = "route",
	.usage = "FROM TO",
	.summary = "the path each way, with every hop's health",
	.details =
		"Follows the switches' own tables, so it needs no subnet manager. A host with "
		"several adapters is paired with the other rail by rail, and the worst pair is "
		"shown hop by hop. Share is what the path's VL gets of a link while every VL is "
		"busy. With an LMC, give the LID that you mean. The exit status is 1 if a path is "
		"broken, or its SL is starved or dropped.",
	.diags_command = "ibtracert LID LID",
	.least_arguments = 2,
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL }, { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_FABRIC,
	.needs_only_targets = true,
	.live = true,
	.run = run_route,
};
