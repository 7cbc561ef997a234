/* `problems --local`: each port of this host, its cable and the switch port behind it. */
#pragma once

#include "diagnose/checks/thresholds.h"
#include "diagnose/finding.h"
#include "job/command.h"

struct local_check;

/* The first call makes `*check`. RUN_DONE leaves unranked `findings`, which point into it. */
enum run local_check_advance(struct job *job, struct local_check **check,
			     const struct thresholds *thresholds, struct findings *findings);
void local_check_free(struct local_check *check);
