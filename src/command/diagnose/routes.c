/* `routes`: the audit of every switch's forwarding table. */
#include "command/diagnose/routes.h"

#include "command/diagnose/adaptive_line.h"
#include "command/diagnose/findings_table.h"
#include "command/diagnose/routes_qos.h"
#include "fabric/port.h"
#include "job/age.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/read/read_nodes.h"

enum { MOST_TIERS_SHOWN = 4 };

/* How many destinations the uplinks of one tier's switches are given. */
struct spread {
	size_t uplinks;
	unsigned least, most;
};

struct routes {
	struct audit audit;
	struct node_progress progress;
	struct routes_qos qos;
	VEC(const struct channel *) linked; /* filled once the audit has ended */
	struct spread spreads[MOST_TIERS_SHOWN];
};

void
routes_free(void *state)
{
	struct routes *routes = state;

	if (!routes)
		return;
	routes_qos_free(&routes->qos);
	audit_free(&routes->audit);
	vec_free(&routes->linked);
	free(routes);
}

static void
summarise(struct routes *routes)
{
	const struct forwarding *forwarding = &routes->audit.forwarding;

	routes->audit.findings.coverage =
		(struct coverage){ .is_of_routes = true,
				   .switches = forwarding->switches.count,
				   .routed_lids = routes->audit.host_lids,
				   .as_of_us = fabric_now(forwarding->fabric) };

	for (size_t i = 0; i < forwarding->channel_count; i++) {
		const struct channel *channel = &forwarding->channels[i];
		unsigned routed = routes->audit.loads[i].routed;

		if (!channel->far && !routed)
			continue;
		vec_push(&routes->linked, channel);

		unsigned level = shape_tier_of(forwarding->shape, channel->port->node) - TIER_LEAF;

		if (level >= MOST_TIERS_SHOWN || !is_working_uplink(forwarding, channel))
			continue;

		struct spread *spread = &routes->spreads[level];

		if (!spread->uplinks || routed < spread->least)
			spread->least = routed;
		spread->uplinks++;
		spread->most = MAX(spread->most, routed);
	}
}

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct routes *routes = table->context;
	const struct channel *channel = routes->linked.items[index];
	const struct channel_load *load =
		&routes->audit.loads[channel_index(&routes->audit.forwarding, channel)];

	row_end(row, channel->port);
	row_end(row, channel->far);
	row_number(row, load->routed);
	row_number(row, load->in_use);
	row->id = port_row_id(channel->port);
	row->jump = jump_to_port(channel->port);
	text_add(&row->help, "The hosts' LIDs that the table sends to this port, and of those, the "
			     "ones that some host's packets bring to this switch.");
}

static void
add_spreads(struct report *report, const struct spread *spreads)
{
	for (unsigned level = 0; level < MOST_TIERS_SHOWN && spreads[level].uplinks; level++)
		report_line(report, TONE_PLAIN,
			    "The %s uplinks of tier %u%s have from %u to %u destinations each.",
			    format_count(spreads[level].uplinks).text, level + 1,
			    level ? "" : ", the leaves,", spreads[level].least,
			    spreads[level].most);
}

/* Adaptive routing would make these findings void, and leaves the others standing. */
static bool
assumes_static_routing(const struct findings *findings)
{
	vec_each (finding, &findings->list)
		if ((*finding)->kinds[FINDING_CREDIT_LOOP] ||
		    (*finding)->kinds[FINDING_UNEVEN_UPLINKS])
			return true;
	return false;
}

static void
add_destinations(struct job *job, struct routes *routes)
{
	static const struct column columns[] = {
		END_COLUMNS("", "Switch", 0),
		END_COLUMNS("peer.", "To", 0),
		{ "destinations", "Destinations", COLUMN_RIGHT },
		{ "in_use", "In use", COLUMN_RIGHT },
	};
	struct report *report = &job->report;
	bool is_static = routes->audit.adaptive.state != ADAPTIVE_ON;

	if (is_static)
		add_spreads(report, routes->spreads);
	report_adaptive(
		job, routes->audit.adaptive,
		"the static tables show only one of the paths that packets take",
		assumes_static_routing(&routes->audit.findings)
			? "if it is, balance and credit loops do not follow from the static tables"
			: NULL);
	routes_qos_report(report, &routes->qos);
	report_table(report, (struct table){ .key = "ports",
					     .heading = "Destinations per port",
					     COLUMNS(columns),
					     .row_count = routes->linked.count,
					     .context = routes,
					     .fill = fill_port });
	report_not_for(report, FOR_SUMMARY);
}

static bool
has_any_lid(const struct forwarding *forwarding)
{
	for (unsigned block = 0; block < UNICAST_BLOCKS; block++)
		if (forwarding->wanted[block])
			return true;
	return false;
}

static enum run
begin(struct job *job, struct routes *routes)
{
	struct forwarding *forwarding = &routes->audit.forwarding;

	forwarding_init(forwarding, job->fabric);
	routes->audit.names_all = job_option(job, "all");
	if (!fabric_can_ask(job->fabric) && !job->fabric->link_count)
		return job_fail(job, ERROR_NOT_IN_FILE,
				"this file holds no cables: add the output of ibnetdiscover with "
				"another -f");
	if (!fabric_can_ask(job->fabric) && forwarding->switches.count &&
	    !forwarding_has_tables(forwarding))
		return job_fail(job, ERROR_NOT_IN_FILE, NO_TABLES_IN_FILE);
	if (forwarding->switches.count && !has_any_lid(forwarding))
		finding_add(&routes->audit.findings, FINDING_NO_LID, SEVERITY_ERROR,
			    "no port has a LID, so nothing is routed");
	/* Early, so that the wait for switches that ignore it passes while the tables are read. */
	adaptive_want(job->fabric, &forwarding->switches, &job->need);
	return RUN_BUSY;
}

static enum run
advance(struct job *job, struct routes *routes)
{
	struct audit *audit = &routes->audit;
	struct forwarding *forwarding = &audit->forwarding;

	if (!forwarding->fabric)
		return begin(job, routes);

	enum run result = read_nodes(job, &routes->progress, &forwarding->switches, forwarding_want,
				     forwarding, "tables");

	if (result != RUN_DONE)
		return result;
	if (!audit->loads) {
		adaptive_want(job->fabric, &forwarding->switches, &job->need);
		if (job->need.waiting)
			return RUN_WAITING;
		audit->adaptive = adaptive_of(&forwarding->switches);
	}
	if (audit->stage != AUDIT_ENDED) {
		if (audit_advance(audit, slice_begin()))
			summarise(routes);
		snprintf(job->progress, sizeof job->progress, "auditing, %u%%",
			 forwarding_per_cent(forwarding));
		return RUN_BUSY;
	}
	if (routes->qos.stage == QOS_ENDED)
		return RUN_DONE;
	result = routes_qos_advance(job, &routes->qos, audit);
	if (result != RUN_DONE)
		return result;
	findings_rank(&audit->findings);
	return RUN_DONE;
}

enum run
routes_find(struct job *job, const struct findings **findings)
{
	struct routes *routes = job_state(job, sizeof *routes, routes_free);
	enum run result = advance(job, routes);

	if (result != RUN_DONE)
		return result;
	findings_mark_known(job, &routes->audit.findings);
	*findings = &routes->audit.findings;
	return RUN_DONE;
}

enum run
routes_learn_sls(struct job *job, struct routes **routes)
{
	if (!*routes) {
		*routes = xcalloc(1, sizeof **routes);
		(*routes)->qos.learns_always = true;
	}
	return advance(job, *routes);
}

static enum run
run_routes(struct job *job)
{
	const struct findings *findings;
	enum run result = routes_find(job, &findings);

	if (result != RUN_DONE)
		return result;

	struct routes *routes = job->state;
	struct all_clear_words words = {
		"No black hole, forwarding loop, credit loop or uneven uplinks found",
		"Could not tell: nothing wrong was found, but not every route could be followed."
	};

	if (routes->audit.adaptive.state == ADAPTIVE_ON)
		words.if_clear = "No black hole or forwarding loop found in the static tables";
	job_report_gaps(job);
	result = job_conclude(job);
	job->report.partial |= age_has_old_routes(job->fabric);
	report_findings(job, findings, words);
	age_limit_routes(job);
	add_destinations(job, routes);
	return result;
}

const struct command routes_command = {
	.name = "routes",
	.usage = "",
	.summary = "audit the forwarding tables",
	.details =
		"Looks for black holes, forwarding loops, credit loops, uneven uplinks, and SLs "
		"in use that are starved or dropped. --all lists the destinations of every port. "
		"Only the SLs need a subnet manager. The exit status is 1 if there is an error "
		"or a warning.",
	.diags_command = "dump_fts",

	.needs = NEEDS_TOPOLOGY,
	.follows_scope = true,
	.run = run_routes,
};
