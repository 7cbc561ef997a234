/* The MADs tab: our own trace, a file and a paste, each as a list above the selected MAD. */
#pragma once

#include "ui/common/page.h"

struct view *mads_view_new(struct explorer *explorer);
bool mads_view_suits(const struct page *page);
/* Takes over the page, in place of the last of its kind, and turns to it. */
void mads_view_show(struct view *view, struct page *page);
