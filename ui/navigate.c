/* Going from view to view, and back. */
#include <string.h>

#include "fabric/names.h"
#include "ui/page.h"
#include "ui/views/fabric_pages.h"

/* An answer may take tens of megabytes, so older steps work theirs out again when they are shown.
 */
enum { LONGEST_TRAIL = 200, STEPS_THAT_KEEP_ANSWERS = 4 };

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

bool
explorer_is_tab(const struct explorer *explorer, const struct view *view)
{
	for (size_t tab = 0; tab < TAB_COUNT; tab++)
		if (view == explorer->tabs[tab])
			return true;
	return false;
}

/* A view is closed only once the loop has left it, since its own code may be what led here. */
static void
retire(struct explorer *explorer, struct view *view)
{
	if (!explorer_is_tab(explorer, view))
		vec_push(&explorer->retired, view);
}

void
explorer_close_retired(struct explorer *explorer)
{
	size_t kept = 0;

	vec_each (each, &explorer->retired) {
		struct view *view = *each;

		if (!explorer->quitting && page_is_writing(view->ops->page(view)))
			explorer->retired.items[kept++] = view;
		else
			view->ops->close(view);
	}
	explorer->retired.count = kept;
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
	if (explorer->trail.count <= STEPS_THAT_KEEP_ANSWERS)
		return;

	struct view *old = (vec_last(&explorer->trail) - STEPS_THAT_KEEP_ANSWERS)->view;

	if (!explorer_is_tab(explorer, old))
		page_drop_answer(old->ops->page(old));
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
	if (!explorer_is_tab(explorer, step.view))
		page_tick(step.view->ops->page(step.view));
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

static void
go_to_field(struct explorer *explorer, struct node *node, struct port *port, struct jump place)
{
	explorer_push(explorer, explorer->tabs[TAB_FABRIC]);
	fabric_view_go(explorer->view,
		       (struct place){ node, port, fabric_pages_of_attribute(place.attribute),
				       .page_has_focus = true },
		       true);

	struct pane *pane = &explorer->view->ops->page(explorer->view)->pane;

	pane->pin = PIN_START;
	pane->sought_field = place.field;
	pane_settle_cursor(pane);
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
	if (place.attribute)
		go_to_field(explorer, node, port, place);
	else if (port && place.to_cable)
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
