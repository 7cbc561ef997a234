/* What becomes of a service level (SL) at the port that it leaves by. Nothing here sends. */
#pragma once

#include "base/text.h"
#include "fabric/qos/arbitration.h"

enum { SERVICE_LEVELS = 16, EVERY_SL = (1 << SERVICE_LEVELS) - 1 };

enum sl_fate { SL_UNKNOWN, SL_SENT, SL_STARVED, SL_DROPPED };

struct sl_exit {
	int vl; /* -1 if unknown */
	enum sl_fate fate;
	struct share share; /* of the VL */
};

static inline bool
sl_is_blocked(enum sl_fate fate)
{
	return fate == SL_STARVED || fate == SL_DROPPED;
}

/* A switch has a table for each port that packets come in by. For an adapter, `in` is 0. */
static inline struct query
sl_table_query(const struct port *out, unsigned in)
{
	return (struct query){ out->node, &sl_to_vl_table, out->number, in };
}

/* Of a set with a bit for each SL: its one member, or -1. */
int sl_only(uint16_t sls);
int sl_vl(const struct port *out, unsigned in, unsigned sl); /* -1 if unknown */
/* The same, for a caller that has the record of sl_table_query(), or NULL, at hand. */
int sl_vl_by_table(const struct port *out, const struct record *table, unsigned sl);
uint16_t sl_mapped_to_drop(const struct port *out, unsigned in); /* the set of those on VL 15 */
/* `vl` is as sl_vl() gives it, and the arbitration is that of the same port. */
struct sl_exit sl_exit_on(const struct arbitration *arbitration, int vl);
const char *sl_fate_word(enum sl_fate fate); /* NULL if it is unknown */
/* Why it is blocked: "VL 2, which has no weight". */
void sl_add_cause(struct text *out, struct sl_exit exit);
/* "2, 5-7", for a bit for each SL or VL. */
void sl_add_set(struct text *out, uint16_t set);
