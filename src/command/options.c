#include "command/options.h"

#include <getopt.h>
#include <string.h>

#include "base/parse.h"
#include "job/table_options.h"

/* clang-format off */
#define A_FILE { COMPLETE_FILE, NULL }
const struct command_option global_options[] = {
	{ "demo", 0, NULL, "use the built-in, made-up fabric", { 0 } },
	{ "demo-if-no-adapter", 0, NULL, NULL, { 0 } },
	{ "file", 'f', "FILE", "open a file, folder or recording; repeat to add", A_FILE },
	{ "at", 0, "TIME", "show a recording, or the demo, as it was then", { 0 } },
	{ "scope", 0, "FILTER", "keep to these nodes and what lies between them", { COMPLETE_TARGET, NULL } },
	{ "baseline", 0, "FILE", "show what has changed since this saved fabric", A_FILE },
	{ "known", 0, "FILE", "known findings (default /etc/ibscope/known)", A_FILE },
	{ "node-name-map", 0, "FILE", "names for node GUIDs", A_FILE },
	{ "json", 0, NULL, "print one JSON object", { 0 } },
	{ "csv", 0, NULL, "print a table as CSV", { 0 } },
	{ "color", 0, "WHEN", "auto, always or never", { COMPLETE_WORDS, color_word } },
	{ "ascii", 0, NULL, "draw with ASCII only", { 0 } },
	{ "Ca", 'C', "CA", "the local adapter (default: the best port's)", { 0 } },
	{ "Port", 'P', "PORT", "its port", { 0 } },
	{ "timeout", 't', "MS", "wait this long for each try (default 500)", { 0 } },
	{ "retries", 0, "N", "tries after the first (default 2)", { 0 } },
	{ "outstanding", 0, "N", "SMPs in flight (default 8)", { 0 } },
	{ "interval", 0, "S", "seconds between readings (default 1)", { 0 } },
	{ "mads-per-second", 0, "N", "the cap while watching (default 2000)", { 0 } },
	{ "m_key", 'y', "M_KEY", "the M_Key; anything but a number asks for it", { 0 } },
	{ "keys", 0, "DIR", "OpenSM's key files (default: its cache folder)", A_FILE },
	{ "show_keys", 'K', NULL, "show keys, and bytes of no known field", { 0 } },
	{ "config", 'z', "FILE", "read this in place of ibdiag.conf", A_FILE },
	{ "trace", 0, NULL, "list each MAD on standard error", { 0 } },
	{ "help", 'h', NULL, "print this, or the help of a command", { 0 } },
	{ "version", 'V', NULL, "print the version", { 0 } },
	{ 0 },
};
/* clang-format on */

/* What getopt_long() returns. */
enum { CODE_OF_ARGUMENT = 1, FIRST_LONG_CODE = 256 };

/* Options may come before their command, so getopt is told of every command's. */
struct catalogue {
	VEC(struct command_option) known;
	VEC(struct option) longs;
	struct text shorts;
};

static const struct command_option *
option_named(const struct command_option *options, const char *name)
{
	for (; options && options->name; options++)
		if (!strcmp(options->name, name))
			return options;
	return NULL;
}

static void
catalogue_add(struct catalogue *catalogue, const struct command_option *options)
{
	for (; options && options->name; options++) {
		bool listed = false;

		vec_each (known, &catalogue->known)
			listed |= !strcmp(known->name, options->name);
		if (listed)
			continue;
		vec_push(&catalogue->longs,
			 (struct option){ options->name,
					  options->value ? required_argument : no_argument, NULL,
					  FIRST_LONG_CODE + (int)catalogue->known.count });
		vec_push(&catalogue->known, *options);
		if (options->letter)
			text_printf(&catalogue->shorts, "%c%s", options->letter,
				    options->value ? ":" : "");
	}
}

static const struct command_option *
catalogue_find(const struct catalogue *catalogue, int code)
{
	vec_each (option, &catalogue->known)
		if (code == FIRST_LONG_CODE + (option - catalogue->known.items) ||
		    (code && code == option->letter))
			return option;
	return NULL;
}

static bool
fail_option(const struct catalogue *catalogue, int code, const char *word, struct error *err)
{
	const struct command_option *option = catalogue_find(catalogue, optopt);

	if (option && code == ':')
		return fail(err, ERROR_INPUT, "--%s needs a value: %s", option->name,
			    option->value);
	if (option)
		return fail(err, ERROR_INPUT, "--%s takes no value", option->name);
	if (optopt)
		return fail(err, ERROR_INPUT, "there is no option -%c; `help` lists them", optopt);
	return fail(err, ERROR_INPUT, "there is no option %.*s; `help` lists them",
		    (int)MIN(strcspn(word, "="), 60), word);
}

/* As in infiniband-diags, the options that take a key are m_key, sa_key and so on. */
static bool
takes_key(const struct command_option *option)
{
	const char *last_part = strrchr(option->name, '_');

	return option->value && last_part && !strcmp(last_part, "_key");
}

/*
 * Sorts the words into options and arguments, of which the first is the command's name. Unless
 * `shown` is NULL it holds the same words, and the keys in it are overwritten. It reads on after a
 * mistake, since a later option may say in what form to tell of that.
 */
static bool
sort_words(const char *const *words, size_t count, char **shown, struct invocation *call,
	   struct error *err)
{
	struct catalogue catalogue = { 0 };
	char **argv = arena_alloc(&call->arena, (count + 2) * sizeof *argv);
	bool ok = true;

	/* A dash and a digit begin a time, such as -2h, which is an argument. */
	text_add(&catalogue.shorts, "-:0::1::2::3::4::5::6::7::8::9::");
	catalogue_add(&catalogue, global_options);
	catalogue_add(&catalogue, table_options);
	for (const struct command_group *const *group = command_groups; *group; group++)
		for (const struct command *const *command = (*group)->commands; *command; command++)
			catalogue_add(&catalogue, (*command)->options);
	vec_push(&catalogue.longs, (struct option){ 0 });
	for (size_t i = 0; i <= count; i++)
		argv[i] = arena_string(&call->arena, i ? words[i - 1] : "ibscope");
	optind = opterr = 0;
	for (int code; (code = getopt_long((int)count + 1, argv, catalogue.shorts.data,
					   catalogue.longs.items, NULL)) != -1;) {
		const struct command_option *option = catalogue_find(&catalogue, code);

		/* A value ends its word, whether or not the option's name is in that word too. */
		if (shown && option && takes_key(option))
			memset(strchr(shown[optind - 2], '\0') - strlen(optarg), 'x',
			       strlen(optarg));
		if (code == CODE_OF_ARGUMENT)
			vec_push(&call->arguments, optarg);
		else if (code >= '0' && code <= '9')
			vec_push(&call->arguments, argv[optind - 1]);
		else if (option)
			vec_push(
				&call->options,
				(struct given_option){ option->name, option->value ? optarg : "" });
		else if (ok)
			ok = fail_option(&catalogue, code, argv[optind - 1], err);
	}
	for (int i = optind; ok && i <= (int)count; i++)
		vec_push(&call->arguments, argv[i]);
	vec_free(&catalogue.known);
	vec_free(&catalogue.longs);
	text_free(&catalogue.shorts);
	return ok;
}

static bool
choose_command(struct invocation *call, struct settings *settings, struct error *err)
{
	if (!call->arguments.count)
		return true;
	if (settings && settings->has_terminal && call->arguments.count == 1 &&
	    command_may_be_target(call->arguments.items[0])) {
		settings->first_target = arena_string(&settings->arena, call->arguments.items[0]);
		return true;
	}
	if (!(call->command = command_find_or_suggest(call->arguments.items[0], err)))
		return false;
	memmove(call->arguments.items, call->arguments.items + 1,
		--call->arguments.count * sizeof *call->arguments.items);
	return true;
}

/* A command that is given a file to write has that file for its answer, and no table. */
static bool
command_takes(const struct invocation *call, const char *option)
{
	if (!call->command)
		return false;
	if (option_named(call->command->options, option))
		return true;
	return option_named(table_options, option) &&
	       !(call->command->writes_file && call->arguments.count);
}

/* So that a mistake is told before anything is sent. */
static bool
check_table_options(const struct invocation *call, struct error *err)
{
	struct table_query query = { 0 };
	bool ok = table_options_read(call, &query, err);

	table_query_free(&query);
	return ok;
}

static bool
apply_options(struct invocation *call, struct settings *settings, struct error *err)
{
	if (settings && !settings_read_config(settings, invocation_option(call, "config"), err))
		return false;
	vec_each (given, &call->options) {
		bool is_global = option_named(global_options, given->name);

		if (is_global && settings) {
			if (!settings_set(settings, given->name,
					  arena_string(&settings->arena, given->value), err))
				return false;
		} else if (command_takes(call, given->name)) {
			continue;
		} else if (is_global) {
			return fail(err, ERROR_INPUT, "--%s can be given only when ibscope starts",
				    given->name);
		} else {
			return fail(err, ERROR_INPUT, "%s takes no --%s; `help` lists the options",
				    call->command ? call->command->name : "the explorer",
				    given->name);
		}
	}
	return true;
}

static bool
check_argument_count(const struct invocation *call, struct error *err)
{
	const struct command *command = call->command;
	int count = (int)call->arguments.count;

	if (count < command->least_arguments)
		return fail(err, ERROR_INPUT, "too few arguments; usage: %s %s", command->name,
			    command->usage);
	if (command->most_arguments < 0 || count <= command->most_arguments)
		return true;

	const char *advice = "";

	if (command->if_too_many)
		advice = command->if_too_many;
	else if (command->most_arguments)
		advice = " (quote a name with spaces; join hosts with commas)";
	return fail(err, ERROR_INPUT, "too many arguments%s; usage: %s %s", advice, command->name,
		    command->usage ? command->usage : "");
}

bool
options_parse(const char *const *words, size_t count, struct settings *settings,
	      struct invocation *call, struct error *err)
{
	bool is_sorted = sort_words(words, count, NULL, call, err);

	if (settings && invocation_option(call, "nagios"))
		settings->format = FORMAT_NAGIOS;
	if (!is_sorted || !choose_command(call, settings, err) ||
	    !apply_options(call, settings, err) || !check_table_options(call, err))
		return false;
	if (!call->command)
		return settings || fail(err, ERROR_INPUT, "type a command; `help` lists them");
	return (settings && (settings->help || settings->version)) ||
	       check_argument_count(call, err);
}

void
options_hide_keys(char **words, size_t count)
{
	struct invocation unused = { 0 };
	struct error err;

	sort_words((const char *const *)words, count, words, &unused, &err);
	invocation_free(&unused);
}

bool
split_words(const char *line, struct arena *arena, word_list *words)
{
	struct text word = { 0 };
	bool in_word = false;
	char quote = 0;

	for (;; line++) {
		if (!*line || (!quote && strchr(" \t\r\n", *line))) {
			if (in_word)
				vec_push(words, arena_string(arena, text_string(&word)));
			text_clear(&word);
			in_word = false;
			if (!*line)
				break;
			continue;
		}
		in_word = true;
		if (*line == '\\' && line[1] && quote != '\'')
			text_add_char(&word, *++line);
		else if (*line == quote)
			quote = 0;
		else if (!quote && (*line == '"' || *line == '\''))
			quote = *line;
		else
			text_add_char(&word, *line);
	}
	text_free(&word);
	return !quote;
}

void
quote_word(struct text *out, const char *word)
{
	if (*word && !strpbrk(word, " \t\r\n\"'\\;&|<>()$`*?[]{}#~!")) {
		text_add(out, word);
		return;
	}
	text_add_char(out, '\'');
	for (; *word; word++)
		if (*word == '\'')
			text_add(out, "'\\''");
		else
			text_add_char(out, *word);
	text_add_char(out, '\'');
}

bool
options_parse_line(const char *line, struct invocation *call, struct error *err)
{
	word_list words = { 0 };
	bool ok = split_words(line, &call->arena, &words)
			  ? options_parse(words.items, words.count, NULL, call, err)
			  : fail(err, ERROR_INPUT, "a quote is not closed");

	vec_free(&words);
	return ok;
}
