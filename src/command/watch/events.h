/* `events`, which the explorer treats in its own way when it is given a job. */
#pragma once

#include "job/command.h"

extern const struct command events_command;
