/* ibscope's own traffic, in words. */
#pragma once

#include "job/command.h"

extern const struct command trace_command;

/* Adds one line, not yet escaped. */
void trace_describe(struct text *out, const struct trace_entry *entry,
		    const struct session *session);
