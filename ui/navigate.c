#include "ui/navigate.h"

#include <string.h>

#include "fabric/names.h"
#include "ui/common/page.h"
#include "ui/pane/pane_cursor.h"
#include "ui/tabs.h"
#include "ui/timeline.h"
#include "ui/views/fabric_pages.h"
#include "ui/views/fabric_view.h"
#include "ui/views/page_view.h"

/* An answer may take tens of megabytes, so older steps drop theirs and work it out again. */
enum { LONGEST_TRAIL = 200, STEPS_THAT_KEEP_ANSWERS = 4 };

/* The loop closes it later, since its command may still have a file to write. */
static void
retire(struct explorer *explorer, struct view *view)
{
	if (!explorer_is_tab(explorer, view))
		vec_push(&explorer->retired, view);
}

void
navigate_close_retired(struct explorer *explorer)
{
	size_t kept = 0;

	vec_each (each, &explorer->retired) {
		struct view *view = *each;

		if (!explorer->quitting && page_is_writing(view_page(view)))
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
navigate_to_tab(struct explorer *explorer, enum tab tab)
{
	forget_trail(explorer);
	explorer->view = tabs_view(explorer, tab);
}

void
navigate_push(struct explorer *explorer, struct view *view)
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
		page_drop_answer(view_page(old));
}

bool
navigate_back(struct explorer *explorer)
{
	if (!explorer->trail.count)
		return false;

	struct step_back step = explorer->trail.items[--explorer->trail.count];

	if (step.view == explorer->tabs[TAB_FABRIC])
		fabric_view_go(step.view, step.place);
	retire(explorer, explorer->view);
	explorer->view = step.view;
	if (!explorer_is_tab(explorer, step.view))
		page_tick(view_page(step.view));
	return true;
}

void
navigate_to_place(struct explorer *explorer, struct place place)
{
	navigate_push(explorer, explorer->tabs[TAB_FABRIC]);
	fabric_view_go(explorer->view, place);
}

static void
go_to_page(struct explorer *explorer, struct port *port, size_t page)
{
	navigate_to_place(explorer,
			  (struct place){ port->node, port, .has_page = true, .page = page });
}

static void
go_to_field(struct explorer *explorer, struct node *node, struct port *port, struct jump jump)
{
	navigate_to_place(explorer,
			  (struct place){ node, port, .has_page = true,
					  .page = fabric_pages_of_attribute(jump.attribute),
					  .page_has_focus = true });

	struct pane *pane = &view_page(explorer->view)->pane;

	pane->pin = PIN_START;
	pane->sought_field = jump.field;
	pane_cursor_settle(pane);
}

static void
follow_jump(struct explorer *explorer, struct jump jump)
{
	struct node *node;
	struct port *port;

	if (jump.round) {
		explorer->timeline->playing = false;
		timeline_go_to_round(explorer, jump.round);
	}
	if (!fabric_locate(explorer->fabric, jump, &node, &port)) {
		if (jump.kind)
			explorer_say(explorer, TONE_PLAIN, "That is not a node of this fabric.");
		return;
	}
	if (jump.attribute)
		go_to_field(explorer, node, port, jump);
	else if (port && jump.to_cable)
		go_to_page(explorer, port, PAGE_CABLE);
	else if (port && jump.to_counters)
		go_to_page(explorer, port, PAGE_COUNTERS);
	else
		navigate_to_place(explorer, (struct place){ .node = node, .port = port });
}

bool
navigate_react(struct explorer *explorer, struct reaction reaction)
{
	switch (reaction.kind) {
	case REACT_IGNORED:
		return false;
	case REACT_DONE:
		break;
	case REACT_JUMP:
		follow_jump(explorer, reaction.jump);
		break;
	case REACT_GO_TO_PLACE:
		navigate_to_place(explorer, reaction.place);
		break;
	case REACT_OPEN_PAGE:
		navigate_push(explorer, page_view_new(explorer, reaction.page));
		break;
	case REACT_OPEN_TAB:
		navigate_push(explorer, tabs_view(explorer, reaction.tab));
		break;
	}
	return true;
}

void
navigate_close_all(struct explorer *explorer)
{
	forget_trail(explorer);
	navigate_close_retired(explorer);
	for (size_t tab = 0; tab < TAB_COUNT; tab++)
		if (explorer->tabs[tab])
			explorer->tabs[tab]->ops->close(explorer->tabs[tab]);
	vec_free(&explorer->trail);
	vec_free(&explorer->retired);
}
