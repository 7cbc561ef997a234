/* ibdm's .topo: "TYPE NAME", and under it "P1 -4x-50G-> TYPE NAME PORT" for each cable. */
#pragma once

#include "plan/plan_file.h"

/* Returns false if the text is not of this form. */
bool ibdm_read(struct plan_file *file, char *text);
