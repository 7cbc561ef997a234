/* What surrounds every view: the header, the tabs, the line of help, and the key hints. */
#pragma once

#include "ui/common/explorer.h"

/* Draws the whole screen, with the view in the middle. */
void chrome_draw(struct explorer *explorer);
