#include "ui/help_view.h"

#include "command/help.h"
#include "command/table.h"
#include "ui/common/page.h"
#include "ui/own_commands.h"
#include "ui/views/page_view.h"

static void
add_start(struct report *report)
{
	report_heading(report, "Start here");
	report_term(report, KEY_NAME_WIDTH, "Browse",
		    "arrows move, Enter follows, Esc goes back, / finds a node");
	report_term(report, KEY_NAME_WIDTH, "Open a port",
		    "Right opens a node; ] turns the pages, x shows the bytes");
	report_term(report, KEY_NAME_WIDTH, "Decode a MAD",
		    "paste it anywhere; an NCCL or UCX error is explained too");
	report_term(report, KEY_NAME_WIDTH, "Watch counters",
		    "2 lists every port by its traffic; 3 tells what is wrong");
}

static void
add_keys(struct report *report, const struct explorer *explorer)
{
	enum tab tab = explorer_tab_of(explorer, explorer->view);

	if (tab == TAB_FABRIC)
		keys_add_help(report, KEYS_OF_FABRIC);
	else if (tab == TAB_TOP)
		keys_add_help(report, KEYS_OF_TOP);
	else if (tab == TAB_PROBLEMS)
		keys_add_help(report, KEYS_OF_PROBLEMS);
	else if (tab == TAB_ROUTES)
		keys_add_help(report, KEYS_OF_ROUTES);
	else if (tab == TAB_MADS)
		keys_add_help(report, KEYS_OF_MADS);
	/* The live demo has a past to step into. */
	if (explorer->fabric->past || (tab == TAB_EVENTS && explorer->session->settings.demo))
		keys_add_help(report, KEYS_OF_TIME);
	keys_add_help(report, KEYS_OF_ANY_VIEW);
}

static void
add_diags_command(struct report *report, const struct explorer *explorer)
{
	const struct page *page = view_page(explorer->view);
	struct text line = { 0 };

	if (!page || !page->job || !page->job->diags_command)
		return;
	job_describe_diags_command(page->job, &line);
	report_line(report, TONE_DIM, "That page in infiniband-diags: %s", line.data);
	text_free(&line);
}

static void
add_command_names(struct report *report)
{
	struct text names = { 0 };

	for (size_t i = 0; command_at(i); i++) {
		text_separate(&names, " ");
		text_add(&names, command_at(i)->name);
	}
	report_heading(report, "Commands follow a colon, and :help describes them");
	report_line(report, TONE_PLAIN, "%s", names.data);
	text_free(&names);
}

struct view *
help_view_of_keys(struct explorer *explorer)
{
	struct report report = { .title = "Help" };

	vec_each (note, &explorer->session->notes)
		report_note(&report, "%s", *note);
	add_diags_command(&report, explorer);
	add_start(&report);
	add_keys(&report, explorer);
	add_command_names(&report);
	report_line(&report, TONE_PLAIN, "%s", "");
	report_line(&report, TONE_PLAIN,
		    "X marks an error and ! a warning; 39/40 counts the ports with a cable.");
	return page_view_new(explorer, page_of_report(explorer, &report));
}

struct view *
help_view_of_commands(struct explorer *explorer)
{
	struct report report = { .title = "Commands" };

	help_add_commands(&report);
	own_commands_add_help(&report);
	return page_view_new(explorer, page_of_report(explorer, &report));
}
