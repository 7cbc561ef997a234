/* What `verify` tells the technician. The sentences live in the check's arena. */
#pragma once

#include "plan/check.h"

/* Also sets verdict->has_remark. */
const char *advise_on_cable(struct plan_check *check, struct verdict *verdict);
const char *advise_on_absence(struct plan_check *check, const struct absence *absence);
void advise_on_contradiction(struct text *out, const struct contradiction *contradiction);

/* "leaf02 port 16", or for an adapter's only port "gpu01 mlx5_0". */
void advice_add_port(const struct plan_check *check, struct text *out, const struct port *port);
