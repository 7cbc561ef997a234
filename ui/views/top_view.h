/* The Top view: the `top` command with keys for its options, or the heat map in its place. */
#pragma once

#include "ui/common/page.h"

struct view *top_view_new(struct explorer *explorer, struct page *page); /* owns the page */
