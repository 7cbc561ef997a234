/* Plans in CSV. Each row is used, or else it is reported. */
#pragma once

#include "plan/plan_file.h"

/* Returns false if the text is not of this form. */
bool sheet_read(struct plan_file *file, const char *text);
