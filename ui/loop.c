#include "ui/loop.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/background.h"
#include "base/file.h"
#include "base/parse.h"
#include "live/discover.h"
#include "shape/shape.h"
#include "store/recording/recording.h"
#include "ui/actions.h"
#include "ui/batch.h"
#include "ui/chrome.h"
#include "ui/common/page.h"
#include "ui/go_to.h"
#include "ui/navigate.h"
#include "ui/own_commands.h"
#include "ui/prompt.h"
#include "ui/screen/terminal.h"
#include "ui/slurm_wait.h"
#include "ui/timeline.h"
#include "ui/views/fabric_view.h"
#include "ui/writing.h"

enum { REPLY_WAIT_MS = 4, LONGEST_WAIT_MS = 1000000, MOST_LIBRARY_WARNINGS = 100 };
#define REDRAW_US (200 * MILLISECOND)

struct loop {
	struct explorer explorer;
	struct timeline timeline;
	struct writing writing;
	struct slurm_wait slurm_wait;
	struct terminal terminal;
	int64_t drawn_us;
	uint64_t drawn_finished, focused_hash;
	unsigned runs;
	struct map warnings; /* of libraries, that have been logged */
	int signal;	     /* that ended us */
	enum tab tab;	     /* where the next run begins */
};

/* At each interval, and at once for ports that have just come into view. */
static int64_t
read_what_is_in_view(struct loop *loop)
{
	struct explorer *explorer = &loop->explorer;
	const port_list *lists[] = { &explorer->in_view, &explorer->counters_in_view };
	int64_t now_us = system_clock();
	uint64_t hash = 0;

	if (!fabric_can_ask(explorer->fabric) || !explorer->fabric->discovered ||
	    explorer->session->watch.paused)
		return INT64_MAX;
	for (size_t i = 0; i < COUNT(lists); i++)
		hash = hash_bytes(hash, lists[i]->items, lists[i]->count * sizeof *lists[i]->items);
	if (now_us < explorer->focus_due_us && hash == loop->focused_hash)
		return explorer->focus_due_us;
	for (size_t i = 0; i < COUNT(lists); i++)
		vec_each (port, lists[i])
			watch_focus(&explorer->session->watch, *port,
				    lists[i] == &explorer->in_view);
	loop->focused_hash = hash;
	if (now_us >= explorer->focus_due_us) {
		explorer->focus_due_us = now_us + explorer_interval_us(explorer);
		explorer->dirty = true; /* ages grow even when nothing answers */
	}
	return explorer->focus_due_us;
}

static int64_t
draw_if_due(struct loop *loop, bool is_busy)
{
	struct explorer *explorer = &loop->explorer;
	uint64_t finished = ask_status(explorer->fabric)->finished;
	int64_t due_us = loop->drawn_us + MIN(REDRAW_US, explorer_interval_us(explorer));
	bool has_news = is_busy || finished != loop->drawn_finished;

	if (!explorer->dirty && (!has_news || system_clock() < due_us))
		return has_news ? due_us : INT64_MAX;
	recording_begin_frame(recording_of(explorer->fabric));
	chrome_draw(explorer);
	explorer->dirty = !recording_end_frame(recording_of(explorer->fabric));
	loop->drawn_us = system_clock();
	loop->drawn_finished = finished;
	return INT64_MAX;
}

static bool
has_keys(const struct loop *loop)
{
	return poll(&(struct pollfd){ loop->terminal.keys, POLLIN, 0 }, 1, 0) > 0;
}

static int64_t
sooner(int64_t a, int64_t b)
{
	return MIN(a, b);
}

/* Does what is due, and returns when more will be. A key that is waiting goes before the rest. */
static int64_t
work(struct loop *loop)
{
	struct explorer *explorer = &loop->explorer;

	if (recording_is_seeking(recording_of(explorer->fabric))) {
		if (!timeline_advance_seek(explorer))
			draw_if_due(loop, false);
		return 0;
	}
	if (shape_is_under_way(explorer->fabric)) {
		shape_advance(explorer->fabric, slice_begin());
		draw_if_due(loop, false);
		if (shape_is_under_way(explorer->fabric))
			return 0;
		/* At once, since the next round of a recording would undo it. */
		fabric_view_keep_tree(explorer->tabs[TAB_FABRIC]);
	}

	int64_t due_us = timeline_tick(explorer);

	due_us = sooner(due_us, fabric_view_keep_tree(explorer->tabs[TAB_FABRIC]));
	if (explorer->fabric->discovered && !explorer->scope_was_told) {
		explorer->scope_was_told = true;
		if (session_scope(explorer->session) && explorer->session->scope.missing.length)
			own_commands_tell_scope(explorer);
	}
	go_to_tick(explorer);
	if (!has_keys(loop))
		due_us = sooner(due_us, explorer->view->ops->tick(explorer->view));
	due_us = sooner(due_us, draw_if_due(loop, due_us <= system_clock()));
	if (has_keys(loop))
		return 0;
	due_us = sooner(due_us, page_tick(explorer->problems));
	due_us = sooner(due_us, writing_tick(explorer));
	due_us = sooner(due_us, slurm_wait_tick(explorer));
	navigate_close_retired(explorer);
	due_us = sooner(due_us, read_what_is_in_view(loop));
	due_us = sooner(due_us, watch_tick(&explorer->session->watch));
	return explorer->dirty ? 0 : sooner(due_us, keyboard_due_us(&explorer->keyboard));
}

/* Each is logged once, whatever its numbers, so that none pushes the fabric's events out. */
static void
log_warning(struct loop *loop, const char *line)
{
	uint64_t words = 1;

	for (const char *at = line; *at; at++)
		if (hex_value(*at) < 0)
			words = hash_bytes(words, at, 1);
	if (map_get(&loop->warnings, words) || loop->warnings.count == MOST_LIBRARY_WARNINGS)
		return;
	map_put(&loop->warnings, words, loop);
	event_add(loop->explorer.fabric, "library", TONE_DIM, (struct jump){ 0 },
		  "%s (repeats are not listed)", line);
}

static void
log_stray_errors(struct loop *loop)
{
	char bytes[1 << 16], *rest = NULL; /* all that a pipe holds, so that no line is cut */
	ssize_t size = read(loop->terminal.stray_errors, bytes, sizeof bytes - 1);

	bytes[MAX(size, 0)] = '\0';
	for (char *line = strtok_r(bytes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		log_warning(loop, trim(line));
}

/* Under ibsim, one poll() cannot watch the port and the terminal together, so they take turns. */
static void
await_anything(struct loop *loop, int64_t due_us)
{
	struct explorer *explorer = &loop->explorer;
	enum { KEYS, SIGNALS, ERRORS };
	struct pollfd waits[] = { { loop->terminal.keys, POLLIN, 0 },
				  { loop->terminal.signals, POLLIN, 0 },
				  { loop->terminal.stray_errors, POLLIN, 0 } };
	int64_t left_us = MAX(due_us - system_clock(), 0);
	int wait_ms = (int)MIN(left_us / MILLISECOND + 1, LONGEST_WAIT_MS);

	if (!left_us)
		wait_ms = 0;

	if (!ask_is_idle(explorer->fabric) && !shape_is_under_way(explorer->fabric)) {
		ask_pump(explorer->fabric, MIN(wait_ms, REPLY_WAIT_MS));
		wait_ms = 0;
	}
	if (poll(waits, COUNT(waits), wait_ms) <= 0)
		return;
	if (waits[KEYS].revents &&
	    !keyboard_read(&explorer->keyboard, waits[KEYS].fd, system_clock()))
		explorer->quitting = true;
	if (waits[SIGNALS].revents && (loop->signal = terminal_take_signals()))
		explorer->quitting = true;
	if (waits[ERRORS].revents)
		log_stray_errors(loop);
	explorer->dirty |= waits[SIGNALS].revents || explorer->keyboard.paste_mode;
}

/*
 * The rows of a large table are made anew every second. Left to itself, malloc() learns to take
 * such blocks from its heap, where the freed ones stay in our memory.
 */
static void
give_large_blocks_back(void)
{
	enum { LARGE_BLOCK = 4 << 20 };

	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
}

static void
run(struct loop *loop)
{
	struct explorer *explorer = &loop->explorer;
	const struct session *session = explorer->session;

	loop->timeline = (struct timeline){ 0 };
	loop->writing = (struct writing){ 0 };
	loop->slurm_wait = (struct slurm_wait){ 0 };
	explorer->timeline = &loop->timeline;
	explorer->writing = &loop->writing;
	explorer->slurm_wait = &loop->slurm_wait;
	prompt_start(explorer);
	discover_start(explorer->fabric);
	explorer->problems = page_of_line(explorer, "problems");
	navigate_to_tab(explorer, TAB_FABRIC);
	navigate_to_tab(explorer, loop->tab);
	timeline_start(explorer);
	if (session->settings.first_target && !loop->runs)
		go_to_target(explorer, session->settings.first_target);
	if (!loop->runs++ && session->notes.count)
		explorer_say(explorer, TONE_WARNING, "%s%s", session->notes.items[0],
			     session->notes.count > 1 ? " (? lists more notes)" : "");
	explorer->dirty = true;
	while (!explorer->quitting) {
		await_anything(loop, work(loop));
		for (struct input_event event;
		     !explorer->quitting &&
		     keyboard_next(&explorer->keyboard, system_clock(), &event);) {
			/* Whoever has moved on is not taken elsewhere later. */
			go_to_cancel(explorer);
			actions_take(explorer, &event);
		}
	}
	if (explorer_is_tab(explorer, explorer->view))
		loop->tab = explorer_tab_of(explorer, explorer->view);
	go_to_cancel(explorer);
	prompt_stop();
	writing_end(explorer);
	navigate_close_all(explorer);
	page_free(explorer->problems);
	troubles_free(&explorer->troubles);
	keyboard_free(&explorer->keyboard);
	text_free(&explorer->message);
	text_free(&explorer->help);
	free(explorer->slurm_wait->words);
	vec_free(&explorer->in_view);
	vec_free(&explorer->counters_in_view);
}

static bool
reads_standard_input(const struct settings *settings)
{
	vec_each (file, &settings->files)
		if (!strcmp(*file, "-"))
			return true;
	return settings->baseline && !strcmp(settings->baseline, "-");
}

static bool
start(struct session *session, struct terminal *terminal, struct error *err)
{
	const struct settings *settings = &session->settings;

	if (settings->format != FORMAT_TEXT)
		return fail(err, ERROR_INPUT,
			    "--json and --csv need a command, such as `nodes` (see --help)");
	session->trace = xcalloc(1, sizeof *session->trace);
	session->owns_terminal = true;
	if (!session_open(session, err) ||
	    !terminal_open(terminal, reads_standard_input(settings), err))
		return false;
	theme_start(batch_charset(settings), batch_wants_color(settings, STDOUT_FILENO));
	return true;
}

/* Views point into the fabric, so between the demo and its past all starts afresh. */
static bool
switch_demo(struct explorer *explorer)
{
	struct timeline timeline = *explorer->timeline;
	struct error err;

	if (!timeline.wants_other_demo)
		return false;
	*explorer = (struct explorer){ .session = explorer->session };
	if (!session_switch_demo(explorer->session,
				 timeline.demo_time[0] ? timeline.demo_time : NULL, &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	return true;
}

int
loop_run(struct session *session)
{
	const struct settings *settings = &session->settings;
	struct loop loop = { 0 };
	struct error err;

	if (!start(session, &loop.terminal, &err)) {
		batch_complain(settings, err.message);
		return EXIT_REFUSED;
	}
	if (settings->first_target)
		go_to_prepare(session, settings->first_target);
	give_large_blocks_back();
	files_never_wait();
	background_use_children();
	loop.explorer.session = session;
	if (session->fabric->mad_file && !session->fabric->nodes.count)
		loop.tab = TAB_MADS;
	do {
		session_start_watch(session);
		loop.explorer.fabric = session->fabric;
		run(&loop);
	} while (!loop.signal && switch_demo(&loop.explorer));
	terminal_close();
	map_free(&loop.warnings);
	return loop.signal ? 128 + loop.signal : EXIT_ANSWERED;
}
