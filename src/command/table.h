/* The table of commands. */
#pragma once

#include "job/command.h"

struct command_group {
	const char *title;
	const struct command *const *commands; /* ends with NULL */
};

extern const struct command_group *const command_groups[]; /* ends with NULL */

const struct command *command_at(size_t index);	      /* NULL past the last */
const struct command *command_find(const char *name); /* or NULL */
const struct command *command_near(const char *word); /* of which it may be a typo; or NULL */
/* Whether a word that is no command is more likely a TARGET than a slip of the hand. */
bool command_may_be_target(const char *word);
const struct command *command_find_or_suggest(const char *name, struct error *err);
