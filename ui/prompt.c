#include "ui/prompt.h"

#include <stdio.h> /* readline's headers use FILE without including it */

#include <readline/history.h>
#include <readline/readline.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "command/complete.h"
#include "decode/paste/paste.h"
#include "ui/commands.h"
#include "ui/common/page.h"
#include "ui/own_commands.h"
#include "ui/screen/terminal.h"

enum { HISTORY_LINES = 1000, MOST_MATCHES_SHOWN = 60 };

static struct {
	struct explorer *explorer;
	enum prompt_kind kind;
	enum prompt_result result;
	const char *queue; /* the rest of the key that readline is reading */
	char *line, *history_path;
	bool ready;
} prompt;

static int
next_byte(FILE *unused)
{
	(void)unused;
	return prompt.queue && *prompt.queue ? (unsigned char)*prompt.queue++ : EOF;
}

static int
has_bytes(void)
{
	return prompt.queue && *prompt.queue;
}

static void
leave_drawing_to_the_loop(void)
{
}

static void
list_matches(char **matches, int count, int longest)
{
	struct text list = { 0 };

	(void)longest;
	for (int i = 1; i <= MIN(count, MOST_MATCHES_SHOWN); i++)
		text_printf(&list, "%s  ", matches[i]);
	if (count > MOST_MATCHES_SHOWN)
		explorer_say(prompt.explorer, TONE_PLAIN, "%d choices: %s", count, list.data);
	else
		explorer_say(prompt.explorer, TONE_PLAIN, "%s", text_string(&list));
	text_free(&list);
}

/* Readline takes its choices one at a time, from a function without a context. */
static struct choices choices;
static size_t given;

static char *
next_choice(const char *word, int state)
{
	(void)word;
	if (!state)
		given = 0;
	return given < choices.words.count ? xstrdup(choices.words.items[given++]) : NULL;
}

static void
offer_field(void *context, const char *name)
{
	choices_offer(context, name);
}

/* A field may start the search, or follow `and`, `or`, `not` or a parenthesis: not an operator. */
static void
offer_fields(int start)
{
	struct view *view = prompt.explorer->view;
	const struct page *page = view_page(view);

	while (start > 0 && rl_line_buffer[start - 1] == ' ')
		start--;
	if (page && page->pane.report && page->has_focus &&
	    (!start || !strchr("=<>~", rl_line_buffer[start - 1])))
		table_query_each_field(page->pane.report, FOR_PANE, offer_field, &choices);
}

static char **
complete(const char *word, int start, int end)
{
	bool searches = prompt.kind == PROMPT_SEARCH;
	char *before = searches ? xstrdup("ports ") : xstrndup(rl_line_buffer, (size_t)start);
	word_list words = { 0 };

	(void)end;
	/* An opening quote belongs to the word that is being typed. */
	if (!searches && start && strchr("'\"", before[start - 1]))
		before[start - 1] = '\0';
	split_words(before, &choices.arena, &words);
	choices.prefix = word;
	if (searches)
		offer_fields(start);
	if (!choices.words.count || !looks_like_expression(rl_line_buffer))
		complete_arguments(&choices, prompt.explorer->fabric, words.items, words.count);
	for (size_t i = 0; !words.count && own_commands_name(i); i++)
		choices_offer(&choices, own_commands_name(i));
	choices.wants_files |= words.count == 1 && commands_takes_file(words.items[0]);

	/* Names with spaces are quoted as file names are. A search takes them as they stand. */
	rl_filename_quote_characters = searches ? "" : " ";
	rl_filename_completion_desired = !choices.wants_files && !searches;
	rl_completion_suppress_append = searches;
	rl_attempted_completion_over = !choices.wants_files;

	char **matches = choices.wants_files ? NULL : rl_completion_matches(word, next_choice);

	free(before);
	vec_free(&words);
	choices_free(&choices);
	return matches;
}

static char *
find_history(void)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
	struct text path = { 0 };

	if (state && *state == '/')
		text_printf(&path, "%s/ibscope/history", state);
	else if (home && *home)
		text_printf(&path, "%s/.local/state/ibscope/history", home);
	return path.data;
}

/* Done at the first prompt, since reading inputrc and the history would delay the first screen. */
static void
make_ready(void)
{
	rl_readline_name = "ibscope";
	rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
	rl_prep_term_function = NULL;
	rl_deprep_term_function = NULL;
	rl_outstream = fopen("/dev/null", "we");
	rl_redisplay_function = leave_drawing_to_the_loop;
	rl_getc_function = next_byte;
	rl_input_available_hook = has_bytes;
	rl_completion_display_matches_hook = list_matches;
	rl_attempted_completion_function = complete;
	rl_completer_quote_characters = "'\"";
	rl_variable_bind("show-all-if-ambiguous", "on");
	rl_initialize();
	/* Readline's own handler of pastes would wait for their end. */
	rl_bind_keyseq_in_map("\\e[200~", NULL, emacs_standard_keymap);
	rl_bind_keyseq_in_map("\\e[200~", NULL, vi_insertion_keymap);
	using_history();
	stifle_history(HISTORY_LINES);
	if ((prompt.history_path = find_history()))
		read_history(prompt.history_path);
	prompt.ready = true;
}

void
prompt_start(struct explorer *explorer)
{
	prompt.explorer = explorer;
	/* The demo starts the explorer again, when it goes into its past or comes back. */
	if (prompt.ready)
		prompt.history_path = find_history();
}

static void
keep_line(const char *line)
{
	char *copy = xstrdup(line);

	free(prompt.line);
	prompt.line = copy;
}

static void
close_prompt(enum prompt_result result)
{
	rl_callback_handler_remove();
	terminal_set_keypad(true);
	prompt.kind = PROMPT_CLOSED;
	prompt.result = result;
}

static void
on_line(char *line)
{
	keep_line(line ? line : "");
	close_prompt(line ? PROMPT_ENTERED : PROMPT_CANCELLED);
	free(line);
}

void
prompt_open(enum prompt_kind kind, const char *text)
{
	if (!prompt.ready)
		make_ready();
	prompt.kind = kind;
	rl_completer_word_break_characters = kind == PROMPT_SEARCH ? " (=<>~" : " ";
	prompt.result = PROMPT_EDITING;
	terminal_set_keypad(false);
	rl_callback_handler_install(kind == PROMPT_SEARCH ? "/" : ":", on_line);
	prompt_insert(text);
}

void
prompt_ask(const char *start, const char *hint)
{
	prompt_open(PROMPT_COMMAND, start);
	explorer_say(prompt.explorer, TONE_PLAIN, "%s", hint);
}

enum prompt_kind
prompt_kind(void)
{
	return prompt.kind;
}

const char *
prompt_line(void)
{
	if (prompt.kind)
		return rl_line_buffer;
	return prompt.line ? prompt.line : "";
}

void
prompt_insert(const char *text)
{
	char *plain = xstrdup(text);

	for (char *at = plain; *at; at++)
		if ((unsigned char)*at < ' ')
			*at = ' ';
	rl_insert_text(plain);
	free(plain);
}

void
prompt_cancel(void)
{
	keep_line(rl_line_buffer);
	rl_free_line_state();
	rl_callback_sigcleanup();
	rl_replace_line("", 1);
	rl_clear_message();
	close_prompt(PROMPT_CANCELLED);
}

enum prompt_result
prompt_key(const struct input_event *event)
{
	bool leaves_vi_insertion = rl_editing_mode == 0 && rl_get_keymap() != vi_movement_keymap;
	bool erases_the_prompt = keys_action(event->key) == ACTION_BACK &&
				 event->key != KEY_ESCAPE && !rl_end &&
				 !RL_ISSTATE(RL_STATE_ISEARCH);

	if (event->key == CTRL_C || erases_the_prompt ||
	    (event->key == KEY_ESCAPE && !leaves_vi_insertion)) {
		prompt_cancel();
		return prompt.result;
	}
	for (prompt.queue = event->bytes; prompt.kind && has_bytes();)
		rl_callback_read_char();
	prompt.queue = NULL;
	return prompt.result;
}

int
prompt_draw(struct pen pen)
{
	struct text before = { 0 };
	char *head = xstrndup(rl_line_buffer, (size_t)rl_point);

	draw_text(&pen, theme.accent, rl_display_prompt ? rl_display_prompt : "");

	int excess = escape_text(&before, head, theme.charset) - (pen.end - pen.x - 2);
	const char *shown = text_string(&before);

	draw_escaped(&pen, A_NORMAL, shown + (excess > 0 ? escaped_prefix(shown, excess + 1) : 0));

	int cursor = pen.x;

	draw_text(&pen, A_NORMAL, rl_line_buffer + rl_point);
	free(head);
	text_free(&before);
	return cursor;
}

static bool
could_hold_a_key(const char *line)
{
	const char *key = strcasestr(line, "key");

	return looks_like_paste(line) || strstr(line, " -y") || strstr(line, " --m") ||
	       (key && strchr(key, '=')) ||
	       (commands_after_decode(line) && looks_like_paste(commands_after_decode(line)));
}

void
prompt_remember(const char *line)
{
	const HIST_ENTRY *last = history_get(history_base + history_length - 1);

	if (!*line || could_hold_a_key(line) || (last && !strcmp(last->line, line)))
		return;
	add_history(line);
	if (!prompt.history_path)
		return;
	make_folders_for(prompt.history_path);
	/* Appending keeps the lines of other explorers that run at the same time. */
	if (append_history(1, prompt.history_path))
		write_history(prompt.history_path);
	history_truncate_file(prompt.history_path, HISTORY_LINES);
}

void
prompt_stop(void)
{
	if (prompt.kind)
		prompt_cancel();
	free(prompt.line);
	free(prompt.history_path);
	prompt.line = prompt.history_path = NULL;
}
