/* The commands that only the explorer has, such as `scope` and `write`. */
#pragma once

#include "command/options.h"
#include "ui/common/explorer.h"

const char *own_commands_name(size_t index); /* NULL after the last */
bool own_commands_has(const char *word);
bool own_commands_takes_file(const char *word);
/* The first word must be one of them. */
bool own_commands_run(struct explorer *explorer, const word_list *words, struct error *err);
void own_commands_add_help(struct report *report);
/* As `scope` does. For a job:ID that Slurm has yet to tell of, it is set later. */
bool own_commands_set_scope(struct explorer *explorer, const char *words, struct error *err);
/* Says its size, or the hosts that are missing. */
void own_commands_tell_scope(struct explorer *explorer);
