#include "command/complete.h"

#include <string.h>
#include <strings.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "job/table_options.h"

void
choices_offer(struct choices *choices, const char *word)
{
	if (!strncmp(word, choices->prefix, strlen(choices->prefix)) &&
	    (!choices->words.count || strcmp(*vec_last(&choices->words), word)))
		vec_push(&choices->words, arena_string(&choices->arena, word));
}

static bool
is_printable(const char *name)
{
	for (; *name; name++)
		if ((unsigned char)*name < ' ' || *name == 0x7f)
			return false;
	return true;
}

/* A host's word is offered where it is enough, since it needs no quotes. */
static void
offer_nodes(struct choices *choices, struct fabric *fabric)
{
	struct node *const *sorted = fabric_sorted(fabric);
	size_t count = fabric->nodes.count;

	for (size_t i = 0; i < count; i++) {
		const struct node *node = sorted[i];
		bool shares_host = false;

		for (size_t j = i ? i - 1 : 1; node->host && j <= i + 1 && j < count; j++)
			shares_host |=
				j != i && sorted[j]->host && !strcmp(sorted[j]->host, node->host);
		if (node->lost || is_aggregation_node(node) || !is_printable(node->brief_name))
			continue;

		bool word_will_do =
			node->host && (shares_host ? strlen(choices->prefix) < strlen(node->host)
						   : !strncmp(node->host, choices->prefix,
							      strlen(choices->prefix)));

		choices_offer(choices, word_will_do ? node->host : node->brief_name);
	}
}

static void
offer_values(struct choices *choices, struct fabric *fabric, struct argument argument)
{
	choices->wants_files = argument.completion == COMPLETE_FILE;
	if (argument.completion == COMPLETE_TARGET && fabric)
		offer_nodes(choices, fabric);
	for (size_t i = 0; argument.completion == COMPLETE_WORDS && argument.word(i); i++)
		choices_offer(choices, argument.word(i));
}

static void
offer_options(struct choices *choices, const struct command_option *options)
{
	for (; options && options->name; options++)
		if (options->help)
			choices_offer(choices,
				      arena_printf(&choices->arena, "--%s", options->name));
}

static const struct command_option *
option_spelled(const struct command_option *options, const char *word)
{
	for (; options && options->name; options++)
		if (word[1] == '-' ? !strcmp(word + 2, options->name)
				   : word[1] && word[1] == options->letter && !word[2])
			return options;
	return NULL;
}

static const struct command_option *
option_awaiting_value(const struct command *command, const char *word)
{
	const struct command_option *lists[] = { command ? command->options : NULL, table_options,
						 global_options };

	for (size_t i = 0; i < COUNT(lists); i++) {
		const struct command_option *option = option_spelled(lists[i], word);

		if (option)
			return option->value ? option : NULL;
	}
	return NULL;
}

void
complete_arguments(struct choices *choices, struct fabric *fabric, const char *const *before,
		   size_t count)
{
	const struct command *command = NULL;
	const struct command_option *awaiting = NULL;
	size_t arguments = 0;

	for (size_t i = 0; i < count; i++) {
		if (awaiting) {
			awaiting = NULL;
		} else if (before[i][0] == '-') {
			awaiting = option_awaiting_value(command, before[i]);
		} else if (command) {
			arguments++;
		} else if (!(command = command_find(before[i]))) {
			return;
		}
	}
	if (awaiting) {
		offer_values(choices, fabric, awaiting->argument);
	} else if (choices->prefix[0] == '-') {
		offer_options(choices, command ? command->options : NULL);
		offer_options(choices, command ? table_options : NULL);
		offer_options(choices, choices->with_global_options ? global_options : NULL);
	} else if (!command) {
		for (size_t i = 0; command_at(i); i++)
			choices_offer(choices, command_at(i)->name);
	} else if (arguments < COUNT(command->arguments)) {
		offer_values(choices, fabric, command->arguments[arguments]);
	}
}

void
choices_free(struct choices *choices)
{
	vec_free(&choices->words);
	arena_free(&choices->arena);
	*choices = (struct choices){ 0 };
}
