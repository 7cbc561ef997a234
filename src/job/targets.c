#include "job/targets.h"

#include "base/units.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cable_rows.h"
#include "locate/destinations.h"
#include "locate/newcomers.h"
#include "locate/short_names.h"
#include "locate/walk.h"
#include "locate/word.h"

/* A scope and a baseline are worked out over the whole fabric. */
static bool
may_locate(const struct job *job)
{
	const struct settings *settings = &job->session->settings;

	return job->call.command->needs_only_targets && fabric_has_adapter(job->fabric) &&
	       !job->fabric->discovered && !settings->scope && !settings->baseline;
}

bool
job_is_narrow(const struct job *job)
{
	return job->fabric && may_locate(job) && !job->fabric->spreading;
}

/* The same, but not after a directed route alone, which visits its hops and nothing else. */
static bool
has_located(const struct job *job)
{
	return job_is_narrow(job) && job->session->locator && job->session->locator->has_located;
}

static enum run
await_search(struct job *job, enum search search)
{
	if (search == SEARCH_DONE)
		return RUN_DONE;
	job->need.waiting++;
	return search == SEARCH_WAITING ? RUN_WAITING : job_await_topology(job);
}

enum run
job_await_target(struct job *job, const char *word)
{
	/* The explorer's discovery is always under way, and a path may get there before it. */
	bool is_quicker = job_is_narrow(job) || (job_is_watched(job) && may_locate(job));

	if (!word || !is_quicker || job->searches)
		return job_await_topology(job);
	return await_search(job, locate_word(session_locator(job->session), word));
}

enum run
job_await_cable(struct job *job, struct port *port)
{
	if (!job_is_narrow(job))
		return job_await_topology(job);
	return await_search(job, walk_cable(job->fabric, port));
}

/* Which links are planes of one XDR cable shows only in the shape of the whole fabric. */
static bool
may_have_planes(const struct node *node)
{
	each_port (port, node)
		if (port_may_be_plane(port))
			return true;
	return false;
}

enum run
job_await_cables(struct job *job, struct node *node)
{
	enum search search = SEARCH_DONE;

	if (!job_is_narrow(job))
		return job_await_topology(job);
	if (may_have_planes(node))
		return await_search(job, SEARCH_FAILED);
	each_port (port, node)
		if (is_switch(node) || port->peer)
			search = search_both(search, walk_cable(job->fabric, port));
	return await_search(job, search);
}

enum run
job_await_path(struct job *job, struct port *from, int lid)
{
	if (!job_is_narrow(job))
		return job_await_topology(job);
	return await_search(job, walk_path(job->fabric, from, (unsigned)MAX(lid, 0)));
}

enum run
job_await_destinations(struct job *job, struct node *node)
{
	if (!has_located(job))
		return RUN_DONE;

	enum search search = node ? destinations_find(job->session->locator, node) : SEARCH_FAILED;

	if (search != SEARCH_FAILED)
		each_port (port, node)
			search = search_both(search, walk_cable(job->fabric, port));
	return await_search(job, search);
}

const struct node *
job_destination(const struct job *job, unsigned lid, bool *is_certain)
{
	const struct port *port = fabric_port_by_lid(job->fabric, lid);

	*is_certain = job->fabric->discovered || has_located(job);
	/* Of the switches on the way, no description has been read. */
	if (has_located(job) && (!port || !port->node->description))
		port = roster_port_by_lid(&job->session->locator->listed, lid);
	return port ? port->node : NULL;
}

/* A LID in a field, such as that of the SM, is shown with its node's name if it has one. */
static bool
is_naming_lid(struct locator *locator, unsigned lid)
{
	struct need need = SEARCH_NEED;
	struct port *port;

	if (locate_lid(locator, lid, &port) == SEARCH_WAITING)
		return true;
	if (port)
		record_want(locator->fabric, node_query(port->node, &node_description), &need);
	return need.waiting;
}

static bool
is_naming_fields(struct locator *locator, const struct report *report)
{
	bool is_waiting = false;

	vec_each (section, &report->sections)
		vec_each (item, &(*section)->tree.items)
			if (item->jump.kind == JUMP_LID && !item->names_itself)
				is_waiting |= is_naming_lid(locator, (unsigned)item->jump.id);
	return is_waiting;
}

void
job_limit_search(struct job *job, size_t most_mads)
{
	if (has_located(job))
		newcomers_limit(job->session->locator, most_mads);
}

enum run
job_await_names(struct job *job)
{
	if (!has_located(job))
		return RUN_DONE;

	struct locator *locator = job->session->locator;
	uint64_t revision = job->fabric->revision;
	enum search search = search_both(short_names_settle(locator), newcomers_rule_out(locator));

	if (is_naming_fields(locator, &job->report))
		search = search_both(search, SEARCH_WAITING);
	/* The SM's port tells whether it has stopped, which an answer may then say. */
	if (node_records_are_silent(&locator->sa) &&
	    is_naming_lid(locator, (unsigned)port_sm_lid(job->fabric->local)))
		search = search_both(search, SEARCH_WAITING);
	/* The answer was made with a name that has just changed. */
	if (job->fabric->revision != revision)
		search = search_both(search, SEARCH_WAITING);
	if (search == SEARCH_DONE && newcomers_are_in_doubt(locator))
		report_note(&job->report,
			    "a host's adapters are those of the latest discovery, %s ago; "
			    "`nodes` looks for new ones",
			    format_age(locator->hints_age_us).text);
	return await_search(job, search);
}
