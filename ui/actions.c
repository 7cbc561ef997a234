#include "ui/actions.h"

#include <string.h>

#include "base/parse.h"
#include "base/plain_text.h"
#include "decode/paste/paste.h"
#include "fabric/filter.h"
#include "fabric/meter.h"
#include "ui/commands.h"
#include "ui/common/page.h"
#include "ui/common/page_keys.h"
#include "ui/help_view.h"
#include "ui/navigate.h"
#include "ui/prompt.h"
#include "ui/screen/terminal.h"
#include "ui/selection.h"
#include "ui/slurm_wait.h"
#include "ui/timeline.h"
#include "ui/timeline_draw.h"
#include "ui/writing.h"

enum { WHEEL_LINES = 3, LONGEST_UNASKED_INSERTION = 4096, LONGEST_INSERTION = 1 << 20 };

static const int intervals_ms[] = { 100, 250, 500, 1000, 2000, 5000, 10000, 30000, 60000 };

static int64_t
longer_interval_us(int64_t interval_us)
{
	for (size_t i = 0; i < COUNT(intervals_ms); i++)
		if (intervals_ms[i] * MILLISECOND > interval_us)
			return intervals_ms[i] * MILLISECOND;
	return interval_us;
}

static int64_t
shorter_interval_us(int64_t interval_us)
{
	for (size_t i = COUNT(intervals_ms); i-- > 0;)
		if (intervals_ms[i] * MILLISECOND < interval_us)
			return intervals_ms[i] * MILLISECOND;
	return interval_us;
}

static void
act_on_watch(struct explorer *explorer, enum action action)
{
	if (!fabric_has_rates(explorer->fabric)) {
		explorer_say(explorer, TONE_PLAIN, "This is a saved fabric, so nothing moves.");
	} else if (action == ACTION_PAUSE) {
		explorer->session->watch.paused = !explorer->session->watch.paused;
		explorer->fabric->revision++; /* so that the findings say that they are paused */
	} else if (action == ACTION_ZERO_POINT) {
		fabric_set_baseline(explorer->fabric);
		explorer_say(explorer, TONE_PLAIN,
			     "Counting from now, the new zero point. Nothing on any device was "
			     "cleared.");
	} else if (action == ACTION_SLOWER) {
		explorer_set_interval(explorer, longer_interval_us(explorer_interval_us(explorer)));
	} else {
		explorer_set_interval(explorer,
				      shorter_interval_us(explorer_interval_us(explorer)));
	}
}

static void
toggle_wire_order(struct explorer *explorer, struct page *page)
{
	bool *wire_order = &explorer->session->settings.wire_order;

	*wire_order = !*wire_order;
	page->pane.pin = PIN_START;
	page_step(page);
	explorer_say(explorer, TONE_PLAIN, "%s",
		     *wire_order ? "PortInfo's fields are in their order on the wire."
				 : "In PortInfo, the state, rate and errors come first.");
}

/* A table is sorted by any column, and a port's fields have two orders. */
static void
sort_page(struct explorer *explorer)
{
	struct page *page = view_page(explorer->view);

	if (page && sort_menu_open(&explorer->sort_menu, &page->pane))
		return;
	if (page && page->job && page->job->call.command->of_one_port)
		toggle_wire_order(explorer, page);
	else
		explorer_say(explorer, TONE_PLAIN, "There is no table here to sort.");
}

/* A recording is compared with itself at another moment, and any other fabric with a file. */
static void
compare(struct explorer *explorer)
{
	struct text line = { 0 };

	if (explorer->fabric->past)
		timeline_mark(explorer, &line);
	else
		prompt_ask("diff ", "A snapshot or a topology file; Tab completes.");
	if (line.length)
		commands_run_line(explorer, line.data);
	text_free(&line);
}

static void
act(struct explorer *explorer, enum action action, int key)
{
	/* Before the view hears of it, so that what the view then shows counts from now. */
	if (action == ACTION_ZERO_POINT)
		act_on_watch(explorer, action);
	if (timeline_act(explorer, action) ||
	    navigate_react(explorer, explorer->view->ops->act(explorer->view, action)))
		return;
	switch (action) {
	case ACTION_VIEW:
		if (key - '1' < TAB_COUNT)
			navigate_to_tab(explorer, (enum tab)(key - '1'));
		break;
	case ACTION_BACK:
		if (!navigate_back(explorer) && explorer->view != explorer->tabs[TAB_FABRIC])
			navigate_to_tab(explorer, TAB_FABRIC);
		break;
	case ACTION_SEARCH:
	case ACTION_COMMAND:
		prompt_open(action == ACTION_SEARCH ? PROMPT_SEARCH : PROMPT_COMMAND, "");
		break;
	case ACTION_WRITE:
		prompt_ask("write ",
			   "A file name; one that ends in .json or .csv gets that format.");
		break;
	case ACTION_DIFF:
		compare(explorer);
		break;
	case ACTION_TO_TIME:
		prompt_ask("at ", "A time, such as 03:00, -2h or 2026-03-01T03:00. Later, } goes "
				  "to the latest.");
		break;
	case ACTION_ACKNOWLEDGE:
		selection_acknowledge(explorer);
		break;
	case ACTION_SCOPE:
		prompt_ask("scope ", "Hosts such as gpu[001-016], or job:ID. `scope` alone is the "
				     "whole fabric.");
		break;
	case ACTION_SURVEY:
		selection_survey(explorer);
		break;
	case ACTION_PIN:
		selection_pin(explorer);
		break;
	case ACTION_ROUTE:
	case ACTION_IMPACT:
		selection_ask_about(explorer, action);
		break;
	case ACTION_PAUSE:
	case ACTION_SLOWER:
	case ACTION_FASTER:
		act_on_watch(explorer, action);
		break;
	case ACTION_SORT:
		sort_page(explorer);
		break;
	case ACTION_SPAN:
	case ACTION_GROUP:
	case ACTION_HEAT_MAP:
		explorer_say(explorer, TONE_PLAIN, "That key is for the table of Top: press 2.");
		break;
	case ACTION_COPY:
		selection_copy(explorer);
		break;
	case ACTION_HELP:
		navigate_push(explorer, help_view_of_keys(explorer));
		break;
	case ACTION_REDRAW:
		clearok(curscr, true);
		break;
	case ACTION_SUSPEND:
		terminal_suspend();
		break;
	case ACTION_QUIT:
		writing_quit(explorer);
		break;
	default:
		break;
	}
}

static void
search_view(struct explorer *explorer, const char *words, enum search_stage stage)
{
	struct view *view = explorer->view;

	if (view->ops->search)
		navigate_react(explorer, view->ops->search(view, words, stage));
	else
		page_keys_search(view_page(view), words, stage);
}

/* The view has seen none of these words yet, and narrows itself only to those being typed. */
static void
search_for_job(struct explorer *explorer, const char *words)
{
	if (slurm_wait_start(explorer, words, explorer->view, search_for_job))
		return;
	search_view(explorer, words, SEARCH_TYPING);
	search_view(explorer, words, SEARCH_ENTERED);
}

static void
search_as_typed(struct explorer *explorer, enum prompt_result result)
{
	/* Keys that come together, as over a slow line, cost one search. */
	if (result == PROMPT_EDITING && keyboard_has_character(&explorer->keyboard))
		return;

	char *line = xstrdup(prompt_line());
	const char *words = trim(line);

	/* Slurm is not asked about an ID that is only half typed. */
	if (result == PROMPT_CANCELLED)
		search_view(explorer, words, SEARCH_CANCELLED);
	else if (!filter_names_a_job(words))
		search_view(explorer, words,
			    result == PROMPT_ENTERED ? SEARCH_ENTERED : SEARCH_TYPING);
	else if (result == PROMPT_ENTERED)
		search_for_job(explorer, words);
	free(line);
}

static void
take_prompt_key(struct explorer *explorer, const struct input_event *event)
{
	enum prompt_kind kind = prompt_kind();
	enum action action = keys_action(event->key);
	bool moves_in_matches = kind == PROMPT_SEARCH && event->key >= KEY_MIN &&
				(action == ACTION_UP || action == ACTION_DOWN);

	if (action == ACTION_SUSPEND || action == ACTION_REDRAW || moves_in_matches) {
		act(explorer, action, event->key);
		return;
	}

	enum prompt_result result = prompt_key(event);
	char *line = xstrdup(prompt_line());

	if (kind == PROMPT_SEARCH) {
		search_as_typed(explorer, result);
	} else if (result == PROMPT_ENTERED) {
		prompt_remember(trim(line));
		commands_run_line(explorer, trim(line));
	}
	free(line);
}

/* Hosts one to a line, as `scontrol show hostnames` prints them, make a list. */
static void
join_lone_words(char *text)
{
	char *first = xstrndup(text, strcspn(text, "\n"));

	if (!strpbrk(text, " \t") && !strstr(text, "\n\n") && !looks_like_paste(first))
		for (char *end = text; (end = strchr(end, '\n'));)
			*end = ',';
	free(first);
}

/* A paste is a MAD to decode, or else text for the prompt. It is never run. */
static void
take_paste(struct explorer *explorer, const struct input_event *event)
{
	struct text plain = { 0 };
	struct error unused;

	/* What is too long for the prompt is told by its start. */
	text_add_bytes(&plain, text_string(event->paste),
		       strnlen(text_string(event->paste), 2 * (size_t)LONGEST_INSERTION));
	text_make_plain(&plain, "the paste", &unused);
	text_extend(&plain, 0);

	char *pasted = trim(plain.data);
	char *line = xstrdup(prompt_kind() == PROMPT_COMMAND ? prompt_line() : ""),
	     *typed = trim(line);
	bool continues_a_command = *typed && !commands_after_decode(typed);
	bool awaits_words = continues_a_command || prompt_kind() == PROMPT_SEARCH;

	if (awaits_words)
		join_lone_words(pasted);

	/* looks_like_paste() reads only the start of a line. A host list, however long, has no
	 * space. */
	bool may_hide_a_mad =
		event->paste->length >= LONGEST_UNASKED_INSERTION && strchr(pasted, ' ');
	bool is_words = !strchr(pasted, '\n') &&
			(awaits_words || (!may_hide_a_mad && !looks_like_paste(pasted)));

	if (event->too_long) {
		explorer_say(
			explorer, TONE_ERROR,
			"The paste is larger than the limit of %d MiB; nothing of it was read.",
			PASTE_LIMIT >> 20);
	} else if (is_words && strlen(pasted) > LONGEST_INSERTION) {
		explorer_say(explorer, TONE_ERROR, "The prompt takes a paste of at most %d MiB.",
			     LONGEST_INSERTION >> 20);
	} else if (is_words && *pasted) {
		if (!prompt_kind())
			prompt_open(PROMPT_COMMAND, "");
		prompt_insert(pasted);
		if (prompt_kind() == PROMPT_SEARCH)
			search_as_typed(explorer, PROMPT_EDITING);
	} else if (*pasted || event->paste->length > LONGEST_INSERTION) {
		enum prompt_kind kind = prompt_kind();

		if (kind)
			prompt_cancel();
		if (kind == PROMPT_SEARCH)
			search_as_typed(explorer, PROMPT_CANCELLED);
		commands_decode(explorer, *typed && !continues_a_command ? typed : "decode",
				event->paste);
	}
	text_free(&plain);
	free(line);
}

static void
take_mouse(struct explorer *explorer, const struct input_event *event)
{
	struct view *view = explorer->view;

	if (event->kind == INPUT_WHEEL) {
		if (view->ops->point_at)
			view->ops->point_at(view, event->y, event->x);
		for (int i = 0; i < WHEEL_LINES; i++)
			navigate_react(
				explorer,
				view->ops->act(view, event->wheel < 0 ? ACTION_UP : ACTION_DOWN));
		return;
	}
	for (size_t tab = 0; tab < TAB_COUNT; tab++) {
		if (box_holds(explorer->tab_boxes[tab], event->y, event->x)) {
			navigate_to_tab(explorer, tab);
			return;
		}
	}
	if (!timeline_draw_click(explorer, event->y, event->x))
		navigate_react(explorer, view->ops->click(view, event->y, event->x));
}

void
actions_take(struct explorer *explorer, const struct input_event *event)
{
	text_clear(&explorer->message);
	explorer->dirty = true;
	explorer->writing->quits_after &=
		event->kind == INPUT_KEY && keys_action(event->key) == ACTION_QUIT;

	struct page *page = view_page(explorer->view);

	if (event->kind == INPUT_PASTE || !page)
		explorer->sort_menu.is_open = false;
	if (explorer->sort_menu.is_open)
		page_keys_take_in_menu(page, event);
	else if (event->kind == INPUT_PASTE)
		take_paste(explorer, event);
	else if (event->kind == INPUT_KEY && prompt_kind())
		take_prompt_key(explorer, event);
	else if (event->kind == INPUT_KEY)
		act(explorer, keys_action(event->key), event->key);
	else if (!prompt_kind())
		take_mouse(explorer, event);
	explorer->keyboard.at_prompt = prompt_kind();
}
