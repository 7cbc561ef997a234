/* `help`, made from the tables of commands and options. */
#include <ctype.h>
#include <string.h>

#include "command/help.h"
#include "command/options.h"
#include "job/table_options.h"

enum { ARGUMENT_WIDTH = 6 };

static void
add_options(struct report *report, const char *heading, const struct command_option *options)
{
	if (options)
		report_heading(report, heading);
	for (; options && options->name; options++) {
		char letter[] = { '-', options->letter, ',', '\0' };

		if (options->help)
			report_term(report, HELP_TERM_WIDTH,
				    arena_printf(&report->arena, "%3s --%s %s",
						 options->letter ? letter : "", options->name,
						 options->value ? options->value : ""),
				    options->help);
	}
}

static const char *
synopsis(struct report *report, const struct command *command)
{
	return arena_printf(&report->arena, "%s %s", command->name,
			    command->usage ? command->usage : "");
}

/* So that the meanings stay in one column, a long term has a line to itself. */
static void
add_term(struct report *report, const char *term, const char *meaning)
{
	bool is_long = strlen(term) > HELP_TERM_WIDTH;

	if (is_long)
		report_line(report, TONE_PLAIN, "  %s", term);
	report_term(report, HELP_TERM_WIDTH, is_long ? "" : term, meaning);
}

void
help_add_commands(struct report *report)
{
	for (const struct command_group *const *group = command_groups; *group; group++) {
		report_heading(report, (*group)->title);
		for (const struct command *const *command = (*group)->commands; *command; command++)
			add_term(report, synopsis(report, *command), (*command)->summary);
	}
	report_heading(report, "Arguments");
	report_term(report, ARGUMENT_WIDTH, "TARGET",
		    "a name or a unique part of one, a LID, GUID, GID or route (0,1,7)");
	report_term(report, ARGUMENT_WIDTH, "FILTER",
		    "targets, parts of names, gpu[001-016] or job:ID, joined by commas");
	report_term(report, ARGUMENT_WIDTH, "EXPR",
		    "JSON keys with = != < <= > >= or ~ (contains), joined by and, or, not");
	report_term(report, ARGUMENT_WIDTH, "TIME", "03:00, -2h or 2026-03-01T03:00");
}

static void
add_usage(struct report *report)
{
	static const char *const lines[] = {
		"usage: ibscope [OPTION...] [TARGET]          open the explorer",
		"       ibscope [OPTION...] COMMAND [ARG...]  print one answer and exit",
		"",
		"In the explorer, browse the fabric, drill into a port, paste a MAD to decode it,",
		"and watch counters; ? lists the keys. `ibscope --demo` needs no fabric or root.",
	};

	for (size_t i = 0; i < COUNT(lines); i++)
		report_line(report, TONE_PLAIN, "%s", lines[i]);
}

static void
add_examples(struct report *report)
{
	enum { EXAMPLE_WIDTH = 43 };
	static const char *const examples[][2] = {
		{ "record night.db", "what the next four read" },
		{ "-f night.db events --since -12h", "what happened last night" },
		{ "-f night.db top --since -7d --group cable", "the week's worst cables" },
		{ "-f night.db explain job.log", "was error 12 the fabric's fault" },
		{ "-f night.db problems --nagios", "page on CRITICAL: restarts warn" },
		{ "impact leaf04 --hostlist", "whom to drain before its reboot" },
		{ "problems --jobs", "which job is hurting another" },
		{ "route cpu001 store01", "its share of each link" },
		{ "compare leaf02 7 with leaf02 8", "why only one of two ports works" },
		{ "decode sm.pcap --list --where method=Set", "what the SM changed" },
		{ "decode sm.pcap --summary", "what got no reply" },
		{ "decode cm.pcap --list --where attribute=REJ", "why a connection was rejected" },
	};

	report_heading(report, "Examples");
	for (size_t i = 0; i < COUNT(examples); i++)
		report_term(report, EXAMPLE_WIDTH, examples[i][0], examples[i][1]);
}

static void
describe(struct report *report, const struct command *command)
{
	report_line(report, TONE_HEADING, "%s", synopsis(report, command));
	report_line(report, TONE_PLAIN, "%c%s.", toupper(command->summary[0]),
		    command->summary + 1);
	if (command->details)
		report_line(report, TONE_PLAIN, "%s", command->details);
	if (command->diags_command)
		report_line(report, TONE_PLAIN, "Nearest in infiniband-diags: %s",
			    command->diags_command);
	add_options(report, "Options", command->options);
}

static enum run
run_help(struct job *job)
{
	struct report *report = &job->report;

	if (job_argument(job, 0)) {
		const struct command *command =
			command_find_or_suggest(job_argument(job, 0), &job->err);

		if (!command)
			return RUN_FAILED;
		describe(report, command);
		return RUN_DONE;
	}
	add_usage(report);
	report_only_for_since(report, 0, FOR_TEXT);
	help_add_commands(report);
	add_options(report, "Options for any table", table_options);

	size_t first_about_shell = report->sections.count;

	add_options(report, "Options", global_options);
	report_heading(report, "Exit status");
	report_term(report, 1, "0", "answered in full");
	report_term(report, 1, "1", "found a fault or a difference");
	report_term(report, 1, "2", "bad usage, bad input or no port");
	report_term(report, 1, "3", "answered in part");
	add_examples(report);
	report_only_for_since(report, first_about_shell, FOR_TEXT);
	return RUN_DONE;
}

static const char *
command_word(size_t index)
{
	return command_at(index) ? command_at(index)->name : NULL;
}

const struct command help_command = {
	.name = "help",
	.usage = "[COMMAND]",
	.summary = "the commands, or more about one",
	.most_arguments = 1,
	.arguments = { { COMPLETE_WORDS, command_word } },
	.view = VIEW_HELP,
	.run = run_help,
};
