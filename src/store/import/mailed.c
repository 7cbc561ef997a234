#include "store/import/mailed.h"

#include <string.h>

enum { MOST_PIECES = 16 };

char *
mailed_line(struct import *import, const struct wrapping *wrapping)
{
	char *line = import_line(import);

	if (!line || !wrapping->starts(line) || wrapping->is_whole(line))
		return line;

	struct text joined = { 0 };
	size_t second = import->next, first_length = strlen(line);
	unsigned first = import->line_number;
	bool is_whole = false;

	memcpy(text_extend(&joined, first_length), line, first_length);
	for (unsigned pieces = 1; !is_whole && pieces < MOST_PIECES; pieces++) {
		line = import_line(import);
		if (!line || !*line ||
		    (wrapping->starts(line) &&
		     !(wrapping->goes_on && wrapping->goes_on(joined.data, line))))
			break;
		if (text_string(&joined)[joined.length - 1] != ' ')
			text_add_char(&joined, ' ');
		text_add(&joined, line);
		is_whole = wrapping->is_whole(joined.data);
	}
	if (!is_whole) {
		text_truncate(&joined, first_length);
		import_seek(import, second, first);
	}
	text_free(&import->line);
	import->line = joined;
	return joined.data;
}

bool
line_ends_with(const char *line, char last)
{
	const char *found = strrchr(line, last);

	return found && scan_end(&(const char *){ found + 1 });
}

const char *
after_heading_marks(const char *line)
{
	return line + strspn(line, "#\\* \t");
}
