/* The hosts that a FILTER or the scope names, but that are not on the fabric. */
#pragma once

#include "diagnose/finding.h"

/*
 * Adds a finding for each. The baseline and either of the FILTERs may be NULL. Call it before
 * ranking.
 */
void findings_add_missing_hosts(struct findings *findings, struct fabric *fabric,
				const struct fabric *baseline, const char *scope,
				const char *filter);
