/* MADs in a report: one as a tree, and many as a table in which replies point to requests. */
#pragma once

#include "command/mads/mad_marks.h"
#include "job/command.h"

/* An empty tree that shows keys and names as the session says. */
struct tree session_tree(const struct session *session);
/* Adds the MAD's tree, which owns its bytes. */
void report_mad(struct report *report, const struct session *session, const struct found *found);

void add_time_of_day(struct text *out, int64_t at_us); /* to the microsecond */
void row_round_trip(struct row *row, int64_t us);      /* negative if there is none */
void row_summary(struct row *row, const struct tree *tree);

/* The context of a table of MADs. Set the first two members, and leave the rest zero. */
struct mad_rows {
	const struct session *session;
	struct mad_list *list;
	size_t first;			 /* the index in the list of the table's row 0 */
	const struct listed_mad *chosen; /* if not NULL, the rows are these and not the list's */
	int64_t start_us;		 /* of our own trace, which shows times of day; else 0 */
	bool gave_list_away;		 /* to the explorer, which frees a long one in slices */
	struct mad_marks marks;		 /* of the rows, if the explorer lists them */

	struct tree tree;
	uint64_t in_tree;   /* the number of the MAD that it holds, or 0 */
	enum extent extent; /* of the tree */
	struct text scratch;
	struct map whereabouts; /* of the fields that queries have asked for */
	struct arena arena;
};

struct table mad_rows_table(struct mad_rows *rows, size_t count);
struct mad_rows *mad_rows_of(const struct table *table); /* NULL for any other table */
/* Adds the tree of a MAD of the list. It owns its bytes and its names, so it may outlive the list.
 */
void mad_rows_report_mad(struct mad_rows *rows, const struct listed_mad *mad,
			 struct report *report);
/* Cells for other tables. A node that has no name is null, and shows its address. */
void mad_rows_add_node(struct mad_rows *rows, const struct mad_place *place, struct row *row);
void mad_rows_free(struct mad_rows *rows); /* but not the list */
