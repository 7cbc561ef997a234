/* The page that ? opens: where to start, the keys and the commands. */
#pragma once

#include "ui/common/explorer.h"

struct view *help_view_new(struct explorer *explorer);
