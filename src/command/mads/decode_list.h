/* MADs in a report: one as a tree, and many as a table in which replies point to requests. */
#pragma once

#include "decode/input/feed.h"
#include "job/command.h"

/* An empty tree that shows keys and names as the session says. */
struct tree session_tree(const struct session *session);
/* Adds the MAD's tree, which owns its bytes. */
void report_mad(struct report *report, const struct session *session, const struct found *found);

void row_round_trip(struct row *row, int64_t us); /* negative if there is none */
void row_summary(struct row *row, const struct tree *tree);

/* MADs kept for browsing. All zeroes but the session is empty. */
struct mad_list {
	const struct session *session;
	VEC(struct listed_mad) mads;
	struct arena arena;
	struct tree tree; /* for making rows */
};

struct listed_mad {
	struct found found;
	uint64_t partner; /* its request or first reply, counted from 1; or 0 */
};

enum { MOST_LISTED_MADS = 100000 };

/* Copies it. `request` counts from 1, and is 0 unless this is a reply to one in the list. */
void mad_list_add(struct mad_list *list, const struct found *found, uint64_t request);
struct table mad_list_table(struct mad_list *list);
void mad_list_free(struct mad_list *list);
