/* What a line at the prompt does: a command of the table, one of the explorer's own, or a MAD. */
#pragma once

#include "ui/common/explorer.h"

void commands_run_line(struct explorer *explorer, const char *line);
/* `line` is a decode command, and `paste` its input. */
void commands_decode(struct explorer *explorer, const char *line, const struct text *paste);
const char *commands_after_decode(const char *line); /* NULL unless it starts with that command */
bool commands_takes_file(const char *word);	     /* which the table of commands does not tell */
