/*
 * A paste that has been read, as bytes that a child process can hand to its parent. They keep the
 * addresses of the program's tables, so no other process can use them.
 */
#pragma once

#include "decode/paste/paste.h"

void packed_write(const struct paste *paste, FILE *out);
void packed_read(struct paste *paste, struct text packed); /* the paste takes over the text */
