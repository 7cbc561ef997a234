/* The explorer: what every view shares, and what a view must provide. */
#pragma once

#include "job/command.h"
#include "ui/screen/draw.h"
#include "ui/screen/keyboard.h"
#include "ui/screen/keys.h"
#include "ui/slurm_wait.h"
#include "ui/sort_menu.h"
#include "ui/timeline.h"
#include "ui/writing.h"

struct explorer;
struct page;
struct view;

/* All but point_at and search are required. */
struct view_ops {
	void (*draw)(struct view *view, struct box box);
	bool (*act)(struct view *view, enum action action); /* false if it means nothing here */
	void (*click)(struct view *view, int y, int x);
	void (*point_at)(struct view *view, int y, int x); /* before the wheel moves the cursor */
	int64_t (*tick)(struct view *view); /* returns when it next wants to be called */
	struct page *(*page)(struct view *view);
	/* Called as the words are typed, and then with how it ended. Without it, `/` filters the
	 * page. */
	void (*search)(struct view *view, const char *words, bool ended, bool cancelled);
	struct jump (*selection)(struct view *view);
	const char *(*hints)(struct view *view); /* "key what|key what" */
	void (*close)(struct view *view);
};

struct view {
	const struct view_ops *ops;
	struct explorer *explorer;
	int help_lines; /* the most that it has needed, so that the panes keep their size */
};

enum {
	TAB_FABRIC,
	TAB_TOP,
	TAB_PROBLEMS,
	TAB_ROUTES,
	TAB_EVENTS,
	TAB_TRACE,
	TAB_DECODE,
	TAB_COUNT
};

/* The first pages of the Fabric view. */
enum { PAGE_LINKS, PAGE_PORT_INFO, PAGE_COUNTERS };

enum group_kind {
	GROUP_FABRIC,
	GROUP_POD,
	GROUP_TIER,
	GROUP_GONE,
	GROUP_HOSTS,
	GROUP_UNNAMED,
	GROUP_AGGREGATION,
	GROUP_ROUTERS
};

/* A heading of the tree. All zeroes is the whole fabric. */
struct tree_group {
	enum group_kind kind;
	unsigned tier, pod; /* 0 for none */
};

/* The selection in the Fabric view. */
struct place {
	struct node *node;
	struct port *port; /* NULL for the node as a whole */
	size_t page;
	bool page_has_focus;
	size_t cursor;		 /* within the page */
	struct tree_group group; /* if there is no node */
};

/* Where Esc returns to. */
struct step_back {
	struct view *view;
	struct place place;
};

struct explorer {
	struct session *session;
	struct fabric *fabric;
	struct keyboard keyboard;
	struct timeline timeline;
	struct writing writing;
	struct slurm_wait slurm_wait;
	struct sort_menu sort_menu;

	struct view *tabs[TAB_COUNT]; /* each made when it is first shown */
	struct view *view;
	VEC(struct step_back) trail;
	VEC(struct view *) retired;
	struct page *problems; /* always running, for the header and the marks */
	struct map troubles;   /* ports and nodes with a finding */
	struct arena trouble_words;
	unsigned problem_steps_seen;
	size_t problem_count;
	enum tone problem_tone;
	bool problems_are_known;
	bool some_are_unchecked; /* for want of a reply, or until the watch has reached them */
	bool has_checked_errors; /* a file may hold no counters */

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
	bool dirty, quitting;
};

static inline int64_t
explorer_interval_us(const struct explorer *explorer)
{
	return explorer->session->settings.watching.interval_us;
}

/* Returns the exit status. */
int explorer_run(struct session *session);

void explorer_say(struct explorer *explorer, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3);
void explorer_draw(struct explorer *explorer);
void explorer_take(struct explorer *explorer, const struct input_event *event);
/* While drawing: the port is in view, so it is to be read every interval. */
void explorer_watch(struct explorer *explorer, struct port *port);

/* Navigation. */
struct view *explorer_tab(struct explorer *explorer, size_t tab);
void explorer_go_to_tab(struct explorer *explorer, size_t tab);
void explorer_push(struct explorer *explorer, struct view *view); /* owns it, unless it is a tab */
bool explorer_go_back(struct explorer *explorer);
bool explorer_jump(struct explorer *explorer, struct jump place);
void explorer_go_to_node(struct explorer *explorer, struct node *node, struct port *port);
void explorer_go_to_counters(struct explorer *explorer, struct port *port);
bool explorer_is_tab(const struct explorer *explorer, const struct view *view);
void explorer_close_retired(struct explorer *explorer);
void explorer_close_views(struct explorer *explorer);

/* The prompt's commands. */
void explorer_run_line(struct explorer *explorer, const char *line);
void explorer_decode(struct explorer *explorer, const char *line, const struct text *paste);
const char *after_decode_word(const char *line);     /* NULL unless it starts with that command */
void explorer_tell_scope(struct explorer *explorer); /* its size, or the hosts that are missing */
void explorer_set_interval(struct explorer *explorer, int64_t interval_us);
const char *explorer_command_name(size_t index); /* of those that only the explorer has */
bool explorer_command_takes_file(const char *word);
void explorer_add_command_help(struct report *report);

/* Findings, as marks. */
void troubles_update(struct explorer *explorer);
/* The worst finding at a port, or anywhere on a node; NULL if there is none. */
struct trouble {
	enum tone tone;
	const char *message, *what, *place; /* as in the finding; the last two may be NULL */
	bool is_slow;			    /* the width or speed of the link is at fault */
};
const struct trouble *trouble_at(const struct explorer *explorer, const void *port_or_node);
void troubles_free(struct explorer *explorer);

/* The views. */
struct view *fabric_view_new(struct explorer *explorer);
struct place fabric_view_place(struct view *view);
void fabric_view_go(struct view *view, struct place place, bool restore_page);
const char *fabric_view_host(struct view *view);  /* if a host of several adapters is selected */
int64_t fabric_view_keep_tree(struct view *view); /* returns when to call it again */
struct view *top_view_new(struct explorer *explorer, struct page *page);  /* owns the page */
struct view *page_view_new(struct explorer *explorer, struct page *page); /* owns the page */
struct view *tab_view_new(struct explorer *explorer, size_t tab);
void tab_view_set_page(struct view *view, size_t number, struct page *page); /* and turns to it */
struct view *help_view_new(struct explorer *explorer);
