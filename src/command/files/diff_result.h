/* What `diff` found. It needs neither fabric, and comes back from the background as bytes. */
#pragma once

#include <stdio.h>

#include "diagnose/diff/diff.h"

struct diff_result {
	const char *sides;	/* "old.ibs (DATE) to the fabric now" */
	const char *missing;	/* hosts that neither fabric has; or NULL */
	const char *partial[2]; /* why each file holds only part of a fabric; or NULL */
	VEC(const char *) notes;
	struct changes changes;
};

void diff_result_write(const struct diff_result *result, FILE *out);
/* Its strings point into `bytes`. */
void diff_result_read(struct diff_result *result, const char *bytes);
void diff_result_free(struct diff_result *result);
