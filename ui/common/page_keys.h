/* What keys, clicks and a typed filter do to a page. */
#pragma once

#include "ui/common/page.h"

struct reaction page_keys_act(struct page *page, enum action action);
struct reaction page_keys_click(struct page *page, int y, int x);
void page_keys_take_in_menu(struct page *page, const struct input_event *event); /* of sorting */
void page_keys_search(struct page *page, const char *words, enum search_stage stage);
