/* The text exposition format of Prometheus, for node_exporter's textfile collector. */
#pragma once

#include "base/text.h"
#include "fabric/fabric.h"

/* Uses the readings that the fabric already holds. */
void prometheus_write(struct fabric *fabric, struct text *out);
