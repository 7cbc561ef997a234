/* ibscope's own file: the whole model, with every record's bytes. doc/formats.md has the format.
 */
#pragma once

#include "fabric/fabric.h"

/* Whether it starts as one does, as far as it goes. */
bool is_snapshot(const uint8_t *bytes, size_t size);
/* Fills a new, empty fabric. `name` is for messages. */
bool snapshot_read(struct fabric *fabric, const char *name, const uint8_t *bytes, size_t size,
		   struct error *err);

/* Adds the fabric to `out`, without its keys. Fails if it is beyond the limits of a file. */
bool snapshot_write(const struct fabric *fabric, struct text *out, struct error *err);
