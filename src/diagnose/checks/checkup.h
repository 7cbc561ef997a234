/* One pass of every check of `problems`, over the records at hand. It sends nothing. */
#pragma once

#include "base/slice.h"
#include "diagnose/checks/thresholds.h"
#include "diagnose/finding.h"

struct checkup;

/* `thresholds` must outlive it. `watching` says that counters are still being read in turn. */
struct checkup *checkup_new(struct fabric *fabric, const struct thresholds *thresholds,
			    bool watching);
/* For a fabric of which only a few cables are known: nothing is compared with anything else. */
void checkup_limit_to_cables(struct checkup *checkup);
/* True once it has ended, and moved what it found into `findings`, not yet ranked. */
bool checkup_advance(struct checkup *checkup, struct time_slice slice, struct findings *findings);
void checkup_free(struct checkup *checkup);
