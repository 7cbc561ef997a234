/* The small files that a site keeps by hand, one entry to a line. */
#pragma once

#include "base/memory.h"

struct complaints { /* about lines that are left out; all zeroes is none */
	VEC(const char *) list;
	struct arena arena;
};

/* Returns NULL, or what is wrong with the line. It never quotes it, as it may hold a key. */
typedef const char *site_line_fn(void *context, char *line);

/* Calls `read` for each line but comments and blank ones. Fails only if the file is unreadable. */
bool site_file_read(const char *path, site_line_fn *read, void *context,
		    struct complaints *complaints, struct error *err);
/* Cuts "key = value # comment" after its key, and returns the value, unquoted; NULL without =. */
char *site_file_value(char *line);
/* The path of `name` under /etc, for which $IBSCOPE_ETC may stand in. The caller frees it. */
char *site_file_path(const char *name);
void complaints_free(struct complaints *complaints);
