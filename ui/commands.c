#include "ui/commands.h"

#include <readline/tilde.h>
#include <string.h>

#include "base/parse.h"
#include "command/diagnose/problems.h"
#include "command/diags.h"
#include "command/options.h"
#include "command/watch/events.h"
#include "decode/paste/paste.h"
#include "fabric/filter.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/choose.h"
#include "ui/common/page.h"
#include "ui/go_to.h"
#include "ui/help_view.h"
#include "ui/navigate.h"
#include "ui/own_commands.h"
#include "ui/slurm_wait.h"
#include "ui/tabs.h"
#include "ui/views/evidence.h"
#include "ui/views/mads_view.h"
#include "ui/views/page_view.h"
#include "ui/views/top_view.h"

/* The command of a word such as "save!", or NULL. */
static const struct command *
find_forced(const char *word)
{
	size_t length = strcspn(word, "!");
	char *name = xstrndup(word, length);
	const struct command *command = strcmp(word + length, "!") ? NULL : command_find(name);

	free(name);
	return command && command->replaces_file ? command : NULL;
}

bool
commands_takes_file(const char *word)
{
	return find_forced(word) || own_commands_takes_file(word);
}

/* Those on the screen come first: `problems --deep` has some that the Problems view has not. */
static const struct findings *
findings_at_hand(struct explorer *explorer)
{
	struct view *view = explorer->view;
	struct page *shown = view ? view_page(view) : NULL;

	return problems_so_far(shown && evidence_suits(shown) ? shown->job
							      : explorer->problems->job);
}

/* Esc leads back from there. */
static struct view *
enter_tab(struct explorer *explorer, enum tab tab)
{
	struct view *view = tabs_view(explorer, tab);

	if (explorer->view != view)
		navigate_push(explorer, view);
	return view;
}

/* A command that fails at once leaves the screen as it was. */
static bool
open_page(struct explorer *explorer, struct invocation *call, const struct text *paste,
	  struct error *err)
{
	const struct command *command = call->command;
	struct page *page = page_new(explorer, call);

	if (paste)
		text_add_bytes(&page->job->input, text_string(paste), paste->length);
	page->job->findings = findings_at_hand(explorer);
	page_step(page);
	page->job->findings = NULL;
	if (page->state == RUN_FAILED) {
		*err = page->job->err;
		page_free(page);
		return false;
	}
	if (command->view == VIEW_MESSAGE && page->state == RUN_DONE) {
		explorer_say(explorer, TONE_GOOD, "%s", page->job->written);
		page_free(page);
		page_step(explorer->problems);

		return true;
	}
	page->pane.shows_bytes = page_holds_a_mad(page);
	if (command->view == VIEW_CHANGES)
		page_view_set_page(enter_tab(explorer, TAB_PROBLEMS), PROBLEMS_PAGE_CHANGES, page);
	else if (mads_view_suits(page))
		mads_view_show(enter_tab(explorer, TAB_MADS), page);
	else if (command->view == VIEW_TOP)
		navigate_push(explorer, top_view_new(explorer, page));
	else
		navigate_push(explorer, page_view_new(explorer, page));
	return true;
}

void
commands_decode(struct explorer *explorer, const char *line, const struct text *paste)
{
	struct invocation call = { 0 };
	struct error err;

	if (!options_parse_line(line, &call, &err) || !open_page(explorer, &call, paste, &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	invocation_free(&call);
}

/* The job:ID that stands for a time as well as for hosts, as it would in batch use; or NULL. */
static const char *
job_to_enter(const struct explorer *explorer, const struct invocation *call)
{
	if (call->arguments.count != 1 || !filter_names_a_job(call->arguments.items[0]))
		return NULL;
	if (call->command == &events_command ||
	    (call->command->follows_scope && explorer->fabric->past))
		return call->arguments.items[0];
	return NULL;
}

/* All views share one moment, so the job becomes the scope of them all. */
static bool
run_call(struct explorer *explorer, struct invocation *call, const char *line, struct error *err)
{
	const char *job = job_to_enter(explorer, call);

	if (job && slurm_wait_for_line(explorer, job, line, commands_run_line))
		return true;
	if (job && !own_commands_set_scope(explorer, job, err))
		return false;
	return open_page(explorer, call, NULL, err);
}

static bool
run_words(struct explorer *explorer, const word_list *words, const char *line, struct error *err)
{
	const struct command *forced = find_forced(words->items[0]);
	const struct command *command = forced ? forced : command_find(words->items[0]);
	struct invocation call = { 0 };

	if (forced)
		words->items[0] = forced->name;
	if (!refuse_diags_command(words->items, words->count, err))
		return false;
	if (own_commands_has(words->items[0]))
		return own_commands_run(explorer, words, err);
	vec_each (word, words)
		if (!strcmp(*word, "-"))
			return fail(err, ERROR_INPUT,
				    "standard input is this terminal; name a file instead of -");
	if (words->count == 1 && !command) {
		go_to_target(explorer, words->items[0]);
		return true;
	}
	if (words->count == 1 && command->view == VIEW_HELP) {
		navigate_push(explorer, help_view_of_commands(explorer));
		return true;
	}

	bool ok = options_parse(words->items, words->count, NULL, &call, err);

	if (forced)
		vec_push(&call.options, (struct given_option){ "force", "" });
	ok = ok && run_call(explorer, &call, line, err);

	invocation_free(&call);
	return ok;
}

const char *
commands_after_decode(const char *line)
{
	char *word = xstrndup(line, strcspn(line, " "));
	const struct command *command = command_find(word);

	free(word);
	return command && command->view == VIEW_DECODE ? line + strcspn(line, " ") : NULL;
}

static void
expand_home_folders(word_list *words, struct arena *arena)
{
	vec_each (word, words) {
		char *expanded = **word == '~' && strchr(*word, '/') ? tilde_expand(*word) : NULL;

		if (expanded)
			*word = arena_string(arena, expanded);
		free(expanded);
	}
}

void
commands_run_line(struct explorer *explorer, const char *line)
{
	const char *hex = commands_after_decode(line) ? commands_after_decode(line) : line;
	struct arena arena = { 0 };
	struct text paste = { 0 };
	word_list words = { 0 };
	struct error err;
	bool whole = split_words(line, &arena, &words);
	bool names_a_command = words.count && hex == line && command_find(words.items[0]);

	expand_home_folders(&words, &arena);
	if (!names_a_command && hex[strspn(hex, " ")] != '-' && looks_like_paste(hex)) {
		text_add(&paste, hex);
		commands_decode(explorer, "decode", &paste);
	} else if (!whole) {
		explorer_say(explorer, TONE_ERROR, "a quote is not closed");
	} else if (words.count && !run_words(explorer, &words, line, &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	}
	text_free(&paste);
	vec_free(&words);
	arena_free(&arena);
}
