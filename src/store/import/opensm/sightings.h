/* An entry of a log on its way to becoming an event: what the steps after reading share. */
#pragma once

#include "fabric/fabric.h"
#include "store/import/opensm/log.h"

struct sighting {
	const struct entry *entry;
	const struct sm_log *log;
	int64_t at_us;
	int64_t until_us; /* the end of what it began, perhaps STILL_LASTS */

	struct node *node; /* that it is about; NULL if the fabric lacks it */
	struct port *port; /* NULL for the whole node */
	struct port *gate; /* of a silence: the last port on the way there that the fabric has */
	struct port *sm;   /* where the SM ran, if the log says so and the fabric has it */
	const char *logged_name; /* what the log calls its GUID; or NULL */
	bool is_switch;		 /* as the fabric says, or else the log */

	struct sighting *cause;		   /* the one whose incident it belongs to; or NULL */
	struct sighting *partner;	   /* of a link trap: the neighbour's, in the same sweep */
	size_t ports_lost;		   /* that it is the cause of */
	const struct sighting *first_lost; /* of those */
	bool hides_returns; /* the SM starts afresh, and some ports were still lost */
};

typedef VEC(struct sighting) sighting_list;

static inline bool
sighting_is_silence(const struct sighting *seen)
{
	enum entry_kind kind = seen->entry->kind;

	return kind == ENTRY_SILENT_PATH || kind == ENTRY_SILENT_PEER || kind == ENTRY_SILENT_LID;
}

/* Whether `node` is the one that was silent, rather than the last on the way there. */
static inline bool
sighting_names_silent_node(const struct sighting *seen)
{
	return seen->node && !(seen->gate && seen->port == seen->gate);
}

static inline bool
sighting_is_link_trap(const struct sighting *seen)
{
	return seen->entry->kind == ENTRY_TRAP && seen->entry->number == TRAP_LINK_CHANGED;
}
