/* The changes since a baseline, among the findings of `problems`. */
#pragma once

#include "diagnose/diff/diff.h"
#include "diagnose/finding.h"

/*
 * An end that the fabric no longer has points into `baseline`, which must outlive the findings.
 * Only changes within both FILTERs are kept and added, as `diff` reads them; either may be NULL.
 */
void findings_add_changes(struct findings *findings, struct changes *changes,
			  struct fabric *baseline, struct fabric *now, const char *scope,
			  const char *filter);
