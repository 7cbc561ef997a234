/* The line along the bottom that shows a recording: its gaps, its events, and the moment shown. */
#pragma once

#include "ui/common/explorer.h"

void timeline_draw(struct explorer *explorer, struct pen pen);
bool timeline_draw_click(struct explorer *explorer, int y, int x); /* false if it is elsewhere */
