/* Going from view to view, and back. */
#include <string.h>

#include "fabric/names.h"
#include "ui/page.h"
#include "ui/views/fabric_pages.h"

enum { LONGEST_TRAIL = 200 };

struct view *
explorer_tab(struct explorer *explorer, size_t tab)
{
	struct view **view = &explorer->tabs[tab];

	if (!*view && tab == TAB_FABRIC)
		*view = fabric_view_new(explorer);
	else if (!*view && tab == TAB_TOP)
		*view = top_view_new(explorer, page_of_line(explorer, "top"));
	else if (!*view)
		*view = tab_view_new(explorer, tab);
	return *view;
}

/* A view is closed only once the loop has left it, since its own code may be what led here. */
static void
retire(struct explorer *explorer, struct view *view)
{
	for (size_t tab = 0; tab < TAB_COUNT; tab++)
		if (view == explorer->tabs[tab])
			return;
	vec_push(&explorer->retired, view);
}

/* A command that writes a file goes on to its end, even if nobody looks. */
int64_t
explorer_close_retired(struct explorer *explorer)
{
	int64_t due_us = INT64_MAX;
	size_t kept = 0;

	vec_each (each, &explorer->retired) {
		struct view *view = *each;
		struct page *page = view->ops->page(view);

		if (page && page->job && page->job->call.command->writes_file &&
		    !page->has_finished && !explorer->quitting) {
			int64_t next_us = page_tick(page);

			if (page->state == RUN_FAILED)
				explorer_say(explorer, TONE_ERROR, "%s", page->job->err.message);
			else if (page->has_finished)
				explorer_say(explorer, TONE_GOOD, "Finished: %s", page->title);
			if (page->state != RUN_FAILED && !page->has_finished) {
				due_us = MIN(due_us, next_us);
				explorer->retired.items[kept++] = view;
				continue;
			}
		}
		view->ops->close(view);
	}
	explorer->retired.count = kept;
	return due_us;
}

static void
forget_trail(struct explorer *explorer)
{
	vec_each (step, &explorer->trail)
		retire(explorer, step->view);
	explorer->trail.count = 0;
	if (explorer->view)
		retire(explorer, explorer->view);
}

void
explorer_go_to_tab(struct explorer *explorer, size_t tab)
{
	forget_trail(explorer);
	explorer->view = explorer_tab(explorer, tab);
}

void
explorer_push(struct explorer *explorer, struct view *view)
{
	if (explorer->trail.count == LONGEST_TRAIL) {
		retire(explorer, explorer->trail.items[0].view);
		memmove(explorer->trail.items, explorer->trail.items + 1,
			--explorer->trail.count * sizeof *explorer->trail.items);
	}
	vec_push(&explorer->trail,
		 (struct step_back){ explorer->view,
				     fabric_view_place(explorer->tabs[TAB_FABRIC]) });
	explorer->view = view;
}

bool
explorer_go_back(struct explorer *explorer)
{
	if (!explorer->trail.count)
		return false;

	struct step_back step = explorer->trail.items[--explorer->trail.count];

	if (step.view == explorer->tabs[TAB_FABRIC])
		fabric_view_go(step.view, step.place, true);
	retire(explorer, explorer->view);
	explorer->view = step.view;
	return true;
}

void
explorer_go_to_node(struct explorer *explorer, struct node *node, struct port *port)
{
	explorer_push(explorer, explorer->tabs[TAB_FABRIC]);
	fabric_view_go(explorer->view, (struct place){ .node = node, .port = port }, false);
}

static void
go_to_page(struct explorer *explorer, struct port *port, size_t page)
{
	explorer_push(explorer, explorer->tabs[TAB_FABRIC]);
	fabric_view_go(explorer->view,
		       (struct place){ .node = port->node, .port = port, .page = page }, true);
}

void
explorer_go_to_counters(struct explorer *explorer, struct port *port)
{
	go_to_page(explorer, port, PAGE_COUNTERS);
}

bool
explorer_jump(struct explorer *explorer, struct jump place)
{
	struct node *node;
	struct port *port;

	if (place.round) {
		explorer->timeline.playing = false;
		timeline_go_to_round(explorer, place.round);
	}
	if (!fabric_locate(explorer->fabric, place, &node, &port)) {
		if (place.kind)
			explorer_say(explorer, TONE_PLAIN, "That is not a node of this fabric.");
		return false;
	}
	if (port && place.to_cable)
		go_to_page(explorer, port, PAGE_CABLE);
	else if (port && place.to_counters)
		explorer_go_to_counters(explorer, port);
	else
		explorer_go_to_node(explorer, node, port);
	return true;
}

void
explorer_close_views(struct explorer *explorer)
{
	forget_trail(explorer);
	explorer_close_retired(explorer);
	for (size_t tab = 0; tab < TAB_COUNT; tab++)
		if (explorer->tabs[tab])
			explorer->tabs[tab]->ops->close(explorer->tabs[tab]);
	vec_free(&explorer->trail);
	vec_free(&explorer->retired);
}
