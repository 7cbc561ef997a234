#include "command/table.h"

#include <string.h>

#include "base/parse.h"
#include "command/diags.h"

extern const struct command cables_command, devices_command, ack_command, overview_command,
	nodes_command, links_command, ports_command, show_command, survey_command, compare_command,
	counters_command, top_command, events_command, record_command, problems_command,
	route_command, routes_command, impact_command, explain_command, partitions_command,
	multicast_command, managers_command, decode_command, encode_command, trace_command,
	sa_command, save_command, diff_command, verify_command, export_command, help_command;

/* clang-format off */
#define GROUP(title, ...) \
	&(const struct command_group){ (title), (const struct command *const[]){ __VA_ARGS__, NULL } }

const struct command_group *const command_groups[] = {
	GROUP("Browse", &overview_command, &nodes_command, &links_command, &ports_command, &show_command, &survey_command,
	      &compare_command, &cables_command, &devices_command, &sa_command),
	GROUP("Watch", &counters_command, &top_command, &events_command, &record_command),
	GROUP("Decode", &decode_command, &encode_command, &trace_command),
	GROUP("Diagnose", &problems_command, &ack_command, &route_command, &routes_command, &impact_command,
	      &explain_command, &partitions_command, &multicast_command, &managers_command),
	GROUP("Save and compare", &save_command, &diff_command, &verify_command, &export_command),
	GROUP("Other", &help_command),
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
command_near(const char *word)
{
	const struct command *command, *nearest = NULL;
	unsigned least = 3;

	for (size_t i = 0; (command = command_at(i)); i++) {
		if (edit_distance(word, command->name) < least) {
			least = edit_distance(word, command->name);
			nearest = command;
		}
	}
	return nearest;
}

bool
command_may_be_target(const char *word)
{
	struct error unused;

	return !command_find(word) && refuse_diags_command(&word, 1, &unused) &&
	       (strpbrk(word, "0123456789") || !command_near(word));
}

const struct command *
command_find_or_suggest(const char *name, struct error *err)
{
	const struct command *command = command_find(name);

	if (!command && !refuse_diags_command(&name, 1, err))
		return NULL;
	if (!command && command_near(name))
		error_set(err, ERROR_INPUT, "there is no command \"%.60s\"; did you mean `%s`?",
			  name, command_near(name)->name);
	else if (!command)
		error_set(err, ERROR_INPUT, "there is no command \"%.60s\"; `help` lists them",
			  name);
	return command;
}
