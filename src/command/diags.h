/* What to type here in place of a command of infiniband-diags. */
#pragma once

#include "base/text.h"

/* If the first word is such a command, fails with ours for it, and with these very arguments. */
bool refuse_diags_command(const char *const *words, size_t count, struct error *err);
