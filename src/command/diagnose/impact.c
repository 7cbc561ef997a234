/* `impact`: whose traffic crosses a cable, and what would be left without it. */
#include "diagnose/routing/impact.h"

#include "command/diagnose/adaptive_line.h"
#include "command/diagnose/impact_switch.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/age.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/named_jobs.h"
#include "job/read/read_nodes.h"

enum { LONGEST_LIST = 200 };
enum role { SENDS = 1, RECEIVES = 2, CUT_OFF = 4 };

struct involved {
	struct port *port;
	unsigned roles;
};

struct impact_view {
	struct impact impact;
	struct node_progress progress;
	struct adaptive adaptive;
	bool has_asked, has_ended, has_tables;
	VEC(struct involved) hosts;
	const char *senders[2], *receivers[2], *cut_off; /* as host lists */
};

static void
free_view(void *state)
{
	struct impact_view *view = state;

	impact_free(&view->impact);
	vec_free(&view->hosts);
	free(view);
}

static void
add_role(struct job *job, struct map *roles, const port_list *ports, enum role role)
{
	vec_each (port, ports) {
		unsigned *known = map_get(roles, (uintptr_t)*port);

		if (!known) {
			known = arena_alloc(&job->arena, sizeof *known);
			map_put(roles, (uintptr_t)*port, known);
		}
		*known |= role;
	}
}

static void
summarise(struct job *job, struct impact_view *view)
{
	struct fabric *fabric = job->fabric;
	const struct impact *impact = &view->impact;
	struct node *const *sorted = fabric_sorted(fabric);
	size_t longest = job_option(job, "all") ? SIZE_MAX / 2 : LONGEST_LIST;
	struct map roles = { 0 };

	for (size_t i = 0; i < COUNT(impact->crossings); i++) {
		const struct crossing *crossing = &impact->crossings[i];

		add_role(job, &roles, &crossing->sources, SENDS);
		add_role(job, &roles, &crossing->destinations, RECEIVES);
		view->senders[i] = host_list_in(&job->arena, &crossing->sources, longest);
		view->receivers[i] = host_list_in(&job->arena, &crossing->destinations, longest);
	}
	add_role(job, &roles, &impact->cut_off, CUT_OFF);
	view->cut_off = host_list_in(&job->arena, &impact->cut_off, longest);
	for (size_t i = 0; i < fabric->nodes.count; i++) {
		each_port (port, sorted[i]) {
			const unsigned *known = map_get(&roles, (uintptr_t)port);

			if (known && !is_switch(sorted[i]))
				vec_push(&view->hosts, (struct involved){ port, *known });
		}
	}
	map_free(&roles);
}

/* The bundle's rate without the cable; negative if it is unknown. */
static double
bits_left(const struct impact *impact, struct bundle bundle)
{
	double lost = rate_bits_a_second(cable_rate(impact->forwarding.shape, impact->lower));

	if (bundle.bits_a_second < 0 || !bundle.links)
		return -1;
	return MAX(bundle.bits_a_second - lost, 0);
}

static void
add_bundle(struct report *report, const struct impact *impact, struct bundle bundle,
	   const char *what)
{
	struct text rates = { 0 };

	if (bundle.bits_a_second > 0)
		text_printf(&rates, ", %s of %s", format_bit_rate(bits_left(impact, bundle)).text,
			    format_bit_rate(bundle.bits_a_second).text);
	report_line(report, TONE_PLAIN, "  %s: %u of %u link%s left%s.", what, bundle.links - 1,
		    bundle.links, plural(bundle.links), text_string(&rates));
	text_free(&rates);
}

static const struct port *
upper_end(const struct impact *impact)
{
	const struct crossing *crossings = impact->crossings;

	return crossings[0].from == impact->lower ? crossings[1].from : crossings[0].from;
}

static const char *
name_way_up(struct arena *arena, const struct node *node)
{
	if (is_switch(node))
		return arena_printf(arena, "Up from %s", node->brief_name);
	return arena_printf(arena, "From %s", node->host ? node->host : node->brief_name);
}

static void
add_loss(struct report *report, const struct impact_view *view)
{
	const struct impact *impact = &view->impact;
	const struct node *lower = impact->lower->node;

	report_line(report, TONE_HEADING, "Without it");
	if (is_switch(lower))
		add_bundle(report, impact, impact->parallel,
			   arena_printf(&report->arena, "From %s to %s", lower->brief_name,
					upper_end(impact)->node->brief_name));
	if (impact->upward.links)
		add_bundle(report, impact, impact->upward, name_way_up(&report->arena, lower));
	if (impact->cut_off.count)
		report_line(report, TONE_ERROR, "  Cut off: %s.", view->cut_off);
	else
		report_line(report, TONE_GOOD, "  No host is cut off%s.",
			    impact->switches_cut_off ? "" : ", once the SM has routed around it");
	if (impact->switches_cut_off)
		report_line(report, TONE_ERROR, "  %zu switch%s cut off.", impact->switches_cut_off,
			    impact->switches_cut_off == 1 ? " is" : "es are");
	if (impact->cuts_us_off)
		report_line(report, TONE_ERROR,
			    "  We are cut off, and could not enable the port again from here.");
	if (impact->cuts_sm_off)
		report_line(report, TONE_ERROR, "  The master SM is cut off.");
}

static void
add_traffic(struct report *report, const struct impact_view *view)
{
	for (size_t i = 0; i < COUNT(view->impact.crossings); i++) {
		const struct crossing *crossing = &view->impact.crossings[i];

		report_line(report, TONE_HEADING, "From %s to %s: %s %sroute%s between hosts",
			    crossing->from->node->brief_name,
			    view->impact.crossings[!i].from->node->brief_name,
			    format_count(crossing->routes).text,
			    view->adaptive.state == ADAPTIVE_ON ? "static " : "",
			    plural(crossing->routes));
		if (!crossing->routes)
			continue;
		report_line(report, TONE_PLAIN, "  Sent by %s: %s",
			    format_count(crossing->sources.count).text, view->senders[i]);
		report_line(report, TONE_PLAIN, "  Sent to %s: %s",
			    format_count(crossing->destinations.count).text, view->receivers[i]);
	}
}

static void
fill_host(const struct table *table, size_t index, struct row *row)
{
	const struct impact_view *view = table->context;
	const struct involved *host = &view->hosts.items[index];
	bool sends = host->roles & SENDS, receives = host->roles & RECEIVES;
	bool knows_all_roles = view->has_tables && view->adaptive.state != ADAPTIVE_ON;

	row_end(row, host->port);
	row_bool_if(row, sends || knows_all_roles, sends);
	row_bool_if(row, receives || knows_all_roles, receives);
	row_bool(row, host->roles & CUT_OFF);
	row->spares_hosts = !(host->roles & CUT_OFF);
	row->id = port_row_id(host->port);
	row->jump = jump_to_port(host->port);
}

static void
fill_facts(const struct table *table, size_t index, struct row *row)
{
	const struct impact_view *view = table->context;
	const struct impact *impact = &view->impact;
	const struct bundle bundles[] = { impact->parallel, impact->upward };

	(void)index;
	for (size_t i = 0; i < COUNT(impact->crossings); i++) {
		row_end(row, impact->crossings[i].from);
		row_known(row, view->has_tables ? (int64_t)impact->crossings[i].routes : -1);
	}
	for (size_t i = 0; i < COUNT(bundles); i++) {
		row_known(row, (int64_t)bundles[i].links - 1);
		row_bit_rate(row, bits_left(impact, bundles[i]));
	}
	row_ends(row, &impact->cut_off);
	row_bool_if(row, impact->forwarding.fabric->local, impact->cuts_us_off);
	row_bool_if(row, master_sm_port(impact->forwarding.fabric), impact->cuts_sm_off);
}

static void
add_tables(struct job *job, struct impact_view *view)
{
	static const struct column fact_columns[] = {
		END_COLUMNS("a.", NULL, 0),
		{ "routes.from_a", NULL, 0 },
		END_COLUMNS("b.", NULL, 0),
		{ "routes.from_b", NULL, 0 },
		{ "parallel_left.links", NULL, 0 },
		{ "parallel_left.bits_per_second", NULL, 0 },
		{ "upward_left.links", NULL, 0 },
		{ "upward_left.bits_per_second", NULL, 0 },
		{ "cut_off", NULL, 0 },
		{ "cuts_us_off", NULL, 0 },
		{ "cuts_sm_off", NULL, 0 },
	};
	static const struct column host_columns[] = {
		END_COLUMNS("", "Host", 0),
		{ "sends", "Sends", 0 },
		{ "receives", "Receives", 0 },
		{ "cut_off", "Cut off", 0 },
	};

	report_facts(&job->report, (struct table){ .key = "",
						   COLUMNS(fact_columns),
						   .context = view,
						   .fill = fill_facts });
	report_only_for(&job->report, FOR_DATA);
	report_table(&job->report, (struct table){ .key = "hosts",
						   COLUMNS(host_columns),
						   .row_count = view->hosts.count,
						   .context = view,
						   .fill = fill_host });
	report_not_for(&job->report, FOR_SUMMARY);
}

static void
add_jobs(struct job *job, const struct impact_view *view)
{
	port_list users = { 0 };

	vec_each (host, &view->hosts)
		vec_push(&users, host->port);
	/* Where the tables do not tell who uses the cable, whoever is behind it may. */
	if (!view->has_tables || view->adaptive.state == ADAPTIVE_ON)
		vec_push(&users, view->impact.crossings[0].from);
	report_jobs_of_ports(job, &users, &view->impact.cut_off);
	vec_free(&users);
}

static void
add_answer(struct job *job, struct impact_view *view)
{
	struct report *report = &job->report;
	const struct crossing *crossings = view->impact.crossings;

	report_line(report, TONE_HEADING, "The cable from %s to %s, %s",
		    port_phrase(crossings[0].from).text, port_phrase(crossings[1].from).text,
		    format_rate(cable_rate(view->impact.forwarding.shape, crossings[0].from)).text);
	/* A host's packets have no other way than its cable. */
	if (is_switch(view->impact.lower->node))
		report_adaptive(job, view->adaptive,
				"who uses this cable does not follow from the static tables",
				"if it is, other hosts may use this cable too");
	else
		report_adaptive(job, view->adaptive, NULL, NULL);
	if (view->has_tables)
		add_traffic(report, view);
	else
		report_line(report, TONE_WARNING,
			    "Without forwarding tables, whose traffic crosses it is unknown.");
	add_loss(report, view);
	if (!job->fabric->local)
		report_line(report, TONE_DIM, "  The file does not say where we and the SM were.");
	else if (!master_sm_port(job->fabric))
		report_line(report, TONE_DIM, "  No master SM is known.");
	if (view->has_tables && view->impact.incomplete)
		report_partial(report, "some packets could not be followed, so more hosts may use "
				       "this cable; `routes` says where");
	add_jobs(job, view);
	add_tables(job, view);
}

static enum run
begin(struct job *job)
{
	const struct switch_box *box =
		impact_box_named(shape_of(job->fabric), job_argument(job, 0));
	struct target target;

	if (box && !job_argument(job, 1))
		return impact_of_switch(job, box->chips.items[0]);

	enum run result = job_target(job, job_argument(job, 0), job_argument(job, 1), &target);

	if (result != RUN_DONE)
		return result;
	if (is_switch(target.node) && (!target.port || !target.port->number))
		return impact_of_switch(job, target.node);

	struct port *port = target.port ? target.port : node_main_port(target.node);

	if (!port->peer && port->gap != GAP_NONE)
		return job_fail(job, ERROR_NO_REPLY, "%s", gap_phrase(port).text);
	if (!port->peer)
		return job_fail(
			job, ERROR_INPUT,
			"%s has no link; `routes` tells whether anything is still sent there",
			port_phrase(port).text);

	struct impact_view *view = job_state(job, sizeof *view, free_view);

	impact_init(&view->impact, job->fabric, port);
	adaptive_want(job->fabric, &view->impact.forwarding.switches, &job->need);
	return RUN_BUSY;
}

static enum run
run_impact(struct job *job)
{
	struct impact_view *view = job->state;

	if (!view)
		return begin(job);

	struct forwarding *forwarding = &view->impact.forwarding;
	enum run result = read_nodes(job, &view->progress, &forwarding->switches, forwarding_want,
				     forwarding, "tables");

	if (result != RUN_DONE)
		return result;
	if (!view->has_asked) {
		adaptive_want(job->fabric, &forwarding->switches, &job->need);
		if (job->need.waiting)
			return RUN_WAITING;
		view->adaptive = adaptive_of(&forwarding->switches);
		view->has_asked = true;
	}
	if (!view->has_ended) {
		view->has_ended = impact_advance(&view->impact, slice_begin());
		snprintf(job->progress, sizeof job->progress, "following routes, %u%%",
			 forwarding_per_cent(forwarding));
		return RUN_BUSY;
	}
	if (!view->cut_off) {
		view->has_tables = !forwarding->switches.count || forwarding_has_tables(forwarding);
		summarise(job, view);
	}
	add_answer(job, view);
	job_report_gaps(job);
	job_report_doubt_of_file(job, job->fabric);
	age_limit_routes(job);
	return job_conclude(job);
}

const struct command impact_command = {
	.name = "impact",
	.usage = "TARGET [PORT]",
	.summary = "what depends on a cable or a switch",
	.details =
		"Tells which hosts' traffic the tables send over the cable, what capacity would "
		"be left without it, and who would be cut off, we and the SM included. An "
		"adapter needs no PORT. For a switch without a PORT, it tells which hosts lose a "
		"link or are cut off while it is off, and what capacity its neighbours keep.",
	.least_arguments = 1,
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.options = (const struct command_option[]){ JOBS_OPTION, { 0 } },
	.needs = NEEDS_TOPOLOGY,
	.run = run_impact,
};
