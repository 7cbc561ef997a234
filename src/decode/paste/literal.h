/* Bytes as programs and debuggers write them: arrays of numbers, and strings with escapes. */
#pragma once

#include "decode/paste/dump.h"

struct cursor {
	const char *at, *line_start;
	unsigned line;
	const char *searched; /* up to here there are only comments, which need no second look */
};

enum literal_result { LITERAL_NONE, LITERAL_READ, LITERAL_BAD };

/* Looks for one that starts on the cursor's line. If it reads one, the cursor is just past it. */
enum literal_result literal_read(struct cursor *cursor, struct dump *dump, struct error *err);
