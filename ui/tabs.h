/* The tabs along the top. To add one, name it in enum tab, and give it a row in tabs.c. */
#pragma once

#include "ui/common/explorer.h"

enum { PROBLEMS_PAGE_CHANGES = 1 };

const char *tabs_title(enum tab tab);
struct view *tabs_view(struct explorer *explorer, enum tab tab); /* made when first asked for */
