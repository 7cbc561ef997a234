/* The part of `routes` that checks whether the SLs in use have a VL, and that VL a weight. */
#pragma once

#include "diagnose/finding.h"
#include "diagnose/partitions.h"
#include "diagnose/routing/path_qos.h"

/* The ports at which one SL has one fate. */
struct sl_blockage {
	port_list ports;
	struct sl_exit at_first;
	bool is_at_host; /* on the cable of a host that uses the SL, which has no other way */
};

/* A partition whose SL is dropped, and may be any of several. */
struct dropped_partition {
	const struct partition *partition;
	struct path_qos qos;
};

struct sl_audit { /* all zeroes, and then call sl_audit_begin() */
	struct fabric *fabric;
	size_t ports; /* that send over a cable */
	bool reads_every_port, reads_every_input;

	bool knows_sls;	 /* until then, every SL counts as used by all */
	uint16_t in_use; /* a bit for each SL, as in the next two */
	uint16_t used_by_all;
	struct map used_by_port;
	struct arena arena;
	struct partitions partitions;
	pkey_list partitions_of[SERVICE_LEVELS];
	VEC(struct dropped_partition) dropped_partitions;
	size_t unknown_partitions; /* whose SL the SA did not give */
	bool sa_is_silent;

	bool sm_blocks_some_sl; /* in use or not */
	size_t checked;		/* ports */
	struct sl_blockage starved[SERVICE_LEVELS], dropped[SERVICE_LEVELS];
};

void sl_audit_begin(struct sl_audit *audit, struct fabric *fabric);
void sl_audit_free(struct sl_audit *audit);

/* These are for read_nodes(), over every node, with a struct sl_audit as the context. */
void sl_audit_want_tables(void *context, struct node *node, struct need *need);
void sl_audit_judge(void *context, struct node *node, struct need *need);
void sl_audit_want_keys(void *context, struct node *node, struct need *need);
void sl_audit_add_keys(void *context, struct node *node, struct need *need);

bool sl_audit_has_blockage(const struct sl_audit *audit);
/*
 * Asks the SA for each partition's SL, once the keys are added. When nothing is waiting, the SLs
 * are known, with `path_sls` among them, and the ports are to be judged again.
 */
void sl_audit_learn(struct sl_audit *audit, struct forwarding *forwarding, uint16_t path_sls,
		    struct need *need);
/* Whether SLs may be in use that `in_use` lacks. */
bool sl_audit_may_miss_sls(const struct sl_audit *audit);
void sl_audit_report(const struct sl_audit *audit, struct findings *findings);
