/* What `route`, `routes` and `impact` say about adaptive routing. */
#pragma once

#include "diagnose/routing/adaptive.h"
#include "job/command.h"

/* Adds a sentence that ends with `if_on` or `if_unknown`, and "adaptive_routing" for scripts. */
void report_adaptive(struct job *job, struct adaptive adaptive, const char *if_on,
		     const char *if_unknown);
