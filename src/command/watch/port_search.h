/* Finding the local port on which to record: one with a link, to the recording's own fabric. */
#pragma once

#include "job/command.h"
#include "job/record/landmarks.h"
#include "transport/local_port.h"

struct searched_port {
	char name[48];
	int64_t again_us; /* when it is worth another try */
	bool is_foreign;
};

struct port_search {
	const char *path;
	struct landmarks marks; /* of the recording */
	int64_t last_round_us;	/* 0 if it has none */
	const char *device;	/* as the user chose it */
	int number;

	attachment_list choices; /* of this pass over the ports */
	size_t next;
	bool is_trying;	     /* the session's fabric is that of choices[next] */
	int64_t pass_due_us; /* while we wait between two passes */
	VEC(struct searched_port) searched;
	struct error failure; /* of a port that has a link; or an empty message */

	struct error obstacle; /* why we wait; the message is empty until we do */
};

/* Reads what the recording at `path` knows. The session must be open. */
bool port_search_start(struct port_search *search, struct session *session, const char *path,
		       struct error *err);
/* As job_await_topology(), but it may change the session's fabric for that of another port. */
enum run port_search_step(struct port_search *search, struct job *job);
void port_search_free(struct port_search *search);
