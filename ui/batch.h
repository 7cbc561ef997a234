/* Running one command to its end, and printing the answer. */
#pragma once

#include "job/command.h"
#include "print/render.h"

/* Takes over `call`, and returns the exit status. */
int batch_run(struct session *session, struct invocation *call);
/* Tells why no command could be started, and returns the exit status. */
int batch_refuse(const struct settings *settings, const struct error *err);

/* A line on standard error. The message is untrusted. */
void batch_complain(const struct settings *settings, const char *message);
/* What the locale and --ascii allow. */
enum charset batch_charset(const struct settings *settings);
bool batch_wants_color(const struct settings *settings, int descriptor);
