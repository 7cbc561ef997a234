#include "diagnose/checks/thresholds.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"

enum { LARGEST_FILE = 1 << 20, MOST_COMPLAINTS = 5 };

/* Returns what is wrong with the line, or NULL. */
static const char *
apply_line(struct thresholds *thresholds, char *line)
{
	char *equals = strchr(line, '=');

	if (!equals)
		return "it is not of the form Counter=N";
	*equals = '\0';

	const char *name = trim(line);

	for (enum counter counter = COUNTER_XMIT_WAIT; counter < COUNTER_COUNT; counter++) {
		if (strcasecmp(name, counter_name(counter)))
			continue;
		if (!parse_number(trim(equals + 1), UINT64_MAX, &thresholds->most[counter]))
			return "the threshold is not a whole number";
		thresholds->given |= COUNTER_BIT(counter);
		return NULL;
	}
	return "no error counter has that name";
}

void
thresholds_load(struct thresholds *thresholds, const char *path)
{
	struct text contents = { 0 };
	struct error err;

	if (access(path, F_OK))
		return;
	if (!file_read(path, LARGEST_FILE, &contents, &err)) {
		vec_push(&thresholds->complaints, arena_string(&thresholds->arena, err.message));
	} else if (contents.length) {
		file_tidy_text(&contents);

		struct lines lines = lines_of(&contents);

		for (char *line; (line = lines_next(&lines));) {
			line[strcspn(line, "#")] = '\0';

			const char *fault = *trim(line) ? apply_line(thresholds, line) : NULL;

			if (fault && thresholds->complaints.count < MOST_COMPLAINTS)
				vec_push(&thresholds->complaints,
					 arena_printf(&thresholds->arena,
						      "%s, line %u is left out: %s", path,
						      lines.number, fault));
		}
	}
	text_free(&contents);
}

void
thresholds_free(struct thresholds *thresholds)
{
	vec_free(&thresholds->complaints);
	arena_free(&thresholds->arena);
}
