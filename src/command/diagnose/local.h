/* `problems --local`: each port of this host, its cable and the switch port behind it. */
#pragma once

#include "diagnose/checks/thresholds.h"
#include "diagnose/finding.h"
#include "job/command.h"

struct local_check;

/* Makes `*check` at first. With RUN_DONE, `findings` are filled, not yet ranked, and depend on it.
 */
enum run local_check_advance(struct job *job, struct local_check **check,
			     const struct thresholds *thresholds, struct findings *findings);
void local_check_free(struct local_check *check);
