/* Files that the explorer writes: a page, by `write`, and what commands such as `save` make. */
#pragma once

#include "base/background.h"
#include "base/memory.h"

struct explorer;
struct page;

struct page_write {
	char *path;
	struct page *page; /* until it has its whole answer */
	bool is_filtered;
	struct background writer;
};

struct writing { /* all zeroes is idle */
	VEC(struct page_write) pages;
	bool quits_after;
};

/* Writes the page in view, as soon as it has its whole answer. */
bool writing_start(struct explorer *explorer, const char *path, struct error *err);
int64_t writing_tick(struct explorer *explorer); /* returns when to call it again */

/* Quits once every file is written; or at once, if asked twice in a row. */
void writing_quit(struct explorer *explorer);
/* On the way out: waits for pages that are being written, and says what is dropped. */
void writing_end(struct explorer *explorer);
