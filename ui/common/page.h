/* A command running in the explorer, with the pane that shows its answer. */
#pragma once

#include "ui/common/explorer.h"
#include "ui/pane/pane.h"

struct page {
	struct explorer *explorer;
	struct job *job;      /* NULL if the report is fixed */
	struct report report; /* the fixed one, or a failure's message */
	struct pane pane;
	char *title;
	const char *settled_node_filter; /* as it was before the search that is being typed */
	bool settled_searches;		 /* job->searches, as it was for that FILTER */
	char *waiting_search; /* typed, and to become the FILTER at search_due_us; or NULL */
	int64_t search_due_us;
	enum run state;
	bool has_finished, refreshing, filtering, filter_was_typed;
	bool shown, has_focus; /* as of its latest drawing */
	unsigned steps;
	unsigned scope_changes; /* the explorer's, at the latest step */
	int64_t moment_us;	/* that a recording showed at the latest step */
	int64_t read_us;	/* when what it shows was read */
	int64_t stepped_us, cost_us, not_before_us;
	uint64_t revision, finished; /* of the fabric and its scheduler, at the latest step */
};

/* Takes over `call`, or `report`. */
struct page *page_new(struct explorer *explorer, struct invocation *call);
struct page *page_of_report(struct explorer *explorer, struct report *report);
/* A line that does not parse gives a page that says why. */
struct page *page_of_line(struct explorer *explorer, const char *line);
void page_free(struct page *page);

/* Frees the answer, which the next tick works out again. */
void page_drop_answer(struct page *page);
void page_step(struct page *page);
/* Runs the command with this FILTER, unless it is half typed. `searches` is for job->searches. */
void page_set_node_filter(struct page *page, const char *words, bool searches);
/* No answer may rest on the counters while they are a mix of two moments. */
bool page_awaits_seek(const struct page *page);
/* If a recording has moved to another moment, the report is made again at once. */
void page_catch_up(struct page *page);
int64_t page_tick(struct page *page); /* returns when it next wants to be called */

bool page_holds_a_mad(const struct page *page);
/* Whether its command has a file still to write. It goes on, even if nobody looks. */
bool page_is_writing(const struct page *page);
bool page_filters_nodes(const struct page *page);	  /* its command takes a FILTER */
const char *page_current_filter(const struct page *page); /* or NULL */
const char *page_node_filter(const struct page *page);	  /* the same, if it is a FILTER of nodes */
/* Sets an option of the command, which takes effect at once. `value` is static, or NULL for none.
 */
void page_set_option(struct page *page, const char *name, const char *value);

void page_draw(struct page *page, struct box box, bool focused);
/* For the frame's corner: progress, the filter and the position. */
void page_status(const struct page *page, struct text *out);
const char *page_title(const struct page *page);
