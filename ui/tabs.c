#include "ui/tabs.h"

#include "ui/views/fabric_view.h"
#include "ui/views/mads_view.h"
#include "ui/views/page_view.h"
#include "ui/views/top_view.h"

static struct view *
open_top(struct explorer *explorer)
{
	return top_view_new(explorer, page_of_line(explorer, "top"));
}

static struct page *
open_problems(struct explorer *explorer)
{
	return explorer->problems;
}

static struct page *
open_changes(struct explorer *explorer)
{
	struct report report = { 0 };

	if (explorer->session->baseline)
		return page_of_line(explorer, "diff");
	report_line(&report, TONE_PLAIN,
		    "There is nothing to compare with yet. Press d and name a snapshot, or "
		    "start with --baseline FILE to see the changes in place. :save FILE "
		    "makes a snapshot.");
	return page_of_report(explorer, &report);
}

static struct page *
open_worst_cables(struct explorer *explorer)
{
	if (explorer->fabric->past)
		return page_of_line(explorer, "top --group cable --since -7d");
	return page_of_line(explorer, "top --group cable --show totals");
}

/* A tab has a view of its own, or else a set of pages. */
/* clang-format off */
static const struct {
	const char *title;
	struct view *(*open)(struct explorer *explorer);
	struct page_set set;
} tabs[TAB_COUNT] = {
	[TAB_FABRIC] = { "Fabric", .open = fabric_view_new },
	[TAB_TOP] = { "Top", .open = open_top },
	[TAB_PROBLEMS] = { "Problems", .set = {
		.pages = { { "Problems", .open = open_problems },
			   [PROBLEMS_PAGE_CHANGES] = { "Changes", .open = open_changes,
				.hints = "Enter follow|d diff|[ ] page|/ filter|r refresh" },
			   { "Worst cables", .open = open_worst_cables,
				.hints = "Enter open|s sort|[ ] page|/ filter|w write" } },
		.hints = "Enter follow|a acknowledge|Tab evidence|[ ] page|d diff|/ filter|r refresh" } },
	[TAB_ROUTES] = { "Routes", .set = {
		.pages = { { "Audit", .command = "routes" },
			   { "Partitions", .command = "partitions" },
			   { "Multicast", .command = "multicast" },
			   { "Managers", .command = "managers" } },
		.hints = "p route from A to B|[ ] page|Enter follow|/ filter" } },
	[TAB_EVENTS] = { "Events", .set = {
		.pages = { { "Incidents", .command = "events" },
			   { "Events", .command = "events --all" } },
		.hints = "Enter open|[ ] page|/ filter|Space pause",
		.follows_moment = true } },
	[TAB_MADS] = { "MADs", .open = mads_view_new },
};
/* clang-format on */

const char *
tabs_title(enum tab tab)
{
	return tabs[tab].title;
}

struct view *
tabs_view(struct explorer *explorer, enum tab tab)
{
	struct view **view = &explorer->tabs[tab];

	if (!*view && tabs[tab].open)
		*view = tabs[tab].open(explorer);
	else if (!*view)
		*view = page_view_of_set(explorer, &tabs[tab].set);
	return *view;
}
