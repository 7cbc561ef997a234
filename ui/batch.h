/* Running one command to its end, and printing the answer. */
#pragma once

#include "job/command.h"
#include "print/escape.h"

enum exit_status { EXIT_ANSWERED, EXIT_FOUND_FAULT, EXIT_REFUSED, EXIT_PARTIAL };

/* Takes over `call`. */
enum exit_status batch_run(struct session *session, struct invocation *call);

/* Prints why a check with --nagios could not run, and returns the status for that. */
enum exit_status batch_tell_nagios(const char *reason);

/* A line on standard error. The message is untrusted. */
void batch_complain(const struct settings *settings, const char *message);
/* What the locale and --ascii allow. */
enum charset batch_charset(const struct settings *settings);
bool batch_wants_color(const struct settings *settings, int descriptor);
