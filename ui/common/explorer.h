/* What every view shares. */
#pragma once

#include "job/command.h"
#include "ui/common/troubles.h"
#include "ui/common/view.h"
#include "ui/pane/sort_menu.h"
#include "ui/screen/keyboard.h"

/* Where Esc returns to. */
struct step_back {
	struct view *view;
	struct place place;
};

struct explorer {
	struct session *session;
	struct fabric *fabric;
	struct keyboard keyboard;
	struct sort_menu sort_menu;

	/* The loop's own. Views do not see inside them. */
	struct timeline *timeline;
	struct writing *writing;
	struct slurm_wait *slurm_wait;

	struct view *tabs[TAB_COUNT]; /* each made when it is first shown */
	struct view *view;
	VEC(struct step_back) trail;
	VEC(struct view *) retired; /* left, and closed once they have written their files */
	struct page *problems;	    /* always running, for the header and the marks */
	struct troubles troubles;
	struct jump pinned;	/* the node or port that pages compare with; or nowhere */
	bool follows_recording; /* the shown round is the last, and stays so */

	struct text message; /* shown until the next key */
	enum tone message_tone;
	struct text help;
	port_list in_view, counters_in_view; /* of the second, PortInfo is not read */
	int64_t focus_due_us;
	struct box tab_boxes[TAB_COUNT];
	size_t switch_count, host_count, unnamed_count, cable_count;
	uint64_t events_seen;
	unsigned scope_changes; /* so that each page knows to begin again */
	bool scope_was_told;
	char *awaited_target; /* see ui/go_to.h */
	bool dirty, quitting;
};

static inline int64_t
explorer_interval_us(const struct explorer *explorer)
{
	return explorer->session->settings.watching.interval_us;
}

/* A message under the view, until the next key. */
void explorer_say(struct explorer *explorer, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3);
/* While drawing: the port is in view, so it is to be read every interval. */
void explorer_watch(struct explorer *explorer, struct port *port);
void explorer_set_interval(struct explorer *explorer, int64_t interval_us);
/* TAB_COUNT if the view is no tab's. */
enum tab explorer_tab_of(const struct explorer *explorer, const struct view *view);
bool explorer_is_tab(const struct explorer *explorer, const struct view *view);
