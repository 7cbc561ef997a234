#include "ui/screen/keys.h"

#include <curses.h>

#include "ui/screen/keyboard.h"

#define CONTROL(letter) ((letter)&0x1f)

struct binding {
	enum action action;
	int keys[6];
	const char *shown, *help; /* NULL if the line above speaks for it */
};

/* clang-format off */
static const struct binding moving[] = {
	{ ACTION_UP, { KEY_UP, 'k', CONTROL('P') }, "Up Down, k j", "move; so does the mouse" },
	{ ACTION_DOWN, { KEY_DOWN, 'j', CONTROL('N') }, NULL, NULL },
	{ ACTION_PAGE_UP, { KEY_PPAGE, CONTROL('B'), CONTROL('U') }, "PgUp PgDn", "move by a screen" },
	{ ACTION_PAGE_DOWN, { KEY_NPAGE, CONTROL('F'), CONTROL('D') }, NULL, NULL },
	{ ACTION_FIRST, { KEY_HOME, 'g' }, "Home End, g G", "go to the first or last line, and stay there" },
	{ ACTION_LAST, { KEY_END, 'G' }, NULL, NULL },
	{ ACTION_LEFT, { KEY_LEFT, 'h' }, "Left Right, h l", "close or open a node or a group; elsewhere, turn the page" },
	{ ACTION_RIGHT, { KEY_RIGHT, 'l' }, NULL, NULL },
	{ ACTION_PREVIOUS_PAGE, { '[' }, "[ ]", "turn the page: Links, PortInfo, Counters and so on" },
	{ ACTION_NEXT_PAGE, { ']' }, NULL, NULL },
	{ ACTION_NEXT_PANE, { '\t' }, "Tab", "go to the next pane" },
	{ ACTION_PREVIOUS_PANE, { KEY_BTAB }, NULL, NULL },
	{ ACTION_FOLLOW, { '\r', '\n', KEY_ENTER }, "Enter", "follow a cable, a LID, a finding, a hop or a MAD" },
	{ ACTION_THIS_END, { 'e' }, "e", "on a port's row, open this end of the cable" },
	{ ACTION_BACK, { KEY_ESCAPE, KEY_BACKSPACE, 0x7f, CONTROL('H') }, "Esc, Backspace", "drop the filter, or go back, and at last to the map" },
	{ ACTION_VIEW, { '1', '2', '3', '4', '5', '6' }, "1 to 6", "go to a view" },
	{ ACTION_SEARCH, { '/' }, "/", "find a node; filter a list by words, or as in load>50% and port=3" },
	{ ACTION_NEXT_MATCH, { 'n' }, "n", "go to the next node that matched; on the map, to the next problem" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding looking[] = {
	{ ACTION_COMMAND, { ':' }, ":", "type a command, or paste a MAD; Tab completes, Ctrl-R searches" },
	{ ACTION_BYTES, { 'x' }, "x", "show the bytes behind the selected field" },
	{ ACTION_REFRESH, { 'r', KEY_F(5) }, "r", "refresh: read again, and mark what changed with *" },
	{ ACTION_ZOOM, { 'z' }, "z", "zoom: give the whole screen to the page" },
	{ ACTION_ROUTE, { 'p' }, "p", "show the route from the selected node to another" },
	{ ACTION_IMPACT, { 'I' }, "I", "impact: show what depends on the selected cable" },
	{ ACTION_DIFF, { 'd' }, "d", "show what has changed since a snapshot" },
	{ ACTION_ACKNOWLEDGE, { 'a' }, "a", "acknowledge the selected finding, so that it stops counting" },
	{ ACTION_SCOPE, { 'S' }, "S", "narrow every view to a host list or a Slurm job" },
	{ ACTION_PIN, { 'c' }, "c", "compare: pin a port or a node, to see it beside the selected one" },
	{ ACTION_SURVEY, { 'u' }, "u", "survey the selected field: its values across the fabric" },
	{ ACTION_WIRE_ORDER, { 'W' }, "W", "list all of a port's fields, in their order on the wire" },
	{ ACTION_PASTE_MODE, { 'v' }, "v", "take everything up to Ctrl-D as one paste" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding watching[] = {
	{ ACTION_PAUSE, { ' ' }, "Space", "pause or resume; while paused, nothing is sent unasked" },
	{ ACTION_SLOWER, { '+', '=' }, "+ -", "lengthen or shorten the interval" },
	{ ACTION_FASTER, { '-' }, NULL, NULL },
	{ ACTION_ZERO_POINT, { 'b' }, "b", "set the zero point: count from now; nothing on a device is cleared" },
	{ ACTION_SPAN, { 't' }, "t", "in Top: rates, amounts since the zero point, or totals" },
	{ ACTION_SORT, { 's' }, "s", "sort a table, as a click on a heading does; or colour a map" },
	{ ACTION_GROUP, { 'o' }, "o", "in Top: one row for each port, host, switch or Slurm job" },
	{ ACTION_HEAT_MAP, { 'm' }, "m", "in Top: the heat map" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding among_mads[] = {
	{ ACTION_ROUTE, { 0 }, "p", "go to the pair: a request's reply, or a reply's request" },
	{ ACTION_GROUP, { 0 }, "o", "list only the conversation: a transaction, a transfer or a connection" },
	{ ACTION_NEXT_MATCH, { 0 }, "n", "go to the next failure: X is a refusal, and ! got no reply" },
	{ ACTION_SEARCH, { 0 }, "/", "filter by words (leaf01 port 3 set), or by any field (Lid=10 or took>1ms)" },
	{ ACTION_THIS_END, { 0 }, "e", "open the node that is asked, or that answers" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding replaying[] = {
	{ ACTION_EARLIER, { ',' }, ", .", "step back or on by one round; the demo has a past too" },
	{ ACTION_LATER, { '.' }, NULL, NULL },
	{ ACTION_PREVIOUS_EVENT, { '<' }, "< >", "go to the previous or next event" },
	{ ACTION_NEXT_EVENT, { '>' }, NULL, NULL },
	{ ACTION_TO_START, { '{' }, "{ }", "go to the start, or to the end and follow the recorder" },
	{ ACTION_TO_END, { '}' }, NULL, NULL },
	{ ACTION_TO_TIME, { '@' }, "@", "go to a time, such as 03:00 or -2h" },
	{ ACTION_PAUSE, { 0 }, "Space, + -", "play or pause; play slower or faster" },
	{ ACTION_DIFF, { 0 }, "d", "mark this moment; at another, compare the two" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding others[] = {
	{ ACTION_COPY, { 'y' }, "y", "copy the selected value to the clipboard" },
	{ ACTION_WRITE, { 'w' }, "w", "write the page to a file: text, .json or .csv" },
	{ ACTION_DIAGS_COMMAND, { 'i' }, "i", "show the infiniband-diags command that gives the same data" },
	{ ACTION_HELP, { '?', KEY_F(1) }, "?", "this help" },
	{ ACTION_REDRAW, { CONTROL('L') }, "Ctrl-L", "draw the screen again" },
	{ ACTION_SUSPEND, { CONTROL('Z') }, "Ctrl-Z", "suspend" },
	{ ACTION_QUIT, { 'q', CONTROL('C'), KEY_F(10) }, "q, Ctrl-C", "quit" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};
/* clang-format on */

static const struct {
	const char *title;
	const struct binding *bindings;
} groups[] = {
	{ "Keys for moving", moving },	       { "Keys for looking closer", looking },
	{ "Keys for watching", watching },     { "Keys for MADs", among_mads },
	{ "Keys for a recording", replaying }, { "Other keys", others },
};

enum action
keys_action(int key)
{
	for (size_t group = 0; key && group < COUNT(groups); group++)
		for (const struct binding *binding = groups[group].bindings; binding->action;
		     binding++)
			for (size_t i = 0; i < COUNT(binding->keys); i++)
				if (binding->keys[i] == key)
					return binding->action;
	return ACTION_NONE;
}

void
keys_add_help(struct report *report)
{
	for (size_t group = 0; group < COUNT(groups); group++) {
		report_heading(report, groups[group].title);

		for (const struct binding *binding = groups[group].bindings; binding->action;
		     binding++)
			if (binding->shown)
				report_term(report, KEY_NAME_WIDTH, binding->shown, binding->help);
	}
}
