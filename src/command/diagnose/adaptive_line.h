/* What `route`, `routes` and `impact` say about adaptive routing. */
#pragma once

#include "diagnose/routing/adaptive.h"
#include "job/command.h"

/*
 * Adds "adaptive_routing" for scripts, and a sentence that ends with `if_on` or `if_unknown`. Each
 * is NULL where the answer would mean the same without it.
 */
void report_adaptive(struct job *job, struct adaptive adaptive, const char *if_on,
		     const char *if_unknown);
