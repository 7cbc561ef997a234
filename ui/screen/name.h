/* A name in less room than it needs. */
#pragma once

#include "ui/screen/draw.h"

/*
 * Drops what the name shares with its neighbours on the screen, and keeps what tells it from them.
 * They are untrusted, and may include the name itself. Returns false if it had to be cut.
 */
bool name_draw(struct pen *pen, attr_t look, const char *name, const char *const *neighbours,
	       size_t count);
