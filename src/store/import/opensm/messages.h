/* The messages of upstream's and NVIDIA's OpenSM, made into entries. */
#pragma once

#include "store/import/opensm/line.h"

/* `message` is what follows a line's stamp. */
void messages_read(struct log_state *state, struct entries *entries, const char *message);
