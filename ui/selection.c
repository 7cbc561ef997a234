#include "ui/selection.h"

#include <inttypes.h>

#include "base/parse.h"
#include "command/diagnose/routes.h"
#include "command/options.h"
#include "diagnose/survey_field.h"
#include "fabric/names.h"
#include "ui/commands.h"
#include "ui/common/page.h"
#include "ui/pane/pane_cursor.h"
#include "ui/prompt.h"
#include "ui/screen/terminal.h"
#include "ui/views/evidence.h"
#include "ui/views/fabric_view.h"

static bool
locate_selection(struct explorer *explorer, struct node **node, struct port **port)
{
	return fabric_locate(explorer->fabric, explorer->view->ops->selection(explorer->view), node,
			     port);
}

/* The shortest word that names the node and no other. */
static void
add_target(struct explorer *explorer, struct text *line, const struct node *node)
{
	const char *words[] = { node->host, node->brief_name };
	struct target found;
	struct error err;

	for (size_t i = 0; i < COUNT(words); i++) {
		if (words[i] && words[i][0] != '-' &&
		    target_find(explorer->fabric, words[i], &found, &err) && found.node == node) {
			quote_word(line, words[i]);
			return;
		}
	}
	text_printf(line, "0x%016" PRIx64, node->guid);
}

void
selection_ask_about(struct explorer *explorer, enum action action)
{
	struct text line = { 0 };
	struct node *node;
	struct port *port;
	bool has_node = locate_selection(explorer, &node, &port);
	const char *host = explorer->view == explorer->tabs[TAB_FABRIC]
				   ? fabric_view_host(explorer->view)
				   : NULL;

	text_add(&line, action == ACTION_ROUTE ? "route " : "impact ");
	if (host && action == ACTION_ROUTE)
		quote_word(&line, host);
	else if (has_node)
		add_target(explorer, &line, node);
	if (has_node)
		text_add(&line, " ");
	if (action == ACTION_IMPACT && has_node && (port || is_switch(node))) {
		if (port)
			text_printf(&line, "%u", port->number);
		commands_run_line(explorer, line.data);
	} else {
		prompt_ask(line.data, action == ACTION_ROUTE
					      ? "route FROM TO; Tab completes names."
					      : "impact TARGET [PORT]; Tab completes names.");
	}
	text_free(&line);
}

void
selection_acknowledge(struct explorer *explorer)
{
	struct page *page = view_page(explorer->view);
	const struct finding *finding = page && page->job ? evidence_selected_finding(page) : NULL;
	struct text line = { 0 };

	if (!finding) {
		explorer_say(explorer, TONE_PLAIN, "That key is for a finding: press 3.");
		return;
	}
	text_printf(&line, "ack %s%s ",
		    page->job->call.command == &routes_command ? "--routes " : "", finding->id);
	prompt_ask(line.data, "Type the reason; --until +7d adds an expiry.");
	text_free(&line);
}

void
selection_pin(struct explorer *explorer)
{
	struct view *fabric_view = explorer->tabs[TAB_FABRIC];
	struct page *page = view_page(explorer->view);
	struct place place = { 0 };

	if (explorer->pinned.kind) {
		explorer->pinned = (struct jump){ 0 };
		explorer_say(explorer, TONE_PLAIN, "Nothing is pinned now.");
		return;
	}
	/* The row of a port leads to the far end, and it is the near end that is meant. */
	if (page && page->has_focus && pane_cursor_subject(&page->pane).kind)
		fabric_locate(explorer->fabric, pane_cursor_subject(&page->pane), &place.node,
			      &place.port);
	else if (explorer->view == fabric_view)
		place = fabric_view_place(fabric_view);
	else
		locate_selection(explorer, &place.node, &place.port);
	if (!place.node) {
		explorer_say(explorer, TONE_PLAIN, "Select a node or a port first, to pin it.");
		return;
	}
	explorer->pinned = place.port ? jump_to_port(place.port) : jump_to_node(place.node);
	fabric_view_go(fabric_view, place);
	fabric_view_choose_comparison(fabric_view);
	explorer_say(explorer, TONE_PLAIN, "Pinned %s. Select another to compare them; c unpins.",
		     place.port ? port_phrase(place.port).text : place.node->brief_name);
}

void
selection_survey(struct explorer *explorer)
{
	struct page *page = view_page(explorer->view);
	struct text line = { 0 };
	bool is_rate = false;
	const struct field *field =
		page && page->has_focus ? pane_cursor_field(&page->pane, &is_rate) : NULL;

	text_add(&line, is_rate ? "survey Link" : "survey ");
	if (is_rate || (field && surveyed_add_word(&line, field))) {
		commands_run_line(explorer, line.data);
	} else {
		prompt_ask(
			line.data,
			"A field such as NeighborMTU; Tab completes. With none, all the settings.");
	}
	text_free(&line);
}

void
selection_copy(struct explorer *explorer)
{
	struct page *page = view_page(explorer->view);
	struct text value = { 0 }, safe = { 0 };
	struct node *node;
	struct port *port;

	if (page && page->has_focus)
		pane_cursor_text(&page->pane, &value);
	else if (locate_selection(explorer, &node, &port))
		text_add(&value, node->brief_name);
	escape_text(&safe, text_string(&value), CHARSET_FILE);
	if (safe.length) {
		terminal_copy(safe.data);
		explorer_say(explorer, TONE_PLAIN, "Sent to the terminal's clipboard: %s",
			     value.data);
	} else {
		explorer_say(explorer, TONE_PLAIN, "Nothing is selected.");
	}

	text_free(&value);
	text_free(&safe);
}
