/* `cables`: choosing the cables, and reading their registers. */
#include "command/physical/cables.h"

#include <ctype.h>
#include <string.h>

#include "fabric/names.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"
#include "job/choose.h"
#include "job/gaps.h"
#include "job/targets.h"
#include "live/agents.h"
#include "shape/cables.h"

#define DIGITS "0123456789"

enum { SHORTEST_SERIAL = 4 };

/* The state of the command when it shows one cable. */
struct watching {
	struct cable cable;
	struct error_span spans[2];
	int64_t since_us, again_us;
};

/* The state of the command when it lists many cables. */
struct cable_sweep {
	struct fabric *fabric;
	const char *serial; /* that is looked for; or NULL */
	node_list nodes;    /* those at either end */
	struct map chosen;  /* the ports to read, by address */
	enum cable_detail detail;
	struct node_progress progress;
	cable_list cables;
	unread_list unread;
	bool is_read, any_module;
};

static void
note_reading(struct error_span *span, const struct port *port)
{
	struct error_counts counts = port_error_counts(port);

	if (counts.at_us != span->after.at_us)
		*span = (struct error_span){ span->after, counts };
}

/* Batch use reads the counters once more, an interval later, for the rates right now. */
static enum run
read_again(struct job *job, struct watching *watching)
{
	int64_t now_us = fabric_now(job->fabric);

	if (job_is_watched(job) || !fabric_can_ask(job->fabric) ||
	    !(watching->spans[0].after.at_us || watching->spans[1].after.at_us))
		return RUN_DONE;
	if (!watching->again_us)
		watching->again_us = now_us + job->session->settings.watching.interval_us;
	if (now_us < watching->again_us) {
		job->wake_at_us = watching->again_us;
		snprintf(job->progress, sizeof job->progress, "measuring");
		return RUN_WAITING;
	}

	struct need need = { watching->again_us, .priority = PRIORITY_URGENT };

	for (size_t i = 0; i < 2; i++)
		if (watching->spans[i].after.at_us)
			record_want(job->fabric,
				    register_query(watching->cable.ends[i], &ppcnt_error_rates),
				    &need);
	return need.waiting ? RUN_WAITING : RUN_DONE;
}

/* Where the cable leads, or led before it went down. */
static struct port *
far_end_of(const struct port *port)
{
	if (port->peer)
		return port->peer;
	return port->last_peer && !port->last_peer->peer ? port->last_peer : NULL;
}

static enum run
run_one(struct job *job)
{
	struct target target;
	unread_list unread = { 0 };
	enum run result = job_await_target(job, job_argument(job, 0));

	if (result == RUN_DONE)
		result = job_target(job, job_argument(job, 0), job_argument(job, 1), &target);
	if (result == RUN_DONE)
		result = job_await_cable(job, target.port);
	if (result != RUN_DONE)
		return result;
	if (!takes_a_cable(target.port))
		return job_fail(job, ERROR_INPUT, "%s is inside the switch, and has no cable",
				port_phrase(target.port).text);

	struct watching *watching = job_state(job, sizeof *watching, NULL);
	struct need need = renewed_need(job, &watching->since_us);
	struct port *near = target.port, *far = far_end_of(near);

	if (far != watching->cable.ends[1])
		watching->spans[1] = (struct error_span){ 0 };
	watching->cable = (struct cable){ { near, far }, .spans = watching->spans };
	for (size_t i = 0; i < 2 && watching->cable.ends[i]; i++) {
		cable_want(job->fabric, watching->cable.ends[i], CABLE_WHOLE, &need);
		counters_want(job->fabric, watching->cable.ends[i], &need);
		note_reading(&watching->spans[i], watching->cable.ends[i]);
		unread_add_cable(&unread, job->fabric, watching->cable.ends[i], CABLE_WHOLE);
	}
	job->need.waiting += need.waiting;
	job->report.title =
		arena_printf(&job->report.arena, "The cable of %s", port_phrase(near).text);
	report_cable_page(job, &watching->cable);
	report_table(&job->report, cable_list_table(&watching->cable, 1));
	report_only_for(&job->report, FOR_DATA);
	report_unread_registers(job, &unread);
	vec_free(&unread);
	return need.waiting ? RUN_WAITING : read_again(job, watching);
}

static void
free_sweep(void *state)
{
	struct cable_sweep *sweep = state;

	vec_free(&sweep->nodes);
	vec_free(&sweep->cables);
	vec_free(&sweep->unread);
	map_free(&sweep->chosen);
	free(sweep);
}

static bool
is_chosen(const struct cable_sweep *sweep, const void *node_or_port)
{
	return map_get(&sweep->chosen, (uintptr_t)node_or_port);
}

static void
choose_port(struct cable_sweep *sweep, struct port *port)
{
	if (!is_chosen(sweep, port->node))
		vec_push(&sweep->nodes, port->node);
	map_put(&sweep->chosen, (uintptr_t)port->node, port->node);
	map_put(&sweep->chosen, (uintptr_t)port, port);
}

static void
choose_cable(struct cable_sweep *sweep, struct port *port)
{
	const struct shape *shape = shape_of(sweep->fabric);

	/* Only a switch can be asked about a port that is down. */
	if (!takes_a_cable(port) ||
	    !(port->peer || is_switch(port->node) || port == sweep->fabric->local))
		return;
	if (is_fnm_port(shape, port) && is_inner_link(shape, port))
		return;
	choose_port(sweep, port);
	if (port->peer)
		choose_port(sweep, port->peer);
}

/*
 * Whether some node has the same letters before its number, as gpu001 has for "gpu099". They must
 * end in lower case, since both serial numbers and factory names have capitals there.
 */
static bool
is_named_like_a_node(const struct fabric *fabric, const char *word)
{
	size_t length = strcspn(word, DIGITS);

	if (!length || !islower((unsigned char)word[length - 1]))
		return false;
	each_node (node, fabric)
		if (!strncmp(node->brief_name, word, length) &&
		    isdigit((unsigned char)node->brief_name[length]))
			return true;
	return false;
}

/*
 * A word that names no node is taken for a serial number, if it could be one. The search reads
 * every port, which a host that is down or a mistyped address must not set off.
 */
static bool
may_be_serial(struct job *job, const char *word)
{
	if (strlen(word) < SHORTEST_SERIAL || !strpbrk(word, DIGITS) || strchr(word, ':') ||
	    !strncmp(word, "0x", 2) || is_named_like_a_node(job->fabric, word))
		return false;

	struct filter *filter = filter_new(job->fabric, word, &job->err);
	bool names_a_node = false;

	if (filter)
		each_node (node, job->fabric)
			names_a_node |= filter_matches(filter, node);
	filter_free(filter);
	return !names_a_node;
}

static enum run
choose(struct job *job, struct cable_sweep *sweep)
{
	const char *words = job_argument(job, 0);
	node_list named = { 0 };

	sweep->fabric = job->fabric;
	sweep->serial = job_option(job, "serial");
	if (!sweep->serial && words && !looks_like_filter(words) && may_be_serial(job, words)) {
		sweep->serial = words;
		words = NULL;
	}

	enum run result = choose_nodes(job, words, &named);

	sweep->detail = sweep->serial ? CABLE_IDENTITY : CABLE_SUMMARY;
	if (!sweep->is_read)
		vec_each (node, &named)
			each_port (port, *node)
				if (scope_has_port(session_scope(job->session), port))
					choose_cable(sweep, port);
	vec_free(&named);
	return result;
}

static void
want_ports(void *context, struct node *node, struct need *need)
{
	struct cable_sweep *sweep = context;

	each_port (port, node)
		if (is_chosen(sweep, port))
			cable_want(sweep->fabric, port, sweep->detail, need);
}

static bool
has_serial(const struct cable_sweep *sweep, const struct port *port)
{
	struct register_text serial = register_text(module_of(port).record, MODULE_SERIAL);

	return serial.text[0] && strcasestr(serial.text, sweep->serial);
}

/* Chooses again, only the cables that have the serial number at either end. */
static void
narrow_to_serial(struct cable_sweep *sweep)
{
	port_list found = { 0 };

	vec_each (node, &sweep->nodes) {
		each_port (port, *node) {
			if (!is_chosen(sweep, port))
				continue;
			if (has_serial(sweep, port))
				vec_push(&found, port);
			if (port_is_up(port))
				unread_add_cable(&sweep->unread, sweep->fabric, port,
						 CABLE_IDENTITY);
		}
	}
	map_free(&sweep->chosen);
	sweep->nodes.count = 0;
	vec_each (port, &found)
		choose_cable(sweep, *port);
	sweep->detail = CABLE_SUMMARY;
	sweep->progress = (struct node_progress){ 0 };
	vec_free(&found);
}

static void
list_cables(struct cable_sweep *sweep)
{
	vec_each (node, &sweep->nodes) {
		each_port (port, *node) {
			bool has_module = module_of(port).record;

			if (!is_chosen(sweep, port) || !(port_is_up(port) || has_module))
				continue;
			unread_add_cable(&sweep->unread, sweep->fabric, port, CABLE_SUMMARY);
			sweep->any_module |= has_module;
			if (!port->peer || is_first_end(port))
				vec_push(&sweep->cables,
					 (struct cable){ .ends = { port, port->peer } });
		}
	}
	cables_sort(&sweep->cables);
}

static enum run
read_cables(struct job *job, struct cable_sweep *sweep)
{
	while (!sweep->is_read) {
		enum run result = read_registers(job, &sweep->progress, &sweep->nodes, want_ports,
						 sweep, "the cables of nodes");

		if (result != RUN_DONE)
			return result;
		if (sweep->detail == CABLE_IDENTITY) {
			narrow_to_serial(sweep);
			continue;
		}
		list_cables(sweep);
		sweep->is_read = true;
	}
	return RUN_DONE;
}

static void
report_no_such_serial(struct job *job, const char *serial)
{
	if (job_option(job, "serial"))
		report_note(&job->report, "No cable that was read has the serial number \"%.60s\".",
			    serial);
	else
		report_partial(&job->report,
			       "No node has that name, and no cable that was read has the serial "
			       "number \"%.60s\".",
			       serial);
}

static enum run
run_many(struct job *job)
{
	enum run result = job_await_target(job, job_argument(job, 0));

	if (result == RUN_DONE)
		result = choose_await_cables_of_nodes(job, job_argument(job, 0));
	if (result != RUN_DONE)
		return result;

	bool is_new = !job->state;
	struct cable_sweep *sweep = job_state(job, sizeof *sweep, free_sweep);

	job->reads_once = true;
	if (is_new && choose(job, sweep) == RUN_FAILED)
		return RUN_FAILED;
	if ((result = read_cables(job, sweep)) != RUN_DONE)
		return result;
	/* Each run starts with an empty report, so choose() must add its notes again. */
	if (!is_new && choose(job, sweep) == RUN_FAILED)
		return RUN_FAILED;
	if (sweep->serial && !sweep->cables.count)
		report_no_such_serial(job, sweep->serial);

	struct table table = cable_list_table(sweep->cables.items, sweep->cables.count);

	/* Cables that were asked for by name are all listed. */
	if (job_argument(job, 0))
		table.rows_in_summary = 0;
	report_table(&job->report, table);
	report_unread_registers(job, &sweep->unread);
	job->report.partial |=
		!fabric_can_ask(job->fabric) && sweep->cables.count && !sweep->any_module;
	job_report_gaps_quietly(job);
	return RUN_DONE;
}

static enum run
run_cables(struct job *job)
{
	if (job_argument(job, 1) && job_option(job, "serial"))
		return job_fail(job, ERROR_INPUT,
				"--serial looks for a cable, so it takes no PORT");
	job->omits_scope_note = job_argument(job, 1);
	return job_argument(job, 1) ? run_one(job) : run_many(job);
}

const struct command cables_command = {
	.name = "cables",
	.usage = "[FILTER | TARGET PORT]",
	.summary = "serial, light and error rates, worst first",
	.details = "Reads NVIDIA's registers at both ends. With a PORT, it gives all that a ticket "
		   "needs, even if the port is down. A word that names no node is looked for among "
		   "the serial numbers. These reads follow the vendor's published source, and have "
		   "not met hardware. For the week's worst in a recording, use "
		   "`top --since -7d --group cable`. " FILTER_DETAILS,
	.diags_command = "mlxlink -d lid-LID -p PORT -m -c",
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.options =
		(const struct command_option[]){
			{ "serial",
			  0,
			  "TEXT",
			  "only the cables whose serial number contains TEXT",
			  { 0 } },
			{ 0 },
		},
	.needs = NEEDS_FABRIC,
	.needs_only_targets = true,
	.live = true,
	.follows_scope = true,
	.run = run_cables,
};
