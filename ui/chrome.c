#include "ui/chrome.h"

#include <string.h>

#include "diagnose/managers.h"
#include "fabric/port.h"
#include "job/age.h"
#include "ui/common/page.h"
#include "ui/prompt.h"
#include "ui/tabs.h"
#include "ui/timeline.h"
#include "ui/timeline_draw.h"

enum { MOST_SEGMENTS = 10, GAP = 2, MOST_EVENTS_COUNTED = 999 };

/* When room is short, the parts of the header are made brief, and then dropped in this order. */
enum { RANK_SM_NAME, RANK_FILE_NAME, RANK_CENSUS, RANK_SM_FAULT, RANK_VERDICT, NEVER_DROPPED };

struct segment {
	const char *full, *brief;
	enum tone tone;
	int rank;
};

struct header {
	struct segment segments[MOST_SEGMENTS];
	size_t count;
	struct arena words;
};

static void
add(struct header *header, int rank, enum tone tone, const char *full, const char *brief)
{
	header->segments[header->count++] =
		(struct segment){ full, brief ? brief : full, tone, rank };
}

static void
add_source(struct header *header, const struct fabric *fabric)
{
	const char *slash = strrchr(fabric->origin, '/');
	const char *file = slash ? slash + 1 : fabric->origin;
	const char *date = fabric->taken_us ? arena_printf(&header->words, "%.16s",
							   format_date(fabric->taken_us).text)
					    : "at an unknown time";

	if (fabric_can_ask(fabric) && fabric_is_made_up(fabric))
		add(header, NEVER_DROPPED, TONE_WARNING, "DEMO: a made-up fabric", "DEMO, made up");
	else if (fabric_has_adapter(fabric))
		add(header, NEVER_DROPPED, TONE_PLAIN, fabric->origin, NULL);
	else if (fabric->past && fabric_is_made_up(fabric))
		add(header, NEVER_DROPPED, TONE_WARNING, "DEMO: a made-up past", "DEMO");
	else if (fabric->past)
		add(header, RANK_FILE_NAME, TONE_PLAIN,
		    arena_printf(&header->words, "recording %s", file), "recording");
	else
		add(header, NEVER_DROPPED, TONE_WARNING,
		    arena_printf(&header->words, "%s %s %s, taken %s",
				 fabric->partial ? "PARTIAL" : "saved",
				 fabric_is_made_up(fabric) ? "DEMO" : "fabric", file, date),
		    arena_printf(&header->words, "%s %s%s", fabric->partial ? "PARTIAL" : "saved",
				 fabric_is_made_up(fabric) ? "DEMO " : "",
				 fabric->taken_us ? date : "fabric"));
}

/* It is never dropped, or a quiet scope would pass for a healthy fabric. */
static void
add_scope(struct header *header, const struct session *session)
{
	enum { LONGEST = 48, BRIEFEST = 20 };
	const char *scope = session->settings.scope, *forms[2];

	if (!scope)
		return;
	for (size_t i = 0; i < COUNT(forms); i++) {
		size_t most = i ? BRIEFEST : LONGEST;

		forms[i] = arena_printf(&header->words, "scope %.*s%s", (int)most, scope,
					strlen(scope) > most ? "..." : "");
	}
	add(header, NEVER_DROPPED, session->scope.missing.length ? TONE_WARNING : TONE_ACCENT,
	    forms[0], forms[1]);
}

static void
add_census(struct header *header, const struct explorer *explorer)
{
	size_t switches = explorer->switch_count, hosts = explorer->host_count;
	size_t unnamed = explorer->unnamed_count, cables = explorer->cable_count;
	const char *adapters =
		arena_printf(&header->words, "%s host%s", format_count(hosts).text, plural(hosts));
	const char *brief = adapters;

	if (unnamed && hosts)
		adapters = arena_printf(&header->words, "%s + %s unnamed", adapters,
					format_count(unnamed).text);
	else if (unnamed)
		brief = adapters = arena_printf(&header->words, "%s adapter%s",
						format_count(unnamed).text, plural(unnamed));
	add(header, RANK_CENSUS, TONE_PLAIN,
	    arena_printf(&header->words, "%s switch%s  %s  %s cable%s", format_count(switches).text,
			 switches == 1 ? "" : "es", adapters, format_count(cables).text,
			 plural(cables)),
	    arena_printf(&header->words, "%s sw  %s", format_count(switches).text, brief));
}

static void
add_verdict(struct header *header, const struct explorer *explorer)
{
	size_t count = explorer->troubles.count;

	if (count)
		add(header, RANK_VERDICT, explorer->troubles.tone,
		    arena_printf(&header->words, "%s problem%s", format_count(count).text,
				 plural(count)),
		    NULL);
	else if (troubles_are_of_another_time(&explorer->troubles, explorer->fabric))
		add(header, RANK_VERDICT, TONE_PLAIN, "checking...", NULL);
	else if (age_of_model(explorer->session, NULL) == AGE_OUT_OF_DATE)
		add(header, RANK_VERDICT, TONE_WARNING, "health unknown", NULL);
	else if (explorer->troubles.some_are_unchecked)
		add(header, RANK_VERDICT, TONE_WARNING, "not all checked", NULL);
	else if (!explorer->troubles.has_checked_errors)
		add(header, RANK_VERDICT, TONE_PLAIN, "errors not checked", NULL);
	else
		add(header, RANK_VERDICT, TONE_GOOD, "no problems", NULL);
}

static void
add_health(struct header *header, struct explorer *explorer)
{
	struct fabric *fabric = explorer->fabric;
	const struct port *master = master_sm_port(fabric);

	if (explorer->troubles.are_known && !scope_is_empty(session_scope(explorer->session)))
		add_verdict(header, explorer);
	if (master && manager_failure(master))
		add(header, RANK_SM_FAULT, TONE_ERROR, "SM silent", NULL);
	else if (master && manager_has_stopped(master))
		add(header, RANK_SM_FAULT, TONE_ERROR, "SM stopped", NULL);
	else if (master)
		add(header, RANK_SM_NAME, TONE_PLAIN,
		    arena_printf(&header->words, "SM %s",
				 master->node->host ? master->node->host
						    : master->node->brief_name),
		    NULL);
	else if (fabric->local && !port_sm_lid(fabric->local))
		add(header, RANK_SM_FAULT, TONE_ERROR, "no SM", NULL);
}

static void
add_activity(struct header *header, const struct explorer *explorer)
{
	const struct watch *watch = &explorer->session->watch;
	const struct scheduler_status *status = ask_status(explorer->fabric);
	struct brief interval = format_seconds((double)watch->pace->interval_us / SECOND);

	if (status->broken)
		add(header, NEVER_DROPPED, TONE_ERROR,
		    "the local port is gone: these are the last values", "port gone");
	else if (!explorer->fabric->discovered)
		add(header, NEVER_DROPPED, TONE_WARNING,
		    arena_printf(&header->words, "discovering, %s to ask",
				 format_count(status->queued + status->in_flight).text),
		    "discovering");
	else if (watch->paused)
		add(header, NEVER_DROPPED, TONE_WARNING, "paused: Space resumes", "paused");
	else
		add(header, NEVER_DROPPED, TONE_GOOD,
		    arena_printf(&header->words, "live, %s, %s%s MAD/s", interval.text,
				 theme.glyphs.at_most,
				 format_count((uint64_t)watch->pace->most_mads_a_second).text),
		    arena_printf(&header->words, "%s, %s%s MAD/s", interval.text,
				 theme.glyphs.at_most,
				 format_scaled(watch->pace->most_mads_a_second).text));
}

static void
add_moment(struct header *header, const struct explorer *explorer)
{
	struct text words = { 0 };

	text_printf(&words, "%s, ", format_date(fabric_now(explorer->fabric)).text);

	enum tone tone = timeline_describe(explorer, &words);

	add(header, NEVER_DROPPED, tone, arena_take(&header->words, &words), NULL);
}

static int
header_width(const struct header *header)
{
	int width = 0;

	for (size_t i = 0; i < header->count; i++)
		if (header->segments[i].full)
			width += draw_width(header->segments[i].full) + GAP;
	return width;
}

static void
fit_header(struct header *header, int room)
{
	for (int rank = NEVER_DROPPED; rank >= 0; rank--)
		for (size_t i = 0; i < header->count && header_width(header) > room; i++)
			if (header->segments[i].rank == rank)
				header->segments[i].full = header->segments[i].brief;
	for (int rank = 0; rank < NEVER_DROPPED; rank++)
		for (size_t i = 0; i < header->count && header_width(header) > room; i++)
			if (header->segments[i].rank == rank)
				header->segments[i].full = NULL;
}

static void
draw_header(struct explorer *explorer, struct pen pen)
{
	struct header header = { 0 };
	bool live = fabric_can_ask(explorer->fabric);

	add_source(&header, explorer->fabric);
	add_scope(&header, explorer->session);
	add_census(&header, explorer);
	if (explorer->fabric->discovered)
		add_health(&header, explorer);
	if (live)
		add_activity(&header, explorer);
	else if (explorer->fabric->past)
		add_moment(&header, explorer);
	draw_text(&pen, theme.accent, " ibscope");
	fit_header(&header, pen.end - pen.x);
	for (size_t i = 0; i < header.count; i++) {
		const struct segment *segment = &header.segments[i];

		if (!segment->full)
			continue;
		pen_take(&pen, GAP);
		if (fabric_has_rates(explorer->fabric) && i + 1 == header.count)
			pen.x = MAX(pen.x, pen.end - draw_width(segment->full) - 1);
		draw_text(&pen, theme.tones[segment->tone], segment->full);
	}
	arena_free(&header.words);
}

static void
draw_view_tabs(struct explorer *explorer, struct pen pen)
{
	enum tab chosen = explorer_tab_of(explorer, explorer->view);
	const char *titles[TAB_COUNT];
	struct arena words = { 0 };

	if (chosen == TAB_EVENTS)
		explorer->events_seen = explorer->fabric->events.total;

	unsigned unseen = (unsigned)MIN(explorer->fabric->events.total - explorer->events_seen,
					MOST_EVENTS_COUNTED);

	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		titles[tab] = arena_printf(&words, "%u %s", tab + 1, tabs_title(tab));
	if (unseen)
		titles[TAB_EVENTS] = arena_printf(&words, "%s +%u", titles[TAB_EVENTS], unseen);
	draw_tabs(pen, titles, TAB_COUNT, chosen, explorer->tab_boxes);
	arena_free(&words);
}

/* Each hint is a key, or a pair such as "[ ]", and then what it does. */
static void
draw_hints(struct pen *pen, const char *hints)
{
	while (*hints) {
		bool is_pair_of_keys = hints[1] == ' ' && hints[3] == ' ';
		int key = (int)(is_pair_of_keys ? strlen("[ ]") : strcspn(hints, " "));
		size_t length = strcspn(hints, "|");
		if (pen->x + (int)length + GAP > pen->end)
			return;
		draw_printf(pen, theme.accent, " %.*s", key, hints);
		draw_printf(pen, A_NORMAL, "%.*s ", (int)length - key, hints + key);
		hints += length + strspn(hints + length, "|");
	}
}

static void
draw_footer(struct explorer *explorer, struct pen pen)
{
	static const char always[] = ": command|? help|q quit";

	curs_set(prompt_kind() != PROMPT_CLOSED);
	if (explorer->keyboard.paste_mode == PASTE_BRACKETED) {
		draw_printf(&pen, theme.accent,
			    " Waiting for the end of a paste; Ctrl-C cancels it. Bytes so far: %zu",
			    explorer->keyboard.paste.length);
	} else if (prompt_kind()) {
		move(pen.y, prompt_draw(pen));
	} else if (explorer->keyboard.paste_mode == PASTE_ASKED) {
		draw_printf(&pen, theme.accent,
			    " Paste now, then press Ctrl-D; Esc cancels. Bytes so far: %zu",
			    explorer->keyboard.paste.length);
	} else {
		struct pen own = pen_take(&pen, pen.end - pen.x - (int)sizeof always - 3);

		if (explorer->fabric->past)
			draw_hints(&own, ", . step|< > event");
		draw_hints(&own, explorer->view->ops->hints(explorer->view));
		draw_hints(&pen, always);
	}
}

/* Returns the lines that the help needs. */
static int
draw_view(struct explorer *explorer, struct box body)
{
	struct view *view = explorer->view;
	struct box below = box_take_bottom(&body, MAX(view->help_lines, 1));

	text_clear(&explorer->help);
	explorer->in_view.count = explorer->counters_in_view.count = 0;
	view->ops->draw(view, body);
	below.x++;
	below.width--;
	if (explorer->message.length)
		return 0;
	return draw_paragraph(below, A_NORMAL, text_string(&explorer->help));
}

/* A long message lies over the view, rather than reshape it. */
static void
draw_message(struct explorer *explorer, struct box body)
{
	struct box measure = { .width = body.width - 1 };
	int lines = draw_paragraph(measure, A_NORMAL, explorer->message.data);
	struct box box = box_take_bottom(
		&body, MAX(MIN(lines, body.height / 2), MAX(explorer->view->help_lines, 1)));

	draw_clear(box);
	box.x++;
	box.width--;
	draw_paragraph(box, theme.tones[explorer->message_tone] | A_BOLD, explorer->message.data);
}

void
chrome_draw(struct explorer *explorer)
{
	struct box screen = { 0, 0, LINES, COLS }, body = { 2, 0, MAX(LINES - 3, 0), COLS };
	struct view *view = explorer->view;
	struct box track = box_take_bottom(&body, explorer->fabric->past ? 1 : 0);

	erase();

	int needed = draw_view(explorer, body);

	needed = MIN(needed, MAX(LINES / 6, 2));
	if (needed > MAX(view->help_lines, 1)) {
		view->help_lines = needed;
		erase();
		draw_view(explorer, body);
	}
	if (explorer->sort_menu.is_open && view_page(view))
		sort_menu_draw(&explorer->sort_menu, &view_page(view)->pane, body);
	if (explorer->message.length)
		draw_message(explorer, body);
	if (track.height)
		timeline_draw(explorer, pen_in(track, 0));
	draw_header(explorer, pen_in(screen, 0));
	draw_view_tabs(explorer, pen_in(screen, 1));
	draw_footer(explorer, pen_in(screen, LINES - 1));
	refresh();
}
