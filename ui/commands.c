/* What a line at the prompt does: a command of the table, one of the explorer's own, or a MAD. */
#include <readline/tilde.h>
#include <string.h>

#include "base/overwrite.h"
#include "base/parse.h"
#include "command/diagnose/problems.h"
#include "command/diags.h"
#include "command/help.h"
#include "command/options.h"
#include "decode/paste/paste.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/choose.h"
#include "shape/cables.h"
#include "ui/page.h"
#include "ui/views/evidence.h"

void
explorer_set_interval(struct explorer *explorer, int64_t interval_us)
{
	explorer->session->settings.watching.interval_us = interval_us;
	explorer->session->watch.counters.due_us = explorer->session->watch.topology.due_us = 0;
	explorer->focus_due_us = 0;
	explorer_say(explorer, TONE_PLAIN, "What is in view is read every %s.",
		     format_seconds((double)interval_us / SECOND).text);
}

static bool
run_interval(struct explorer *explorer, const char *value, struct error *err)
{
	int64_t interval_us;

	if (explorer->fabric->past)
		return fail(err, ERROR_INPUT, "a recording has the interval that its recorder had");
	if (!parse_interval(value, &interval_us, err))
		return false;
	explorer_set_interval(explorer, interval_us);
	return true;
}

static bool
run_cap(struct explorer *explorer, const char *value, struct error *err)
{
	int *cap = &explorer->session->settings.watching.most_mads_a_second;

	if (!parse_setting("cap", value, 1, HIGHEST_CAP, cap, err))
		return false;
	explorer_say(explorer, TONE_PLAIN,
		     "What is out of view is read with at most %s MADs a second.",
		     format_count((uint64_t)*cap).text);
	return true;
}

static bool
run_write(struct explorer *explorer, const char *path, struct error *err)
{
	return overwrite_check(path, NULL, "`write! FILE`", err) &&
	       writing_start(explorer, path, err);
}

static void
say_size_of_scope(struct explorer *explorer, const struct fabric_scope *scope)
{
	size_t adapters = 0, switches = 0;

	each_node (node, explorer->fabric) {
		if (!scope_has_node(scope, node))
			continue;
		adapters += !is_switch(node) && !is_aggregation_node(node);
		switches += is_switch(node) && !is_later_plane(explorer->fabric, node);
	}
	explorer_say(explorer, TONE_PLAIN,
		     "In the scope: %s adapter%s and %s switch%s. S changes it.",
		     format_count(adapters).text, plural(adapters), format_count(switches).text,
		     switches == 1 ? "" : "es");
}

void
explorer_tell_scope(struct explorer *explorer)
{
	struct session *session = explorer->session;
	const struct fabric_scope *scope = session_scope(session);

	if (!scope)
		explorer_say(explorer, TONE_PLAIN, "The scope is the whole fabric.");
	else if (session->scope.missing.length && explorer->fabric->discovered)
		explorer_say(explorer, TONE_WARNING, "Not on the fabric: %s.",
			     session->scope.missing.data);
	else
		say_size_of_scope(explorer, scope);
}

/* An empty scope would look like a healthy fabric. */
static bool
check_scope(struct fabric *fabric, const char *words, struct error *err)
{
	struct filter *filter = filter_new(fabric, words, err);
	bool is_valid = filter;

	filter_free(filter);
	if (is_valid && fabric->discovered && words && !matches_any(fabric, words))
		return fail(err, ERROR_NOT_FOUND,
			    "no node matches %.60s, so the scope stays as it was", words);
	return is_valid;
}

static resume_fn resume_scope;

static bool
run_scope(struct explorer *explorer, const char *words, struct error *err)
{
	if (slurm_wait_start(explorer, words, NULL, resume_scope))
		return true;
	if (!check_scope(explorer->fabric, words, err) ||
	    !session_set_scope(explorer->session, words, err))
		return false;
	explorer->scope_changes++;

	struct view *tree = explorer->tabs[TAB_FABRIC];
	const struct node *selected = fabric_view_place(tree).node;

	if (selected && !in_scope(explorer->session, selected))
		fabric_view_go(tree, (struct place){ 0 }, false);
	explorer_tell_scope(explorer);
	return true;
}

static void
resume_scope(struct explorer *explorer, const char *words)
{
	struct error err;

	if (!run_scope(explorer, words, &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
}

static bool
names_hosts(const struct fabric *fabric, const char *word)
{
	each_node (node, fabric)
		if (!strcasecmp(node->host ? node->host : node->brief_name, word))
			return true;
	return looks_like_filter(word);
}

/* Several words are several hosts, or else one name, such as gpu01 mlx5_0. */
static bool
run_scope_of_words(struct explorer *explorer, const word_list *words, struct error *err)
{
	struct text filter = { 0 };
	bool are_hosts = true;

	for (size_t i = 1; i < words->count; i++)
		are_hosts = are_hosts && names_hosts(explorer->fabric, words->items[i]);
	for (size_t i = 1; i < words->count; i++) {
		text_separate(&filter, are_hosts ? "," : " ");
		text_add(&filter, words->items[i]);
	}

	bool ok = run_scope(explorer, filter.data, err);

	text_free(&filter);
	return ok;
}

static bool
run_quit(struct explorer *explorer, const char *unused, struct error *err)
{
	(void)unused, (void)err;
	explorer_quit(explorer);
	return true;
}

static const struct own_command {
	const char *name, *value, *summary;
	bool (*run)(struct explorer *explorer, const char *value, struct error *err);
} own_commands[] = {
	{ "scope", "[FILTER]", "narrow every view to these hosts; without FILTER, widen it again",
	  run_scope },
	{ "at", "TIME", "go to that time of a recording", timeline_go_to_time },
	{ "interval", "S", "seconds between readings", run_interval },
	{ "cap", "N", "MADs a second for the ports that are out of view", run_cap },
	{ "write", "FILE", "write the page as text, or as .json or .csv", run_write },
	{ "write!", "FILE", "the same, over a file that exists; so too save! and trace!",
	  writing_start },
	{ "quit", NULL, "leave", run_quit },
};

const char *
explorer_command_name(size_t index)
{
	return index < COUNT(own_commands) ? own_commands[index].name : NULL;
}

void
explorer_add_command_help(struct report *report)
{
	report_heading(report, "In the explorer only");
	report_term(report, HELP_TERM_WIDTH, "TARGET", "go to that node");
	for (size_t i = 0; i < COUNT(own_commands); i++) {
		const struct own_command *own = &own_commands[i];

		report_term(report, HELP_TERM_WIDTH,
			    arena_printf(&report->arena, "%s %s", own->name,
					 own->value ? own->value : ""),
			    own->summary);
	}
}

static const struct own_command *
find_own(const char *word)
{
	for (size_t i = 0; i < COUNT(own_commands); i++)
		if (!strcmp(strcmp(word, "q") ? word : "quit", own_commands[i].name))
			return &own_commands[i];
	return NULL;
}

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
explorer_command_takes_file(const char *word)
{
	const struct own_command *own = find_own(word);

	return find_forced(word) || (own && (own->run == run_write || own->run == writing_start));
}

/* Those on the screen come first: `problems --deep` has some that the Problems view has not. */
static const struct findings *
findings_at_hand(struct explorer *explorer)
{
	struct view *view = explorer->view;
	struct page *shown = view ? view->ops->page(view) : NULL;

	return problems_so_far(shown && lists_problems(shown) ? shown->job
							      : explorer->problems->job);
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
		troubles_update(explorer);
		return true;
	}
	page->pane.shows_bytes = page_holds_a_mad(page);
	bool is_diff = command->view == VIEW_CHANGES;

	if (!is_diff && command->view != VIEW_DECODE) {
		explorer_push(explorer, command->view == VIEW_TOP ? top_view_new(explorer, page)
								  : page_view_new(explorer, page));
		return true;
	}
	struct view *tab = explorer_tab(explorer, is_diff ? TAB_PROBLEMS : TAB_DECODE);

	/* Pages opened from the one that it replaces own their data, so they outlive it. */
	tab_view_set_page(tab, is_diff, page);
	if (explorer->view != tab)
		explorer_push(explorer, tab);
	return true;
}

void
explorer_decode(struct explorer *explorer, const char *line, const struct text *paste)
{
	struct invocation call = { 0 };
	struct error err;

	if (!options_parse_line(line, &call, &err) || !open_page(explorer, &call, paste, &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	invocation_free(&call);
}

static bool
go_to_target(struct explorer *explorer, const char *word, struct error *err)
{
	struct target target;
	port_list ports = { 0 };
	struct error unknown;

	host_ports(explorer->fabric, word, &ports);
	target = (struct target){ ports.count ? ports.items[0]->node : NULL, NULL };
	vec_free(&ports);
	if (!target.node && !target_find(explorer->fabric, word, &target, &unknown)) {
		command_find_or_suggest(word, err);
		if (!command_near(word))
			error_set(err, ERROR_INPUT, "that is no command, and %s", unknown.message);
		return false;
	}
	explorer_go_to_node(explorer, target.node, target.port);
	return true;
}

static bool
run_words(struct explorer *explorer, const word_list *words, struct error *err)
{
	const struct own_command *own = find_own(words->items[0]);
	const struct command *forced = find_forced(words->items[0]);
	const struct command *command = forced ? forced : command_find(words->items[0]);
	struct invocation call = { 0 };

	if (forced)
		words->items[0] = forced->name;
	if (!refuse_diags_command(words->items, words->count, err))
		return false;
	if (own && own->run == run_scope)
		return run_scope_of_words(explorer, words, err);
	if (own && words->count != (own->value ? 2U : 1U))
		return fail(err, ERROR_INPUT, "usage: %s %s", own->name,
			    own->value ? own->value : "");
	if (own)
		return own->run(explorer, *vec_last(words), err);
	vec_each (word, words)
		if (!strcmp(*word, "-"))
			return fail(err, ERROR_INPUT,
				    "standard input is this terminal; name a file instead of -");
	if (words->count == 1 && !command)
		return go_to_target(explorer, words->items[0], err);
	if (words->count == 1 && command->view == VIEW_HELP) {
		explorer_push(explorer, help_view_new(explorer));
		return true;
	}

	bool ok = options_parse(words->items, words->count, NULL, &call, err);

	if (forced)
		vec_push(&call.options, (struct given_option){ "force", "" });
	ok = ok && open_page(explorer, &call, NULL, err);

	invocation_free(&call);
	return ok;
}

const char *
after_decode_word(const char *line)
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
explorer_run_line(struct explorer *explorer, const char *line)
{
	const char *hex = after_decode_word(line) ? after_decode_word(line) : line;
	struct arena arena = { 0 };
	struct text paste = { 0 };
	word_list words = { 0 };
	struct error err;
	bool whole = split_words(line, &arena, &words);
	bool names_a_command = words.count && hex == line && command_find(words.items[0]);

	expand_home_folders(&words, &arena);
	if (!names_a_command && hex[strspn(hex, " ")] != '-' && looks_like_paste(hex)) {
		text_add(&paste, hex);
		explorer_decode(explorer, "decode", &paste);
	} else if (!whole) {
		explorer_say(explorer, TONE_ERROR, "a quote is not closed");
	} else if (words.count && !run_words(explorer, &words, &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	}
	text_free(&paste);
	vec_free(&words);
	arena_free(&arena);
}
