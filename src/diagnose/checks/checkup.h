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
/* Ports outside it need no readings, and are not counted. It must outlive the checkup. */
void checkup_set_scope(struct checkup *checkup, const struct fabric_scope *scope);
/* True once it has ended, and moved what it found into `findings`, not yet ranked. */
bool checkup_advance(struct checkup *checkup, struct time_slice slice, struct findings *findings);
void checkup_free(struct checkup *checkup);
