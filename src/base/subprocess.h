/* Running another program for its output, without a shell. It waits: see background.h. */
#pragma once

#include "base/text.h"

/*
 * `argv` ends with NULL, and its first word is looked up in $PATH. Fails, with the program's own
 * complaint, unless it ends with status 0 within the time and prints at most 16 MiB. It does
 * not inherit the variables whose names start with `dropped_prefix`. `settings` are NAME=VALUE, end
 * with NULL, and replace the variables of those names.
 */
bool subprocess_read(const char *const *argv, const char *dropped_prefix,
		     const char *const *settings, int timeout_s, struct text *out,
		     struct error *err);
