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

static bool
are_of_one_host(const struct node *a, const struct node *b)
{
	return a->host && b->host && !strcmp(a->host, b->host);
}

/*
 * A host's name needs no quotes, so it is offered in place of its adapter's. Where the host has
 * several adapters, they are offered once its name has been typed in full.
 */
static const char *
word_for_node(const struct node *node, bool shares_host, const char *prefix)
{
	if (shares_host && strlen(prefix) < strlen(node->host))
		return node->host;
	if (!shares_host && node->host && !strncmp(node->host, prefix, strlen(prefix)))
		return node->host;
	return node->brief_name;
}

static void
offer_nodes(struct choices *choices, struct fabric *fabric)
{
	struct node *const *sorted = fabric_sorted(fabric);
	size_t count = fabric->nodes.count;

	for (size_t i = 0; i < count; i++) {
		const struct node *node = sorted[i];
		bool shares_host = (i > 0 && are_of_one_host(node, sorted[i - 1])) ||
				   (i + 1 < count && are_of_one_host(node, sorted[i + 1]));

		if (!node->lost && !is_aggregation_node(node) && is_printable(node->brief_name))
			choices_offer(choices, word_for_node(node, shares_host, choices->prefix));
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
	for (; options && options->name; options++) {
		if (word[1] == '-' && !strcmp(word + 2, options->name))
			return options;
		if (options->letter && word[1] == options->letter && !word[2])
			return options;
	}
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
		if (command) {
			offer_options(choices, command->options);
			offer_options(choices, table_options);
		}
		if (choices->with_global_options)
			offer_options(choices, global_options);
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
