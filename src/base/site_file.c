#include "base/site_file.h"

#include "base/file.h"
#include "base/parse.h"
#include "base/plain_text.h"

enum { LARGEST_FILE = 16 << 20, MOST_COMPLAINTS = 10 };

bool
site_file_read(const char *path, site_line_fn *read, void *context, struct complaints *complaints,
	       struct error *err)
{
	struct text contents = { 0 };
	bool ok = file_read(path, LARGEST_FILE, &contents, err) &&
		  text_make_plain(&contents, path, err);
	size_t number = 1, faults = 0;

	for (size_t at = 0, length; ok && at < contents.length; at += length + 1, number++) {
		char *line = contents.data + at;
		char *newline = memchr(line, '\n', contents.length - at);

		length = newline ? (size_t)(newline - line) : contents.length - at;
		line[length] = '\0';
		line = trim(line);
		if (!*line || *line == '#')
			continue;

		const char *fault = read(context, line);

		if (!fault)
			continue;
		faults++;
		if (faults <= MOST_COMPLAINTS)
			vec_push(&complaints->list,
				 arena_printf(&complaints->arena, "%s, line %zu is left out: %s",
					      path, number, fault));
	}
	if (faults > MOST_COMPLAINTS)
		vec_push(&complaints->list,
			 arena_printf(&complaints->arena, "%s: %zu more lines are left out", path,
				      faults - MOST_COMPLAINTS));
	text_free(&contents);
	return ok;
}

char *
site_file_value(char *line)
{
	line[strcspn(line, "#")] = '\0';

	char *value = strchr(line, '=');

	if (!value)
		return NULL;
	*value = '\0';
	trim(line);
	value = trim(value + 1);

	size_t length = strlen(value);

	if (length < 2 || !strchr("\"'", *value) || value[length - 1] != *value)
		return value;
	value[length - 1] = '\0';
	return value + 1;
}

char *
site_file_path(const char *name)
{
	const char *etc = getenv("IBSCOPE_ETC");
	struct text path = { 0 };

	text_printf(&path, "%s/%s", etc && *etc ? etc : "/etc", name);
	return path.data;
}

void
complaints_free(struct complaints *complaints)
{
	vec_free(&complaints->list);
	arena_free(&complaints->arena);
}
