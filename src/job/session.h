/* What commands work on: the settings, and the fabric that they choose. */
#pragma once

#include "base/background.h"
#include "diagnose/diff/diff.h"
#include "diagnose/known.h"
#include "fabric/scope/scope.h"
#include "job/settings.h"
#include "job/slurm/slurm.h"
#include "store/import/open.h"

/* What has changed since the baseline. */
struct current_changes {
	struct changes found;
	struct text packed;
	unsigned version; /* rises when `found` differs from what it was */
	struct background comparison;
	uint64_t revision; /* of the fabric, when the latest comparison began */
	int64_t began_us;  /* 0 if none has */
};

/* What settings.scope came to, as of a revision of the fabric. */
struct current_scope {
	struct fabric_scope *members;
	const struct fabric *fabric;
	uint64_t revision;
	struct text missing; /* what it names that is not on the fabric */
};

struct session { /* set `settings`, and zero the rest */
	struct settings settings;
	struct name_map names;
	struct slurm slurm;
	struct fabric *fabric;		/* NULL until it is opened */
	struct fabric *baseline;	/* from --baseline, or NULL */
	sm_log_list sm_logs;		/* until session_name_logs() has made them events */
	struct key_files *key_files;	/* or NULL */
	struct trace *trace;		/* set it before opening, to keep one */
	struct namer namer;		/* of `fabric` */
	struct locator *locator;	/* for session_locator(); NULL until then */
	struct current_changes changes; /* for session_changes() */
	struct current_scope scope;	/* for session_scope() */
	bool names_loaded;
	bool fell_back_to_demo; /* for want of an adapter */
	bool wants_past; /* set it before opening, to have the demo's history in place of the demo
			  */
	struct known known;	 /* for session_known() */
	struct watch watch;	 /* its fabric is NULL unless something keeps the model current */
	bool owns_terminal;	 /* so commands must leave standard input and output alone */
	VEC(const char *) notes; /* about settings and files, to be shown once */
};

/* Loads the node-name map, once. session_open() does so too. */
bool session_load_names(struct session *session, struct error *err);
/* The same for the --baseline file, if one was given. */
bool session_load_baseline(struct session *session, struct error *err);
/* Opens the adapter, the files or the demo, once. Sends nothing. */
bool session_open(struct session *session, struct error *err);
/* Makes the logs that -f gave into events, once. The fabric must have been discovered. */
void session_name_logs(struct session *session);
/*
 * What has changed since the baseline, for change_at_port() and the like. It is empty without one,
 * and until a comparison has ended. It stays valid until the next session_renew_changes().
 */
const struct changes *session_changes(const struct session *session);
/* Compares again if that is due. Returns whether to call again soon, since it is under way. */
bool session_renew_changes(struct session *session);
/* Of the open fabric, which must have an adapter. */
struct locator *session_locator(struct session *session);
/* The acknowledged findings, read again if their file has changed. The demo has no site file. */
const struct known *session_known(struct session *session);

/*
 * Sets the scope of the open fabric to a FILTER, or with NULL or "" to the whole. It raises the
 * fabric's revision, so that what is drawn from it is made again. A failure changes nothing.
 */
bool session_set_scope(struct session *session, const char *words, struct error *err);
/* NULL for the whole fabric. Cheap until the fabric changes, and valid until the next call. */
const struct fabric_scope *session_scope(struct session *session);
bool in_scope(struct session *session, const struct node *node);
bool port_in_scope(struct session *session, const struct port *port);
/* Whether --scope leaves the place in. What is about no node always is. */
bool session_has_place(struct session *session, struct jump place);
/* After moving in a recording: readings count as old by the interval that it then had. */
void session_follow_recording(struct session *session);
/* Opens the demo's history at that TIME, or the live demo if it is NULL, in place of the other. */
bool session_switch_demo(struct session *session, const char *at, struct error *err);

void session_close(struct session *session); /* frees the settings and the trace too */

/* From now on, whoever calls watch_tick() keeps the open fabric current. */
static inline void
session_start_watch(struct session *session)
{
	session->watch =
		(struct watch){ session->fabric, &session->settings.watching, .paused = false };
}
