/* Bytes as programs and debuggers write them: arrays of numbers, and strings with escapes. */
#pragma once

#include "decode/paste/dump.h"

struct cursor {
	const char *at;
	unsigned line;
	const char *searched; /* up to here there are only comments, which need no second look */
};

/*
 * Reads one that starts on the cursor's line, before `limit`, and leaves the cursor just past it.
 * Without a dump it only looks. A damaged one counts, and adds no bytes.
 */
bool literal_read(struct cursor *cursor, const char *limit, struct dump *dump);
