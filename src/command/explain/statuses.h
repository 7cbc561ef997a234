/* What the status of a failed completion says by itself. */
#pragma once

#include "command/explain/inquiry.h"

/* "error 12, transport retry counter exceeded" */
void status_describe(struct text *out, int status);
/* Gives the verdict if the fabric has no say in it. False if the fabric must be looked at. */
bool status_judge(struct inquiry *inquiry);
