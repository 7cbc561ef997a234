/* The audit of `routes`, over tables that have been read. It sends nothing. */
#pragma once

#include "diagnose/finding.h"
#include "diagnose/routing/adaptive.h"
#include "diagnose/routing/credit_loop.h"

/* Counted in LIDs of hosts. */
struct channel_load {
	uint16_t routed;      /* that the table sends this way */
	uint16_t in_use;      /* of those, the ones that some host's packets bring here */
	uint16_t example_lid; /* one of the first */
};

struct audit { /* all zeroes, and then set the first three */
	struct forwarding forwarding;
	struct adaptive adaptive;
	bool names_all;		    /* of the hosts whose packets are lost */
	struct channel_load *loads; /* by channel */
	size_t host_lids;
	struct findings findings;
	struct credit_loop loop; /* if all traffic shared one VL; the findings leave it out */

	enum { AUDIT_WALKING, AUDIT_SEARCHING, AUDIT_WEIGHING, AUDIT_ENDED } stage;
	struct dependencies *dependencies;
	/* These three have a bit for each entry of the current block. */
	uint64_t to_hosts;
	uint64_t *used;	   /* by switch: hosts' packets come here */
	uint64_t *looping; /* by switch: they go on into a forwarding loop */
	uint64_t lid_hash; /* of the current LID, which may end at thousands of places */
	struct map by_place;
	VEC(struct dead_end *) dead_ends;
	size_t weighed; /* switches */
};

/* True once it has ended. The findings are then still to be ranked. */
bool audit_advance(struct audit *audit, struct time_slice slice);
void audit_free(struct audit *audit);

/* For audit.c. */
void audit_note_dead_end(struct audit *audit, const struct decision *decision, bool used);
void audit_report_dead_ends(struct audit *audit);
void audit_free_dead_ends(struct audit *audit);
void audit_weigh_uplinks(struct audit *audit, const struct switch_table *table);
