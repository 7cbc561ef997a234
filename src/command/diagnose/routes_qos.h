/* The checks of `routes` that need the SA and the ports' QoS tables. They follow the audit. */
#pragma once

#include "diagnose/routing/audit.h"
#include "diagnose/routing/sl_audit.h"
#include "diagnose/routing/vl_loop.h"
#include "job/read/read_nodes.h"

struct routes_qos {
	bool learns_always; /* the partitions' SLs, even if every SL is sent everywhere */

	enum {
		QOS_SEEKING_LOOP,
		QOS_READING_TABLES,
		QOS_JUDGING,
		QOS_READING_KEYS,
		QOS_ADDING_KEYS,
		QOS_LEARNING,
		QOS_ENDED
	} stage;
	struct node_progress progress; /* of the stage */
	bool has_failures;	       /* some request of an earlier stage got no reply */
	struct vl_search search;
	struct sl_audit levels;
	struct forwarding current; /* only if the fabric has changed since the audit began */
};

/* With RUN_DONE, it has added to the audit's findings. */
enum run routes_qos_advance(struct job *job, struct routes_qos *qos, struct audit *audit);
/*
 * For `problems`: judges the SLs of a file that holds their tables, and else does nothing. It works
 * for a slice, and returns whether it has ended.
 */
bool routes_qos_judge_saved(struct job *job, struct routes_qos *qos, struct findings *findings);
/* Says what was checked. */
void routes_qos_report(struct report *report, const struct routes_qos *qos);
void routes_qos_free(struct routes_qos *qos);
