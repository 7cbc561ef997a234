/* The text exposition format of Prometheus, for node_exporter's textfile collector. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "fabric/scope/scope.h"

/* Uses the readings that the fabric already holds. */
void prometheus_write(struct fabric *fabric, const struct fabric_scope *scope, FILE *out);
