/*
 * Finding a few nodes for the price of the paths to them. A LID is reached along the forwarding
 * tables, the SA turns a GUID into a LID, and the hints of an earlier discovery turn a name into
 * GUIDs. Whatever is found enters the model as it would in a discovery, by the node's own answers.
 */
#pragma once

#include "base/word_set.h"
#include "locate/node_record.h"
#include "locate/roster.h"

struct locator {
	struct fabric *fabric;
	struct node_records sa;
	struct roster hints; /* see locator_hints() */
	bool has_loaded_hints;
	int64_t hints_age_us;
	struct roster listed;	   /* by the SA, for destinations.h */
	struct port *first_target; /* an end port of the first that was found; or NULL */
	bool has_located;	   /* something other than a directed route was looked for */
	struct hinted_name *names; /* a list in the arena, for word.c */
	struct arena arena;

	/* See newcomers.h. */
	struct word_set hosts;	   /* whose adapters were taken from the hints */
	struct node *host_adapter; /* the first of those; or NULL */
	size_t mads_for_newcomers;
	bool seeks_newcomers, has_checked_lids;
};

struct locator *locator_new(struct fabric *fabric);
void locator_free(struct locator *locator);
/* Loaded at the first call. */
const struct roster *locator_hints(struct locator *locator);

/* These bring a port's NodeInfo and PortInfo into the model. `found` is NULL if there is none. */
enum search locate_lid(struct locator *locator, unsigned lid, struct port **found);
/* Of a port, or else of a node. It fails rather than find none. */
enum search locate_guid(struct locator *locator, uint64_t guid, struct port **found);
/* Reads what a discovery would of the node itself, and finds every cable of an adapter. */
enum search locate_whole_node(struct locator *locator, struct node *node);
