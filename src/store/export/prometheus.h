/* The text exposition format of Prometheus, for node_exporter's textfile collector. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "fabric/scope/scope.h"

/* Uses the readings that the fabric already holds. They date from `read_us`, which is 0 if unknown.
 */
void prometheus_write(struct fabric *fabric, const struct fabric_scope *scope, int64_t read_us,
		      FILE *out);
