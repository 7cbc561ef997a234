/* Moving a cursor through a list, and keeping it in view. */
#pragma once

#include "ui/screen/keys.h"

/* Moves `position` within `count` lines. False if the action is not one that moves a cursor. */
bool scroll_move(enum action action, size_t count, int page_height, size_t *position);
/* The same for Left and Right. */
bool scroll_move_sideways(enum action action, size_t count, size_t *position);
/* The first line to show, so that `cursor` is in view with `margin` lines above it. */
size_t scroll_to_show(size_t top, size_t cursor, size_t count, int height, size_t margin);
