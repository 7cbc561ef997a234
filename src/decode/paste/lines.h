/* Reading a paste, line by line, into the bytes that it spells. */
#pragma once

#include "decode/paste/dump.h"

/* Even when it succeeds, `err` describes dump->damage. */
bool lines_read_dump(struct dump *dump, const void *data, size_t size, unsigned lines_before,
		     struct error *err);
