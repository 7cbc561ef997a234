/* The table of commands. */
#include <limits.h>
#include <string.h>

#include "base/parse.h"
#include "command/diagnose/diagnosing.h"
#include "command/mads/decode.h"

extern const struct command nodes_command, links_command, ports_command, show_command,
	counters_command, top_command, events_command, export_command, help_command;

static const struct command_group browsing = {
	"Browse",
	(const struct command *const[]){ &nodes_command, &links_command, &ports_command,
					 &show_command, NULL },
};

static const struct command_group watching = {
	"Watch",
	(const struct command *const[]){ &counters_command, &top_command, &events_command, NULL },
};

extern const struct command save_command, diff_command;

static const struct command_group saving_commands = {
	"Save and compare",
	(const struct command *const[]){ &save_command, &diff_command, NULL },
};

static const struct command_group others = {
	"Other",
	(const struct command *const[]){ &export_command, &help_command, NULL },
};

/* clang-format off */
const struct command_group *const command_groups[] = {
	&browsing,
	&watching,
	&diagnosing_commands,
	&decode_commands,
	&saving_commands,
	&others,
	NULL,
};
/* clang-format on */

const struct command *
command_at(size_t index)
{
	for (const struct command_group *const *group = command_groups; *group; group++)
		for (const struct command *const *command = (*group)->commands; *command; command++)
			if (!index--)
				return *command;
	return NULL;
}

const struct command *
command_find(const char *name)
{
	const struct command *command;

	for (size_t i = 0; (command = command_at(i)) && strcmp(command->name, name); i++)
		continue;
	return command;
}

const struct command *
command_find_or_suggest(const char *name, struct error *err)
{
	const struct command *command = command_find(name);
	const char *nearest = "help";
	unsigned least = UINT_MAX;

	if (command)
		return command;
	for (size_t i = 0; (command = command_at(i)); i++) {
		if (edit_distance(name, command->name) < least) {
			least = edit_distance(name, command->name);
			nearest = command->name;
		}
	}
	if (least <= 2)
		error_set(err, ERROR_INPUT, "there is no command \"%.60s\"; did you mean `%s`?",
			  name, nearest);
	else
		error_set(err, ERROR_INPUT, "there is no command \"%.60s\"; `help` lists them",
			  name);
	return NULL;
}
