/* Reading lines as they were before a mail program wrapped them. */
#pragma once

#include "store/import/import.h"

struct wrapping {
	bool (*starts)(const char *line);   /* a record or a heading begins here */
	bool (*is_whole)(const char *line); /* asked only of a line that `starts` */
	/* Whether `next` belongs to the line, although it looks like a start. May be NULL. */
	bool (*goes_on)(const char *line, const char *next);
};

/*
 * Like import_line(), but a record that is not whole gets the next lines added, if that makes it
 * whole before another starts.
 */
char *mailed_line(struct import *import, const struct wrapping *wrapping);
/* Whether `last` is the last thing in the line but for white space. */
bool line_ends_with(const char *line, char last);
/* Past the # that starts a line, which Markdown may have eaten, escaped or made bold. */
const char *after_heading_marks(const char *line);
