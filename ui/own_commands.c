#include "ui/own_commands.h"

#include <string.h>

#include "base/overwrite.h"
#include "base/parse.h"
#include "command/help.h"
#include "command/options.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/choose.h"
#include "shape/cables.h"
#include "ui/slurm_wait.h"
#include "ui/timeline.h"
#include "ui/views/fabric_view.h"
#include "ui/writing.h"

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
		if (!is_switch(node) && !is_aggregation_node(node))
			adapters++;
		else if (is_switch(node) && !is_later_plane(explorer->fabric, node))
			switches++;
	}
	explorer_say(explorer, TONE_PLAIN,
		     "In the scope: %s adapter%s and %s switch%s. S changes it.",
		     format_count(adapters).text, plural(adapters), format_count(switches).text,
		     switches == 1 ? "" : "es");
}

void
own_commands_tell_scope(struct explorer *explorer)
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

static bool
scope_names_any(struct session *session)
{
	const struct fabric_scope *scope = session_scope(session);

	each_node (node, session->fabric)
		if (scope_names(scope, node))
			return true;
	return !scope;
}

/* An empty scope would look like a healthy fabric. */
static bool
change_scope(struct session *session, const char *words, struct error *err)
{
	const char *before = session->settings.scope;

	if (!session_set_scope(session, words, err))
		return false;
	if (!session->fabric->discovered || scope_names_any(session))
		return true;
	session_set_scope(session, before, err);
	return fail(err, ERROR_NOT_FOUND, "no node matches %.60s, so the scope stays as it was",
		    words);
}

static resume_fn resume_scope;

bool
own_commands_set_scope(struct explorer *explorer, const char *words, struct error *err)
{
	if (slurm_wait_start(explorer, words, NULL, resume_scope))
		return true;
	if (!change_scope(explorer->session, words, err))
		return false;
	explorer->scope_changes++;
	explorer->troubles.are_known = false; /* the verdict was on other nodes */

	struct view *tree = explorer->tabs[TAB_FABRIC];
	const struct node *selected = fabric_view_place(tree).node;

	if (selected && !in_scope(explorer->session, selected))
		fabric_view_go(tree, (struct place){ 0 });
	own_commands_tell_scope(explorer);
	timeline_follow_scope(explorer, false);
	return true;
}

static void
resume_scope(struct explorer *explorer, const char *words)
{
	struct error err;

	if (!own_commands_set_scope(explorer, words, &err))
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

	bool ok = own_commands_set_scope(explorer, filter.data, err);

	text_free(&filter);
	return ok;
}

static bool
run_paste(struct explorer *explorer, const char *unused, struct error *err)
{
	(void)unused, (void)err;
	keyboard_start_paste(&explorer->keyboard);
	return true;
}

static bool
run_quit(struct explorer *explorer, const char *unused, struct error *err)
{
	(void)unused, (void)err;
	writing_quit(explorer);
	return true;
}

static const struct own_command {
	const char *name, *value, *summary;
	bool (*run)(struct explorer *explorer, const char *value, struct error *err);
} own_commands[] = {
	{ "scope", "[FILTER]", "narrow every view to these hosts; without FILTER, widen it again",
	  own_commands_set_scope },
	{ "at", "TIME", "go to that time of a recording", timeline_go_to_time },
	{ "interval", "S", "seconds between readings", run_interval },
	{ "cap", "N", "MADs a second for the ports that are out of view", run_cap },
	{ "write", "FILE", "write the page as text, or as .json or .csv", run_write },
	{ "write!", "FILE", "the same, over a file that exists; so too save! and trace!",
	  writing_start },
	{ "paste", NULL, "take everything up to Ctrl-D as one paste", run_paste },
	{ "quit", NULL, "leave", run_quit },
};

const char *
own_commands_name(size_t index)
{
	return index < COUNT(own_commands) ? own_commands[index].name : NULL;
}

void
own_commands_add_help(struct report *report)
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
	const char *name = strcmp(word, "q") ? word : "quit";

	for (size_t i = 0; i < COUNT(own_commands); i++)
		if (!strcmp(name, own_commands[i].name))
			return &own_commands[i];
	return NULL;
}

bool
own_commands_has(const char *word)
{
	return find_own(word);
}

bool
own_commands_takes_file(const char *word)
{
	const struct own_command *own = find_own(word);

	return own && (own->run == run_write || own->run == writing_start);
}

bool
own_commands_run(struct explorer *explorer, const word_list *words, struct error *err)
{
	const struct own_command *own = find_own(words->items[0]);

	if (own->run == own_commands_set_scope)
		return run_scope_of_words(explorer, words, err);
	if (words->count != (own->value ? 2U : 1U))
		return fail(err, ERROR_INPUT, "usage: %s %s", own->name,
			    own->value ? own->value : "");
	return own->run(explorer, *vec_last(words), err);
}
