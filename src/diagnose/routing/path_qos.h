/* A path's SL, and what becomes of it at each hop. */
#pragma once

#include "diagnose/routing/forwarding.h"
#include "fabric/qos/sa_path.h"
#include "fabric/qos/service_level.h"

struct path_qos {
	const struct sa_path *asked; /* of the SA, for this very path; or NULL */
	int sl;			     /* -1 if unknown */
	uint16_t sls;		     /* as sa_path_sls() gives them */
	uint16_t sl_is_of;	     /* the partition, if a file has only its SL; else 0 */
	enum sl_fate fate;	     /* on the whole way, as far as it could be followed */
	const struct port *blocker;  /* the first port that starves or drops it, or NULL */
	struct sl_exit at_blocker;
};

/* Wants the tables that settle an SL's fate at a port. What a file lacks is not counted. */
void path_qos_want_sl_table(struct fabric *fabric, struct port *out, unsigned in,
			    struct need *need);
void path_qos_want_port(struct fabric *fabric, struct port *out, unsigned in, struct need *need);

/* The port by which the path enters the node of that hop; 0 where it starts. */
unsigned path_qos_in_port(const struct path *path, size_t hop);
struct sl_exit path_qos_at_hop(const struct path *path, size_t hop, int sl);
/* Sets the fate of `qos->sl` on a path that has been traced, and wants the tables on the way. */
void path_qos_follow(struct path_qos *qos, struct fabric *fabric, const struct path *path,
		     struct need *need);
/*
 * OpenSM refuses a path whose SL leads to VL 15, without saying so. If it gives the same path on
 * another SL, that was the reason, and the SL is noted as one of those `dropped` on the way.
 */
void path_qos_explain_refusal(struct fabric *fabric, const struct sa_path *refused,
			      uint16_t dropped, struct need *need);
/* Learns the SL, and follows it. With a `partition` of 0, the SA chooses one. */
struct path_qos path_qos_of(struct fabric *fabric, const struct path *path, int from_lid,
			    unsigned partition, struct need *need);
/* Of one with a blocker: "leaf01 port 5 maps SL 2 to VL 2, which has no weight". */
void path_qos_add_cause(struct text *out, const struct path_qos *qos);
