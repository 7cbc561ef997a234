/* ibscope's own file: the whole model, with every record's bytes. doc/snapshots.md has the format.
 */
#pragma once

#include "fabric/fabric.h"

/* Whether it starts as one does, as far as it goes. */
bool is_snapshot(const uint8_t *bytes, size_t size);
/* Fills a new, empty fabric. `name` is for messages. */
bool snapshot_read(struct fabric *fabric, const char *name, const uint8_t *bytes, size_t size,
		   struct error *err);

struct snapshot_writer;

/* Copies the fabric as it is now, without its keys. NULL if it is beyond the limits of a file. */
struct snapshot_writer *snapshot_writer_new(const struct fabric *fabric, struct error *err);
/* Adds some milliseconds' worth to `out`. Returns the progress in per cent; 100 is the end. */
unsigned snapshot_writer_step(struct snapshot_writer *writer, struct text *out);
void snapshot_writer_free(struct snapshot_writer *writer);
