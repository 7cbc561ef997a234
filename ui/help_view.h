/* The explorer's pages of help. */
#pragma once

#include "ui/common/explorer.h"

/* For `?`: where to start, and the keys that work in the present view. */
struct view *help_view_of_keys(struct explorer *explorer);
/* For `:help`. */
struct view *help_view_of_commands(struct explorer *explorer);
