/*
 * What the latest discovery from this port found, kept in the user's cache: each end port's
 * NodeRecord, and the cable that it was reached by. It says where to look, and is never an answer.
 */
#pragma once

#include "locate/roster.h"

/*
 * Our own port must be known. Leaves `hints` empty if the file is missing or damaged. Returns how
 * long ago their names were read, which is the file's time.
 */
int64_t hints_load(struct roster *hints, const struct fabric *fabric);
/* Of a live fabric that has been discovered. A failure costs only time later, so none is told. */
void hints_save(struct fabric *fabric);

/* The file's contents, for the two above. The last 8 bytes are hash_bytes() of the rest. */
void hints_read(struct roster *hints, const struct name_map *names, const uint8_t *bytes,
		size_t size);
