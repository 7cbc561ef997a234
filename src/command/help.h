/* What the explorer's help shares with the `help` command. */
#pragma once

#include "print/report.h"

enum { HELP_TERM_WIDTH = 28 };

void help_add_commands(struct report *report);
