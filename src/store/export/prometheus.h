/* The text exposition format of Prometheus, for node_exporter's textfile collector. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "fabric/scope/scope.h"

/* Uses the readings that the fabric already holds. They date from `read_us`, which is 0 if unknown.
 */
void prometheus_write(struct fabric *fabric, const struct fabric_scope *scope, int64_t read_us,
		      FILE *out);

/* For further metrics in the same file. The name goes without "ibscope_". */
void prometheus_add_header(FILE *out, const char *name, const char *type, const char *help);
/* Untrusted text, as it stands between a label's quotes. */
void prometheus_add_label(struct text *out, const char *value);
