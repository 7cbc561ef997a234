/* Going to a TARGET, which discovery may not have reached yet. */
#pragma once

#include "ui/common/explorer.h"

/* Before the screen is up: looks for the target for a moment, while nothing else is being sent. */
void go_to_prepare(struct session *session, const char *word);
/* Goes there at once, or as soon as it is found; or says why not. */
void go_to_target(struct explorer *explorer, const char *word);
void go_to_tick(struct explorer *explorer);
void go_to_cancel(struct explorer *explorer);
