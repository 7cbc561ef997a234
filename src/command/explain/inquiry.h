/* What `explain` learns about one error of a job. */
#pragma once

#include "command/diagnose/route_table.h"
#include "diagnose/finding.h"
#include "diagnose/incidents/incidents.h"
#include "store/import/job_log/job_log.h"

enum verdict {
	VERDICT_NOT_JUDGED,
	VERDICT_FABRIC,
	VERDICT_PEER_DOWN,
	VERDICT_NOTHING_FOUND,
	VERDICT_UNKNOWN,
	VERDICT_PROGRAM,
	VERDICT_ROCE,
};

/* One end of the connection. */
struct party {
	const char *name;   /* of its host, as the log or the fabric has it; or NULL */
	node_list adapters; /* all of that host's */
	port_list ports;    /* those that it may have used */
	bool is_presumed;   /* its one port is only the one on the other end's rail */
	bool lacks_adapter; /* the host is there, but not the adapter that is meant */
};

/* How near to the connection something lies. */
enum nearness {
	ELSEWHERE,
	BETWEEN, /* where the connection may have passed */
	ON_PATH,
	AT_AN_END, /* on the cable of the host's adapter, or of the peer's */
};

struct near_finding {
	const struct finding *finding;
	enum nearness nearness;
};

struct inquiry {
	const struct job_error *error;
	struct party host, peer;
	struct fabric_scope *between; /* NULL if neither is on the fabric */

	VEC(struct round_trip) trips; /* one for each pair of ports that it may have used */
	port_list hops_before;	      /* on a recording, from before the SM could route around */
	bool path_is_known;	      /* so what is off it could not have hurt them */

	VEC(struct near_finding) findings;
	VEC(struct incident *) incidents; /* oldest first */

	enum verdict verdict;
	bool peer_down_is_guessed; /* from its only cable, which may have died instead */
	struct text reason;	   /* sentences */
};
