#include "fabric/name_map.h"

#include <string.h>

#include "base/file.h"
#include "base/parse.h"

enum { LARGEST_FILE = 16 << 20, LONGEST_NAME = 200, MOST_COMPLAINTS = 10 };

/* Returns NULL, or what is wrong with the line. */
static const char *
read_line(struct name_map *map, char *line)
{
	size_t guid_length = strcspn(line, " \t\"\xc2");
	char *word = xstrndup(line, guid_length), *name = trim(line + guid_length);
	uint64_t guid;
	bool has_guid = parse_guid(word, &guid);

	free(word);
	if (!has_guid)
		return "it does not start with a GUID";
	/* Within quotes, a # is taken as part of the name, where the stock tools would cut it off.
	 */
	if (*name == '"') {
		name++;
		name[strcspn(name, strchr(name, '"') ? "\"" : "#")] = '\0';
	} else {
		name[strcspn(name, "#")] = '\0';
	}
	name = trim(name);
	if (!*name)
		return "it has no name after the GUID";
	if (strlen(name) > LONGEST_NAME)
		return "the name is longer than 200 bytes";
	if (!name_map_get(map, guid))
		map_put(&map->by_guid, guid, arena_string(&map->arena, name));
	return NULL;
}

bool
name_map_load(struct name_map *map, const char *path, struct error *err)
{
	struct text contents = { 0 };
	size_t bad_lines = 0;

	if (!file_read(path, LARGEST_FILE, &contents, err)) {
		text_free(&contents);
		return fail(err, err->kind, "node-name map: %s", err->message);
	}
	file_tidy_text(&contents);

	struct lines lines = lines_of(&contents);

	for (char *line; (line = lines_next(&lines));) {
		line = trim(line);

		const char *fault = *line && *line != '#' ? read_line(map, line) : NULL;

		if (fault && bad_lines++ < MOST_COMPLAINTS)
			vec_push(&map->complaints,
				 arena_printf(&map->arena, "%s, line %u is left out: %s", path,
					      lines.number, fault));
	}
	if (bad_lines > MOST_COMPLAINTS)
		vec_push(&map->complaints,
			 arena_printf(&map->arena, "%s: %zu more lines are left out", path,
				      bad_lines - MOST_COMPLAINTS));
	text_free(&contents);
	return true;
}

const char *
name_map_get(const struct name_map *map, uint64_t guid)
{
	return map ? map_get(&map->by_guid, guid) : NULL;
}

void
name_map_free(struct name_map *map)
{
	map_free(&map->by_guid);
	vec_free(&map->complaints);
	arena_free(&map->arena);
}
