/* Telling a paste from what else is typed at the prompt. */
#pragma once

#include <stdbool.h>

/* Whether it is hex or a dump, rather than a command or a target. Looks at one line at most. */
bool looks_like_paste(const char *text);
