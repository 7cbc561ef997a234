#include "command/diagnose/local.h"

#include "diagnose/checks/checkup.h"
#include "fabric/port.h"
#include "job/read/read_registers.h"
#include "job/read/sweep.h"
#include "live/discover.h"
#include "transport/local_port.h"

/* Ports may lie on different fabrics, so each has a session of its own. */
struct local_view {
	struct session session;
	struct readings readings;
	struct findings findings;
	unread_list unread; /* registers */
	struct error err;   /* why it cannot be checked; the message is empty if it can */
};

struct local_check {
	attachment_list ports;
	struct local_view *views;
	size_t count;
};

static void
open_view(struct local_view *view, const struct session *session, const struct local_port *port)
{
	struct settings *settings = &view->session.settings;

	*settings = session->settings;
	settings->arena = (struct arena){ 0 };
	settings->complaints = (struct complaints){ 0 };
	settings->baseline = NULL;
	settings->device = port ? port->device : NULL;
	settings->port = port ? port->number : -1;
	view->session.trace = session->trace;
	if (session_open(&view->session, &view->err))
		view->err.message[0] = '\0';
}

static bool
begin(struct job *job, struct local_check *check)
{
	const struct settings *settings = &job->session->settings;

	if (settings->files.count || job_is_watched(job))
		return fail(&job->err, ERROR_INPUT,
			    "--local checks this host's own ports, so it works from the shell, "
			    "without -f");
	/* A CA in ibdiag.conf chooses where other commands start, and must not hide a port. */
	if (!settings->demo &&
	    !local_port_list(job_option(job, "Ca"), job_option(job, "Port") ? settings->port : -1,
			     &check->ports, &job->err))
		return false;
	check->count = MAX(check->ports.count, 1);
	check->views = xcalloc(check->count, sizeof *check->views);
	for (size_t i = 0; i < check->count; i++)
		open_view(&check->views[i], job->session,
			  settings->demo ? NULL : &check->ports.items[i].smps);
	return true;
}

/* The switch's fans and temperature are left to a check of the whole fabric. */
static void
want_registers(struct job *job, struct local_view *view, struct port *local)
{
	struct port *ends[] = { local, local->peer };

	view->unread.count = 0;
	device_want(job->fabric, local->node, false, &job->need);
	for (size_t i = 0; i < COUNT(ends); i++) {
		cable_want(job->fabric, ends[i], CABLE_SUMMARY, &job->need);
		unread_add_cable(&view->unread, job->fabric, ends[i], CABLE_SUMMARY);
	}
	unread_add_device(&view->unread, job->fabric, local->node, false);
}

static enum run
read_view(struct job *job, struct local_view *view)
{
	struct port *local = NULL;
	port_list ends = { 0 };

	/* Batch use waits for the replies of job->fabric. */
	job->fabric = view->session.fabric;
	if (!discover_route(job->fabric, &(struct directed_route){ 0 }, &job->need, &local,
			    &view->err))
		return RUN_DONE;
	if (local)
		discover_cable(job->fabric, local, &job->need);
	if (local && local->peer && !job->need.waiting && job_option(job, "deep"))
		want_registers(job, view, local);
	if (!local || job->need.waiting)
		return RUN_WAITING;
	if (local->peer) {
		vec_push(&ends, local);
		vec_push(&ends, local->peer);
	}

	enum run result = readings_take(job, &view->readings, &ends,
					job->session->settings.watching.interval_us);

	vec_free(&ends);
	return result;
}

static void
check_view(struct local_view *view, const struct thresholds *thresholds, struct findings *all)
{
	if (view->err.message[0]) {
		findings_skip(all,
			      arena_printf(&all->arena, "%s/%d", view->session.settings.device,
					   view->session.settings.port),
			      true, "%s", view->err.message);
		return;
	}

	struct checkup *checkup = checkup_new(view->session.fabric, thresholds, false);

	checkup_limit_to_cables(checkup);
	while (!checkup_advance(checkup, slice_begin(), &view->findings))
		continue;
	checkup_free(checkup);
	findings_skip_unread(&view->findings, &view->unread);
	vec_each (finding, &view->findings.list)
		vec_push(&all->list, *finding);
	vec_each (skipped, &view->findings.not_run)
		vec_push(&all->not_run, *skipped);
	coverage_add(&all->coverage, &view->findings.coverage);
	view->findings.list.count = 0;
}

enum run
local_check_advance(struct job *job, struct local_check **check,
		    const struct thresholds *thresholds, struct findings *findings)
{
	bool is_any_open = false;
	int64_t wake_at_us = 0;

	if (!*check) {
		*check = xcalloc(1, sizeof **check);
		if (!begin(job, *check))
			return RUN_FAILED;
	}

	struct local_view *views = (*check)->views, *end = views + (*check)->count;

	/* Counters are read twice, with a pause between. All the ports share that one pause. */
	for (struct local_view *view = views; view < end; view++) {
		if (view->session.fabric)
			is_any_open = true;
		if (view->err.message[0] || read_view(job, view) == RUN_DONE)
			continue;
		if (job->need.waiting)
			return RUN_WAITING;
		wake_at_us = MAX(wake_at_us, job->wake_at_us);
		job->wake_at_us = 0;
	}
	if (!is_any_open) {
		job->err = views->err;
		return RUN_FAILED;
	}
	job->wake_at_us = wake_at_us;
	if (wake_at_us)
		return RUN_WAITING;
	for (struct local_view *view = views; view < end; view++)
		check_view(view, thresholds, findings);
	return RUN_DONE;
}

void
local_check_free(struct local_check *check)
{
	if (!check)
		return;
	for (size_t i = 0; i < check->count; i++) {
		findings_free(&check->views[i].findings);
		vec_free(&check->views[i].unread);
		check->views[i].session.trace = NULL;
		session_close(&check->views[i].session);
	}
	vec_free(&check->ports);
	free(check->views);
	free(check);
}
