#include "fabric/name_map.h"

#include <string.h>

#include "base/parse.h"

enum { LONGEST_NAME = 200 };

static const char *
read_line(void *context, char *line)
{
	struct name_map *map = context;
	size_t guid_length = strcspn(line, " \t\"");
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
	if (name_map_get(map, guid))
		return NULL;
	map_put(&map->by_guid, guid, arena_string(&map->arena, name));
	vec_push(&map->guids, guid);
	return NULL;
}

bool
name_map_load(struct name_map *map, const char *path, struct error *err)
{
	return site_file_read(path, read_line, map, &map->complaints, err) ||
	       fail(err, err->kind, "node-name map: %s", err->message);
}

const char *
name_map_get(const struct name_map *map, uint64_t guid)
{
	return map ? map_get(&map->by_guid, guid) : NULL;
}

const char *
name_map_job_hosts(const struct name_map *map, const struct fabric *fabric, const char *id,
		   struct error *err)
{
	if (map && map->job_hosts)
		return map->job_hosts(map->job_context, fabric, id, err);
	error_set(err, ERROR_INPUT, "no job is known here");
	return NULL;
}

void
name_map_free(struct name_map *map)
{
	map_free(&map->by_guid);
	vec_free(&map->guids);
	complaints_free(&map->complaints);
	arena_free(&map->arena);
}
