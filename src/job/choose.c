#include "job/choose.h"

#include <ctype.h>
#include <stdio.h>

#include "fabric/name_match.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/gaps.h"
#include "job/targets.h"
#include "live/discover.h"
#include "locate/locator.h"
#include "shape/shape.h"

enum { LONGEST_NAME = 256 };

/* A lone word that names nothing may be a slip of the hand. */
static void
note_nearest(struct job *job, const char *word)
{
	struct error lost;

	if (looks_like_filter(word) || looks_like_address(word) || strlen(word) > LONGEST_NAME)
		return;
	if (target_is_lost(job->fabric, word, &lost)) {
		report_note(&job->report, "%s", lost.message);
		return;
	}

	const char *nearest = name_match_nearest(job->fabric, word);

	if (nearest)
		report_note(&job->report, "the nearest name is \"%s\", and `nodes` lists them all",
			    nearest);
}

/* By the node's index, for the caller to free; NULL on failure. */
static bool *
match_nodes(struct job *job, const char *words)
{
	struct filter *filter = job->searches ? filter_new_search(job->fabric, words, &job->err)
					      : filter_new(job->fabric, words, &job->err);
	struct text missing = { 0 };

	if (!filter)
		return NULL;

	bool *matches = xcalloc(job->fabric->nodes.count + 1, sizeof *matches);

	if (filter_add_missing(filter, &missing)) {
		report_missing_hosts(job, missing.data);
		note_nearest(job, words);
	}
	each_node (node, job->fabric)
		matches[node->index] = filter_matches(filter, node);
	text_free(&missing);
	filter_free(filter);
	return matches;
}

static void
add_nodes(struct fabric *fabric, const bool *matches, const struct fabric_scope *scope,
	  node_list *nodes)
{
	struct node *const *sorted = fabric_sorted(fabric);

	for (size_t i = 0; i < fabric->nodes.count; i++)
		if (matches[sorted[i]->index] && scope_has_node(scope, sorted[i]))
			vec_push(nodes, sorted[i]);
}

static void
add_ends(struct fabric *fabric, const bool *matches, const struct fabric_scope *scope,
	 port_list *ports)
{
	struct node *const *sorted = fabric_sorted(fabric);

	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (port->peer &&
			    (matches[sorted[i]->index] || matches[port->peer->node->index]) &&
			    scope_has_port(scope, port))
				vec_push(ports, port);
}

enum run
choose_nodes(struct job *job, const char *words, node_list *nodes)
{
	bool *matches = match_nodes(job, words);

	if (!matches)
		return RUN_FAILED;
	add_nodes(job->fabric, matches, session_scope(job->session), nodes);
	free(matches);
	return RUN_DONE;
}

enum run
choose_ends(struct job *job, const char *words, port_list *ports)
{
	bool *matches = match_nodes(job, words);

	if (!matches)
		return RUN_FAILED;
	add_ends(job->fabric, matches, session_scope(job->session), ports);
	free(matches);
	return RUN_DONE;
}

bool
looks_like_filter(const char *word)
{
	return !looks_like_route(word) && (strpbrk(word, ",[*") || filter_names_a_job(word));
}

struct phrase
as_host_list(const char *host)
{
	struct phrase list;
	int stem = (int)strlen(host);

	while (stem && isdigit((unsigned char)host[stem - 1]))
		stem--;
	if (host[stem])
		snprintf(list.text, sizeof list.text, "%.*s[%s]", stem, host, host + stem);
	else
		snprintf(list.text, sizeof list.text, "%s,", host);
	return list;
}

bool
matches_any(struct fabric *fabric, const char *word)
{
	struct error unused;
	struct filter *filter = filter_new(fabric, word, &unused);
	bool any = false;

	each_node (node, fabric)
		any = any || (filter && filter_matches(filter, node));
	filter_free(filter);
	return any;
}

static bool
are_one_machine(const node_list *nodes)
{
	vec_each (node, nodes)
		if (!is_same_machine(*node, nodes->items[0]))
			return false;
	return nodes->count;
}

static void
add_ports(const node_list *nodes, const struct fabric_scope *scope, port_list *ports)
{
	vec_each (node, nodes)
		each_port (port, *node)
			if (scope_has_port(scope, port))
				vec_push(ports, port);
}

/* A short name names one node, even an adapter that is called just what its host is. */
static void
prefer_short_name(node_list *nodes, const char *word)
{
	vec_each (node, nodes) {
		if (!is_switch(*node) && !strcmp((*node)->brief_name, word)) {
			nodes->items[0] = *node;
			nodes->count = 1;
			return;
		}
	}
}

static enum run
add_named_ports(struct job *job, const char *word, bool with_far_ends, struct target *target,
		port_list *ports)
{
	bool *matches = match_nodes(job, word);
	node_list nodes = { 0 };

	if (!matches)
		return RUN_FAILED;
	add_nodes(job->fabric, matches, NULL, &nodes);
	prefer_short_name(&nodes, word);
	if (!looks_like_filter(word) && are_one_machine(&nodes)) {
		job->omits_scope_note = true;
		add_ports(&nodes, NULL, ports);
		if (nodes.count == 1)
			target->node = nodes.items[0];
	} else if (with_far_ends) {
		add_ends(job->fabric, matches, session_scope(job->session), ports);
	} else {
		add_ports(&nodes, session_scope(job->session), ports);
	}
	/* What was not found may be among those that could not be reached. */
	if (!nodes.count)
		job_report_gaps(job);
	vec_free(&nodes);
	free(matches);
	return RUN_DONE;
}

static enum run
add_target_ports(struct job *job, const char *word, bool with_far_ends, struct target *target,
		 port_list *ports)
{
	/* These may need no discovery, and may single out a port. */
	if (!*word || looks_like_route(word) ||
	    (job->fabric && target_find_address(job->fabric, word, target))) {
		job->omits_scope_note = true;
		return job_ports(job, word, NULL, target, ports);
	}
	*target = (struct target){ 0 };

	enum run result = job_await_target(job, word);

	return result == RUN_DONE ? add_named_ports(job, word, with_far_ends, target, ports)
				  : result;
}

/* An adapter that is mute or unplugged has no name, so only the host's peers tell of it. */
static void
note_missing_adapter(struct job *job, const port_list *ports)
{
	struct fabric *whole = job->fabric;

	/* Without a discovery, the host has been found to be as the hints have it. */
	if (job_is_narrow(job) && ports->count)
		whole = locator_hints(session_locator(job->session))->fabric;
	else if (!whole->discovered)
		return;
	vec_each (port, ports) {
		const struct node *node = fabric_node(whole, (*port)->node->guid);
		const struct host *host = node ? shape_host_of(shape_of(whole), node) : NULL;

		if (host && host->family->is_uniform &&
		    host->adapters.count < host->family->usual_adapters) {
			report_quiet_note(&job->report,
					  "only %zu of the usual %u adapters of %s can be seen; "
					  "`problems` tells more",
					  host->adapters.count, host->family->usual_adapters,
					  host->name);
			return;
		}
	}
}

enum run
choose_target_ports(struct job *job, const char *word, bool with_far_ends, struct target *target,
		    port_list *ports)
{
	enum run result = add_target_ports(job, word, with_far_ends, target, ports);

	if (result == RUN_DONE && !target->node)
		note_missing_adapter(job, ports);
	return result;
}

static enum run
await_cables_by_route(struct job *job, const char *word, const char *port_word)
{
	struct target target;
	enum run result = job_target(job, word, port_word, &target);

	if (result != RUN_DONE)
		return result;
	/* Counters go by LID, which takes our own port's state too. */
	if (fabric_can_ask(job->fabric))
		record_want(job->fabric, port_query(end_port(job->fabric->local), &port_info),
			    &job->need);
	each_port (port, target.node)
		if (!port_word || port == target.port)
			discover_cable(job->fabric, port, &job->need);
	if (port_word && target.port && !target.port->number && fabric_can_ask(job->fabric)) {
		discover_cable(job->fabric, target.port, &job->need);
		record_want(job->fabric, node_query(target.node, &switch_info), &job->need);
	}
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
}

enum run
choose_await_cables(struct job *job, const char *word, const char *port_word)
{
	if (!word || job_is_watched(job))
		return job_await_topology(job);
	if (looks_like_route(word))
		return await_cables_by_route(job, word, port_word);

	enum run result = job_await_target(job, word);

	/* job_target() sees to the cable of one port. */
	if (result != RUN_DONE || port_word || !job_is_narrow(job))
		return result;
	return choose_await_cables_of_nodes(job, word);
}

enum run
choose_await_cables_of_nodes(struct job *job, const char *word)
{
	node_list nodes = { 0 };
	enum run result =
		job_is_narrow(job) ? choose_nodes(job, word, &nodes) : job_await_topology(job);

	vec_each (node, &nodes)
		result = run_both(result, job_await_cables(job, *node));
	vec_free(&nodes);
	return result;
}
