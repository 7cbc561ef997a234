#include "job/choose.h"

#include <ctype.h>
#include <stdio.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "live/discover.h"
#include "shape/shape.h"

enum { LONGEST_TARGET = 256 };

/* By the node's index; NULL if `filter` is. It frees the filter, and the caller frees the result.
 */
static bool *
match_nodes(struct job *job, struct filter *filter)
{
	struct text missing = { 0 };

	if (!filter)
		return NULL;

	bool *matches = xcalloc(job->fabric->nodes.count + 1, sizeof *matches);

	if (filter_add_missing(filter, &missing))
		report_missing_hosts(job, missing.data);
	each_node (node, job->fabric)
		matches[node->index] = filter_matches(filter, node);
	text_free(&missing);
	filter_free(filter);
	return matches;
}

static enum run
add_nodes(struct job *job, struct filter *filter, node_list *nodes)
{
	const struct fabric_scope *scope = session_scope(job->session);
	struct node *const *sorted = fabric_sorted(job->fabric);
	bool *matches = match_nodes(job, filter);

	if (!matches)
		return RUN_FAILED;
	for (size_t i = 0; i < job->fabric->nodes.count; i++)
		if (matches[sorted[i]->index] && scope_has_node(scope, sorted[i]))
			vec_push(nodes, sorted[i]);
	free(matches);
	return RUN_DONE;
}

static enum run
add_ends(struct job *job, struct filter *filter, port_list *ports)
{
	const struct fabric_scope *scope = session_scope(job->session);
	struct node *const *sorted = fabric_sorted(job->fabric);
	bool *matches = match_nodes(job, filter);

	if (!matches)
		return RUN_FAILED;
	for (size_t i = 0; i < job->fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (port->peer &&
			    (matches[sorted[i]->index] || matches[port->peer->node->index]) &&
			    scope_has_port(scope, port))
				vec_push(ports, port);
	free(matches);
	return RUN_DONE;
}

enum run
choose_nodes(struct job *job, const char *words, node_list *nodes)
{
	return add_nodes(job, filter_new(job->fabric, words, &job->err), nodes);
}

enum run
choose_ends(struct job *job, const char *words, port_list *ports)
{
	return add_ends(job, filter_new(job->fabric, words, &job->err), ports);
}

enum run
choose_nodes_by_search(struct job *job, const char *words, node_list *nodes)
{
	return add_nodes(job, filter_new_search(job->fabric, words, &job->err), nodes);
}

enum run
choose_cables_by_search(struct job *job, const char *words, port_list *first_ends)
{
	enum run result =
		add_ends(job, filter_new_search(job->fabric, words, &job->err), first_ends);

	vec_keep(port, first_ends, is_first_end(*port));
	return result;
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

static enum run
add_target_ports(struct job *job, const char *word, bool with_far_ends, struct target *target,
		 port_list *ports)
{
	/* No name is that long, and looking for the nearest would take as long as all the rest. */
	bool is_long_list = strlen(word) > LONGEST_TARGET && looks_like_filter(word);
	enum run result = is_long_list ? RUN_FAILED : job_ports(job, word, NULL, target, ports);
	node_list nodes = { 0 };

	if (is_long_list && job->fabric && !job->fabric->discovered)
		return job_await_topology(job);
	if (result != RUN_FAILED || !job->fabric || !job->fabric->discovered ||
	    looks_like_address(word) ||
	    !(looks_like_filter(word) || (*word && matches_any(job->fabric, word))))
		return result;
	/* Its notes were there to explain the failure. */
	report_free(&job->report);
	*target = (struct target){ 0 };
	if (job_await_topology(job) != RUN_DONE)
		return RUN_FAILED;
	if (with_far_ends)
		return choose_ends(job, word, ports);
	result = choose_nodes(job, word, &nodes);
	vec_each (node, &nodes)
		each_port (port, *node)
			if (port_in_scope(job->session, port))
				vec_push(ports, port);
	vec_free(&nodes);
	return result;
}

/* An adapter that is mute or unplugged has no name, so only the host's peers tell of it. */
static void
note_missing_adapter(struct job *job, const port_list *ports)
{
	vec_each (port, ports) {
		const struct host *host = shape_host_of(shape_of(job->fabric), (*port)->node);

		if (host && host->family->is_uniform &&
		    host->adapters.count < host->family->usual_adapters) {
			report_note(&job->report,
				    "only %zu of the usual %u adapters of %s can be seen; "
				    "`problems` tells more",
				    host->adapters.count, host->family->usual_adapters, host->name);
			return;
		}
	}
}

enum run
choose_target_ports(struct job *job, const char *word, bool with_far_ends, struct target *target,
		    port_list *ports)
{
	enum run result = add_target_ports(job, word, with_far_ends, target, ports);

	if (result == RUN_DONE && !target->node && !job->on_screen)
		note_missing_adapter(job, ports);
	return result;
}

enum run
choose_await_cables(struct job *job, const char *word, const char *port_word)
{
	struct target target;

	if (!word || !looks_like_route(word) || job_is_watched(job))
		return job_await_topology(job);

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
