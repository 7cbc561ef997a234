/* The loop. It waits in one place, for keys, signals, replies or the next thing that is due. */
#pragma once

#include "job/session.h"

/* Runs the explorer, and returns the exit status. */
int loop_run(struct session *session);
