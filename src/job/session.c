#include "job/session.h"

#include <unistd.h>

#include "base/file.h"
#include "fabric/names.h"
#include "job/record/demo_past.h"
#include "job/slurm/job_hosts.h"
#include "live/key_files.h"
#include "locate/hints.h"
#include "locate/locator.h"
#include "store/import/open.h"
#include "store/import/opensm/log_events.h"
#include "store/recording/recording.h"
#include "transport/demo/demo.h"
#include "transport/umad.h"

bool
session_load_names(struct session *session, struct error *err)
{
	const char *chosen = session->settings.name_map;

	if (session->names_loaded)
		return true;

	char *usual = site_file_path("rdma/ib-node-name-map");
	bool ok = (!chosen && access(usual, R_OK)) ||
		  name_map_load(&session->names, chosen ? chosen : usual, err);

	free(usual);
	vec_each (complaint, &session->names.complaints.list)
		vec_push(&session->notes, *complaint);
	session->names.job_hosts = slurm_job_hosts;
	session->names.job_context = &session->slurm;
	session->names_loaded = ok;
	return ok;
}

static bool
load_keys(struct session *session, struct error *err)
{
	struct settings *settings = &session->settings;
	size_t told = settings->complaints.list.count;

	if (settings->demo || session->key_files ||
	    (settings->has_m_key_option && !settings->key_folder))
		return true;
	session->key_files = key_files_open(settings->key_folder, &settings->complaints, err);
	while (told < settings->complaints.list.count)
		vec_push(&session->notes, settings->complaints.list.items[told++]);
	return session->key_files;
}

static struct fabric *
open_live(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;

	if (!load_keys(session, err))
		return NULL;

	struct transport *transport =
		settings->demo ? NULL : umad_transport_open(settings->device, settings->port, err);
	enum source source = transport ? SOURCE_LIVE : SOURCE_DEMO;

	if (!transport && !settings->demo) {
		if (err->kind != ERROR_NO_ADAPTER || !settings->demo_if_no_adapter)
			return NULL;
		session->fell_back_to_demo = true;
		vec_push(&session->notes, "This machine has no InfiniBand port, so this is the "
					  "demo: a made-up fabric.");
	}
	if (!transport)
		transport = demo_transport_open(system_clock);

	struct scheduler *scheduler = scheduler_new(transport, system_clock, settings->pace,
						    settings->keys, session->trace);
	struct fabric *fabric =
		fabric_new(source, transport->name, scheduler, system_clock, &session->names);

	fabric->key_files = session->key_files;
	fabric->uses_keys = settings->keys.m_key;
	fabric->skip_mellanox_port_info = settings->skip_mellanox_port_info;
	return fabric;
}

static void
pass_on_notes(struct session *session, const struct fabric *fabric)
{
	vec_each (note, &fabric->notes)
		vec_push(&session->notes, *note);
}

bool
session_load_baseline(struct session *session, struct error *err)
{
	if (session->baseline || !session->settings.baseline)
		return true;
	if (!session_load_names(session, err) ||
	    !(session->baseline =
		      fabric_open(&session->settings.baseline, 1, &session->names, err)))
		return false;
	pass_on_notes(session, session->baseline);
	return true;
}

/* A log has no topology. The live fabric gives it one, and without an adapter it has its own names.
 */
static struct fabric *
open_beside_logs(struct session *session, struct error *err)
{
	struct arena *arena = &session->settings.arena;
	const char *name = session->sm_logs.items[0]->name;

	session->settings.demo_if_no_adapter = false;

	struct fabric *fabric = open_live(session, err);

	if (fabric) {
		vec_push(&session->notes,
			 arena_printf(arena,
				      "%s holds no topology, so the live fabric is read beside it.",
				      name));
		return fabric;
	}
	if (err->kind != ERROR_NO_ADAPTER)
		return NULL;
	fabric = fabric_new(SOURCE_FILE, name, NULL, system_clock, &session->names);
	fabric->partial = arena_printf(&fabric->arena,
				       "%s holds events but no topology: give ibnetdiscover's text "
				       "or a snapshot too, with another -f",
				       name);
	return fabric;
}

static bool
has_recording(const struct settings *settings)
{
	vec_each (path, &settings->files)
		if (is_database_file(*path))
			return true;
	return false;
}

static struct fabric *
open_source(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;
	const char *path = settings->files.count ? settings->files.items[0] : NULL;
	struct fabric *fabric;

	if (settings->demo && (settings->at || session->wants_past))
		return demo_past_open(settings->at, &session->names, err);
	if (settings->at && !has_recording(settings) && (!path || !access(path, F_OK))) {
		error_set(err, ERROR_INPUT,
			  "--at needs one recording, given with -f; `record FILE` makes one");
		return NULL;
	}
	if (!path)
		return open_live(session, err);
	sm_logs_free(&session->sm_logs);
	if (!fabric_open_with_logs(settings->files.items, settings->files.count, settings->at,
				   &session->names, &session->sm_logs, &fabric, err))
		return NULL;
	if (!fabric)
		return open_beside_logs(session, err);
	/* The explorer can list the MADs of a capture that describes no fabric. */
	return session->owns_terminal ? fabric : fabric_unless_only_mads(fabric, err);
}

void
session_name_logs(struct session *session)
{
	if (!session->sm_logs.count)
		return;
	sm_logs_add_events(&session->sm_logs, session->fabric);
	sm_logs_free(&session->sm_logs);
}

void
session_follow_recording(struct session *session)
{
	const struct recording *recording = recording_of(session->fabric);

	if (recording)
		session->settings.watching.interval_us = recording_shown(recording)->interval_us;
}

bool
session_open(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;

	if (session->fabric)
		return true;
	if (settings->demo && settings->files.count)
		return fail(err, ERROR_INPUT, "choose one of --demo and -f");
	if (!session_load_names(session, err) || !session_load_baseline(session, err))
		return false;
	session->fabric = open_source(session, err);
	if (!session->fabric)
		return false;
	session_follow_recording(session);
	session->namer = fabric_namer(session->fabric);
	pass_on_notes(session, session->fabric);
	if (!fabric_can_ask(session->fabric))
		session_name_logs(session);
	return !settings->scope || session_set_scope(session, settings->scope, err);
}

bool
session_switch_demo(struct session *session, const char *at, struct error *err)
{
	struct fabric *fabric =
		at ? demo_past_open(at, &session->names, err) : open_live(session, err);

	if (!fabric)
		return false;
	fabric_free(session->fabric);
	session->fabric = fabric;
	session->namer = fabric_namer(fabric);
	background_free(&session->changes.comparison);
	session->changes.began_us = 0;
	session->scope.fabric = NULL;
	session->settings.watching.interval_us = settings_default().watching.interval_us;
	session_follow_recording(session);
	return true;
}

struct locator *
session_locator(struct session *session)
{
	if (!session->locator)
		session->locator = locator_new(session->fabric);
	return session->locator;
}

const struct changes *
session_changes(const struct session *session)
{
	return &session->changes.found;
}

static bool
is_comparison_due(const struct current_changes *changes, const struct fabric *fabric)
{
	int64_t age_us = system_clock() - changes->began_us;

	if (!changes->began_us)
		return true;
	if (fabric->revision != changes->revision)
		return !fabric_can_ask(fabric) || age_us >= SECOND / 2;
	/* Counters and tables change without a new revision. */
	return fabric_can_ask(fabric) && age_us >= 10 * SECOND;
}

static bool
write_changes(void *context, FILE *out, struct error *err)
{
	const struct session *session = context;

	(void)err;
	diff_fabrics_packed(session->baseline, session->fabric, out);
	return true;
}

/* If the comparison failed, the last changes stay. `problems` compares too, and says why. */
static void
take_changes(struct current_changes *changes)
{
	const struct text *packed = &changes->comparison.output;
	struct error unused;

	if (background_finish(&changes->comparison, &unused) &&
	    (packed->length != changes->packed.length ||
	     memcmp(packed->data, changes->packed.data, packed->length) != 0)) {
		text_clear(&changes->packed);
		text_add_bytes(&changes->packed, packed->data, packed->length);
		changes_unpack(&changes->found, changes->packed.data);
		changes->version++;
	}
	background_free(&changes->comparison);
}

bool
session_renew_changes(struct session *session)
{
	struct current_changes *changes = &session->changes;
	struct fabric *fabric = session->fabric;

	if (!session->baseline || !fabric || !fabric->discovered)
		return false;
	if (!background_has_begun(&changes->comparison)) {
		if (!is_comparison_due(changes, fabric))
			return false;
		changes->revision = fabric->revision;
		changes->began_us = system_clock();
		background_start(&changes->comparison, write_changes, session);
	}
	if (!background_has_ended(&changes->comparison))
		return true;
	take_changes(changes);
	/* A recording may have moved on meanwhile. */
	return fabric->past && fabric->revision != changes->revision;
}

static bool
is_demo(const struct session *session)
{
	return session->settings.demo || session->fell_back_to_demo;
}

const struct known *
session_known(struct session *session)
{
	struct settings *settings = &session->settings;

	if (is_demo(session) && !settings->known) {
		session->known.path = NULL;
	} else if (!session->known.path) {
		char *usual = site_file_path("ibscope/known");

		session->known.path =
			settings->known ? settings->known : arena_string(&settings->arena, usual);
		free(usual);
	}
	known_refresh(&session->known);
	return &session->known;
}

static bool
work_out_scope(struct session *session, const char *words, struct error *err)
{
	struct current_scope *scope = &session->scope;
	struct filter *filter = filter_new(session->fabric, words, err);

	if (!filter)
		return false;
	scope_free(scope->members);
	scope->members = scope_new(session->fabric, filter);
	scope->fabric = session->fabric;
	scope->revision = session->fabric->revision;
	text_clear(&scope->missing);
	filter_add_missing(filter, &scope->missing);
	filter_free(filter);
	return true;
}

bool
session_set_scope(struct session *session, const char *words, struct error *err)
{
	bool is_whole = !words || !words[strspn(words, " ,")];

	session->fabric->revision++;
	if (!is_whole && !work_out_scope(session, words, err))
		return false;
	session->settings.scope = is_whole ? NULL : arena_string(&session->settings.arena, words);
	return true;
}

const struct fabric_scope *
session_scope(struct session *session)
{
	const struct current_scope *scope = &session->scope;
	struct error unused; /* the words were good when they were set */

	if (!session->settings.scope || !session->fabric)
		return NULL;
	if (scope->fabric != session->fabric || scope->revision != session->fabric->revision)
		work_out_scope(session, session->settings.scope, &unused);
	return scope->members;
}

bool
in_scope(struct session *session, const struct node *node)
{
	return scope_has_node(session_scope(session), node);
}

bool
port_in_scope(struct session *session, const struct port *port)
{
	return scope_has_port(session_scope(session), port);
}

bool
session_has_place(struct session *session, struct jump place)
{
	const struct fabric_scope *scope = session_scope(session);
	struct node *node;
	struct port *port;

	if (!scope || !place.kind)
		return true;
	if (!fabric_locate(session->fabric, place, &node, &port))
		return false;
	return scope_has(scope, node, port) ||
	       (port && port->last_peer && scope_names(scope, port->last_peer->node));
}

void
session_close(struct session *session)
{
	if (session->fabric && fabric_has_adapter(session->fabric) && session->fabric->discovered)
		hints_save(session->fabric);
	locator_free(session->locator);
	background_free(&session->changes.comparison);
	changes_free(&session->changes.found);
	text_free(&session->changes.packed);
	scope_free(session->scope.members);
	text_free(&session->scope.missing);
	fabric_free(session->fabric);
	fabric_free(session->baseline);
	sm_logs_free(&session->sm_logs);
	name_map_free(&session->names);
	slurm_free(&session->slurm);
	known_free(&session->known);
	vec_free(&session->notes);
	key_files_free(session->key_files);
	free(session->trace);
	settings_free(&session->settings);
}
