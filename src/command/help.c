/* `help`, made from the tables of commands and options. */
#include <ctype.h>

#include "command/help.h"
#include "command/options.h"

static void
add_options(struct report *report, const struct command_option *options)
{
	if (options)
		report_heading(report, "Options");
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

void
help_add_commands(struct report *report)
{
	for (const struct command_group *const *group = command_groups; *group; group++) {
		report_heading(report, (*group)->title);
		for (const struct command *const *command = (*group)->commands; *command; command++)
			report_term(report, HELP_TERM_WIDTH, synopsis(report, *command),
				    (*command)->summary);
	}
	report_line(report, TONE_PLAIN, "%s", "");
	report_line(report, TONE_PLAIN,
		    "A TARGET is a name or a unique part of one, a LID (12, lid:0xc), a GUID, a "
		    "GID, or a "
		    "directed route (0,1,7). `help COMMAND` says more about one command.");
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
	add_options(report, command->options);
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
	if (!job->on_screen) {
		report_line(report, TONE_PLAIN,
			    "usage: ibscope [OPTION...]                   open the explorer");
		report_line(
			report, TONE_PLAIN,
			"       ibscope [OPTION...] COMMAND [ARG...]  print one answer and exit");
	}
	help_add_commands(report);
	if (job->on_screen)
		return RUN_DONE;
	add_options(report, global_options);
	report_line(report, TONE_PLAIN, "%s", "");
	report_line(report, TONE_PLAIN,
		    "Exit status: 0 answered in full; 1 found a fault or a difference; 2 bad "
		    "usage, bad "
		    "input or no port; 3 answered in part.");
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
