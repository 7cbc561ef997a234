#include "ui/help_view.h"

#include "command/help.h"
#include "ui/common/page.h"
#include "ui/own_commands.h"
#include "ui/views/page_view.h"

static enum key_group
keys_of_present_view(const struct explorer *explorer)
{
	static const enum key_group of_tab[TAB_COUNT + 1] = {
		[TAB_FABRIC] = KEYS_OF_FABRIC,	   [TAB_TOP] = KEYS_OF_TOP,
		[TAB_PROBLEMS] = KEYS_OF_FINDINGS, [TAB_ROUTES] = KEYS_OF_FINDINGS,
		[TAB_EVENTS] = KEYS_OF_TIME,	   [TAB_MADS] = KEYS_OF_MADS,
		[TAB_COUNT] = KEYS_OF_ANY_VIEW,
	};

	return of_tab[explorer_tab_of(explorer, explorer->view)];
}

struct view *
help_view_new(struct explorer *explorer)
{
	struct report report = { .title = "Help" };

	vec_each (note, &explorer->session->notes)
		report_note(&report, "%s", *note);
	report_heading(&report, "Start here");
	report_term(&report, KEY_NAME_WIDTH, "Browse",
		    "arrows move, Enter follows, Esc goes back, / finds a node");
	report_term(&report, KEY_NAME_WIDTH, "Open a port",
		    "Right opens a node; ] turns the pages, x shows the bytes");
	report_term(&report, KEY_NAME_WIDTH, "Decode a MAD", "paste it, anywhere");
	report_term(&report, KEY_NAME_WIDTH, "Watch counters",
		    "2 lists every port by its traffic; 3 tells what is wrong");
	keys_add_help(&report, keys_of_present_view(explorer));
	report_line(&report, TONE_PLAIN, "%s", "");
	report_line(&report, TONE_PLAIN,
		    "X marks an error and ! a warning; 39/40 counts the ports with a cable. "
		    "These commands follow a colon:");

	own_commands_add_help(&report);
	help_add_commands(&report);
	return page_view_new(explorer, page_of_report(explorer, &report));
}
