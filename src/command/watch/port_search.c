#include "command/watch/port_search.h"

#include <stdio.h>

#include "fabric/port.h"
#include "store/recording/recording.h"

/* Trying a port without a link sends nothing beyond the adapter. One with a link costs more. */
#define NEXT_PASS_US (2 * SECOND)
#define MUTE_AGAIN_US (60 * SECOND)
#define FOREIGN_AGAIN_US (3600 * SECOND)

bool
port_search_start(struct port_search *search, struct session *session, const char *path,
		  struct error *err)
{
	struct fabric *old = recording_open(path, NULL, &session->names, err);

	*search = (struct port_search){ path, .device = session->settings.device,
					.number = session->settings.port };
	if (!old)
		return err->kind == ERROR_NOT_FOUND;

	bool is_of_demo = fabric_is_made_up(old);

	search->last_round_us = old->taken_us;
	landmarks_add(&search->marks, old);
	fabric_free(old);
	return is_of_demo == fabric_is_made_up(session->fabric) ||
	       fail(err, ERROR_INPUT,
		    "%s cannot hold both the demo and a real fabric; choose another file", path);
}

static struct searched_port *
searched_port(struct port_search *search, const struct local_port *port)
{
	struct searched_port fresh = { 0 };

	snprintf(fresh.name, sizeof fresh.name, "%s/%d", port->device, port->number);
	vec_each (known, &search->searched)
		if (!strcmp(known->name, fresh.name))
			return known;
	vec_push(&search->searched, fresh);
	return vec_last(&search->searched);
}

/* The recording's own port goes first, so that as a rule no other fabric is sent anything. */
static bool
start_pass(struct port_search *search, struct error *err)
{
	attachment_list *choices = &search->choices;

	choices->count = search->next = 0;
	search->failure.message[0] = '\0';
	if (!local_port_list(search->device, search->number, choices, err))
		return false;
	vec_each (choice, choices) {
		if (choice->smps.guid == search->marks.local_guid) {
			struct attachment own = *choice;

			memmove(choices->items + 1, choices->items,
				(size_t)(choice - choices->items) * sizeof own);
			choices->items[0] = own;
			break;
		}
	}
	return true;
}

static void
close_port(struct job *job)
{
	struct session *session = job->session;

	fabric_free(session->fabric);
	session->fabric = job->fabric = NULL;
	session->scope.fabric = NULL;
}

static enum run
discover_from(struct port_search *search, struct job *job, const struct local_port *port)
{
	struct settings *settings = &job->session->settings;

	if (!search->is_trying) {
		if (job->fabric && strcmp(job->fabric->origin, searched_port(search, port)->name))
			close_port(job);
		settings->device = port->device;
		settings->port = port->number;
	}

	enum run result = job_await_topology(job);

	settings->device = search->device;
	settings->port = search->number;
	search->is_trying = result == RUN_WAITING;
	return result;
}

static bool
has_link(const struct fabric *fabric)
{
	const struct port *local = fabric->local;

	return fabric->link_count || is_switch(local->node) || port_is_up(local);
}

/* RUN_FAILED means only that this port is not the one. */
static enum run
try_port(struct port_search *search, struct job *job, const struct local_port *port)
{
	struct searched_port *searched = searched_port(search, port);

	if (!port->fitness)
		searched->again_us = 0;
	if (!search->is_trying && system_clock() < searched->again_us)
		return RUN_FAILED;

	enum run result = discover_from(search, job, port);

	if (result == RUN_WAITING)
		return result;
	searched->is_foreign = false;
	if (result == RUN_FAILED) {
		if (!search->failure.message[0] && (port->fitness || search->choices.count == 1))
			search->failure = job->err;
		searched->again_us = system_clock() + MUTE_AGAIN_US;
	} else if (has_link(job->fabric)) {
		enum likeness likeness = landmarks_compare(&search->marks, job->fabric);

		if (likeness == SAME_FABRIC)
			return RUN_DONE;
		searched->is_foreign = likeness == OTHER_FABRIC;
		searched->again_us =
			system_clock() + (searched->is_foreign ? FOREIGN_AGAIN_US : MUTE_AGAIN_US);
	}
	close_port(job);
	return RUN_FAILED;
}

/* No port would do. That is final, unless there are only dead ports, or the recording's is one. */
static enum run
end_pass(struct port_search *search, struct job *job)
{
	const struct local_port *first = &search->choices.items[0].smps;
	struct searched_port own = *searched_port(search, first);
	bool awaits_own =
		first->guid == search->marks.local_guid && !own.is_foreign && !own.again_us;
	const char *foreign = NULL;

	vec_each (searched, &search->searched)
		if (searched->is_foreign && !foreign)
			foreign = searched->name;
	if (!awaits_own && search->failure.message[0]) {
		job->err = search->failure;
		return RUN_FAILED;
	}
	if (!awaits_own && foreign) {
		landmarks_refuse(search->path, foreign, &job->err);
		return RUN_FAILED;
	}
	if (foreign)
		error_set(
			&search->obstacle, ERROR_INPUT,
			"%s, from which %s was recorded, has no link, and %s is on another fabric",
			own.name, search->path, foreign);
	else
		error_set(&search->obstacle, ERROR_NO_REPLY,
			  "no local port has a link to a fabric");
	search->choices.count = 0;
	job->wake_at_us = search->pass_due_us = system_clock() + NEXT_PASS_US;
	return RUN_WAITING;
}

enum run
port_search_step(struct port_search *search, struct job *job)
{
	job->fabric = job->session->fabric;
	if (job->fabric && fabric_is_made_up(job->fabric)) {
		search->is_trying = true;
		return job_await_topology(job);
	}
	if (system_clock() < search->pass_due_us) {
		job->wake_at_us = search->pass_due_us;
		return RUN_WAITING;
	}
	if (!search->choices.count && !start_pass(search, &job->err))
		return RUN_FAILED;
	for (; search->next < search->choices.count; search->next++) {
		enum run result = try_port(search, job, &search->choices.items[search->next].smps);

		if (result != RUN_FAILED)
			return result;
	}
	return end_pass(search, job);
}

void
port_search_free(struct port_search *search)
{
	landmarks_free(&search->marks);
	vec_free(&search->choices);
	vec_free(&search->searched);
}
