#include "ui/screen/keys.h"

#include <curses.h>

#include "ui/screen/keyboard.h"

#define CONTROL(letter) ((letter)&0x1f)

struct binding {
	enum action action;
	int keys[6];
	const char *shown, *help; /* NULL if another line speaks for it, or it needs none */
};

/* A key has its action wherever it is pressed. One that a view uses in its own way is bound once.
 */
/* clang-format off */
static const struct binding anywhere[] = {
	{ ACTION_UP, { KEY_UP, 'k', CONTROL('P') }, "Arrows", "move, or open and close; PgDn, End and vi's keys work too" },
	{ ACTION_DOWN, { KEY_DOWN, 'j', CONTROL('N') }, NULL, NULL },
	{ ACTION_PAGE_UP, { KEY_PPAGE, CONTROL('B'), CONTROL('U') }, NULL, NULL },
	{ ACTION_PAGE_DOWN, { KEY_NPAGE, CONTROL('F'), CONTROL('D') }, NULL, NULL },
	{ ACTION_FIRST, { KEY_HOME, 'g' }, NULL, NULL },
	{ ACTION_LAST, { KEY_END, 'G' }, NULL, NULL },
	{ ACTION_LEFT, { KEY_LEFT, 'h' }, NULL, NULL },
	{ ACTION_RIGHT, { KEY_RIGHT, 'l' }, NULL, NULL },
	{ ACTION_FOLLOW, { '\r', '\n', KEY_ENTER }, "Enter, Esc", "follow what is selected; drop the filter, or go back" },
	{ ACTION_BACK, { KEY_ESCAPE, KEY_BACKSPACE, 0x7f, CONTROL('H') }, NULL, NULL },
	{ ACTION_VIEW, { '1', '2', '3', '4', '5', '6' }, "1-6, [ ], Tab", "go to a view; turn its pages; go to its next pane" },
	{ ACTION_PREVIOUS_PAGE, { '[' }, NULL, NULL },
	{ ACTION_NEXT_PAGE, { ']' }, NULL, NULL },
	{ ACTION_NEXT_PANE, { '\t' }, NULL, NULL },
	{ ACTION_PREVIOUS_PANE, { KEY_BTAB }, NULL, NULL },
	{ ACTION_SEARCH, { '/' }, "/", "filter by words, or as in load>50% and port=3" },
	{ ACTION_SORT, { 's' }, "s", "sort, as a click on a heading does" },
	{ ACTION_SCOPE, { 'S' }, "S", "narrow every view to a host list or a Slurm job" },
	{ ACTION_COMMAND, { ':' }, ":", "type a command or a node; Tab completes, Ctrl-R searches" },
	{ ACTION_REFRESH, { 'r', KEY_F(5) }, "r", "read again, and mark what changed with *" },
	{ ACTION_PAUSE, { ' ' }, "Space, + -", "pause all sending; lengthen or shorten the interval" },
	{ ACTION_SLOWER, { '+', '=' }, NULL, NULL },
	{ ACTION_FASTER, { '-' }, NULL, NULL },
	{ ACTION_COPY, { 'y' }, "y, w", "copy the selected value; write the page to a file" },
	{ ACTION_WRITE, { 'w' }, NULL, NULL },
	{ ACTION_QUIT, { 'q', CONTROL('C'), KEY_F(10) }, "q", "quit" },
	{ ACTION_HELP, { '?', KEY_F(1) }, NULL, NULL },
	{ ACTION_REDRAW, { CONTROL('L') }, NULL, NULL },
	{ ACTION_SUSPEND, { CONTROL('Z') }, NULL, NULL },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding in_fabric[] = {
	{ ACTION_NEXT_MATCH, { 'n' }, "/, n", "find a node, and the next; on the map, the next problem" },
	{ ACTION_SORT, { 0 }, "s", "colour the map; list a port's fields in wire order" },
	{ ACTION_THIS_END, { 'e' }, "e", "open this end of a cable; Enter opens the far end" },
	{ ACTION_BYTES, { 'x' }, NULL, NULL },
	{ ACTION_PIN, { 'c' }, "c", "pin a port or a node, to compare others with it" },
	{ ACTION_SURVEY, { 'u' }, "u", "survey the selected field across the fabric" },
	{ ACTION_ROUTE, { 'p' }, "p", "show the path to another node, and its share of each link" },
	{ ACTION_IMPACT, { 'I' }, "I", "show what depends on the cable or switch: whom to drain" },
	{ ACTION_ZOOM, { 'z' }, "z", "give the whole screen to the page" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding in_top[] = {
	{ ACTION_GROUP, { 'o' }, "o", "one row for each port, host, switch, Slurm job or cable" },
	{ ACTION_SPAN, { 't' }, "t", "rates, amounts since the zero point, or totals" },
	{ ACTION_ZERO_POINT, { 'b' }, "b", "make now the zero point; no device is cleared" },
	{ ACTION_HEAT_MAP, { 'm' }, "m", "the heat map" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding in_problems[] = {
	{ ACTION_ACKNOWLEDGE, { 'a' }, "a", "acknowledge a finding, so that it stops counting" },
	{ ACTION_IMPACT, { 0 }, "I", "show what depends on its cable or switch" },
	{ ACTION_DIFF, { 'd' }, "d", "show what has changed since a snapshot" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding in_routes[] = {
	{ ACTION_ROUTE, { 0 }, "p", "show the path between two nodes, and its share of each link" },
	{ ACTION_ACKNOWLEDGE, { 0 }, "a", "acknowledge a finding, so that it stops counting" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding among_mads[] = {
	{ ACTION_ROUTE, { 0 }, "p", "go to the pair: the reply, or the request" },
	{ ACTION_GROUP, { 0 }, "o", "list only its transaction, transfer or connection" },
	{ ACTION_NEXT_MATCH, { 0 }, "n", "go to the next failure: X is refused, ! got no reply" },
	{ ACTION_SEARCH, { 0 }, "/", "filter by words (leaf01 port 3 set) or fields (Lid=10)" },
	{ ACTION_THIS_END, { 0 }, "e", "open the node that is asked, or that answers" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};

static const struct binding replaying[] = {
	{ ACTION_EARLIER, { ',' }, ", .", "step back or on by one round" },
	{ ACTION_LATER, { '.' }, NULL, NULL },
	{ ACTION_PREVIOUS_EVENT, { '<' }, "< >", "go to the previous or next event" },
	{ ACTION_NEXT_EVENT, { '>' }, NULL, NULL },
	{ ACTION_TO_TIME, { '@' }, "@, { }", "go to a time; to the start, or to the end and follow" },
	{ ACTION_TO_START, { '{' }, NULL, NULL },
	{ ACTION_TO_END, { '}' }, NULL, NULL },
	{ ACTION_PAUSE, { 0 }, "Space, + -", "play or pause; play slower or faster" },
	{ ACTION_DIFF, { 0 }, "d", "mark this moment; at another, compare the two" },
	{ ACTION_NONE, { 0 }, NULL, NULL },
};
/* clang-format on */

static const struct {
	const char *title;
	const struct binding *bindings;
} groups[KEY_GROUP_COUNT] = {
	[KEYS_OF_FABRIC] = { "Keys in Fabric", in_fabric },
	[KEYS_OF_TOP] = { "Keys in Top", in_top },
	[KEYS_OF_PROBLEMS] = { "Keys in Problems", in_problems },
	[KEYS_OF_ROUTES] = { "Keys in Routes", in_routes },
	[KEYS_OF_TIME] = { "Keys for a recording", replaying },
	[KEYS_OF_MADS] = { "Keys in MADs", among_mads },
	[KEYS_OF_ANY_VIEW] = { "Keys in any view", anywhere },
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
keys_add_help(struct report *report, enum key_group group)
{
	report_heading(report, groups[group].title);
	for (const struct binding *binding = groups[group].bindings; binding->action; binding++)
		if (binding->shown)
			report_term(report, KEY_NAME_WIDTH, binding->shown, binding->help);
}
