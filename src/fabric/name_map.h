/* The node-name map of infiniband-diags: lines of 0xGUID "name". */
#pragma once

#include "base/map.h"
#include "base/site_file.h"

struct fabric;

struct name_map { /* all zeroes is empty */
	struct map by_guid;
	VEC(uint64_t) guids; /* its keys */
	struct complaints complaints;
	struct arena arena;

	/* Gives the host list that the name job:ID stands for, or NULL. It may be NULL itself. */
	const char *(*job_hosts)(void *context, const struct fabric *fabric, const char *id,
				 struct error *err);
	void *job_context;
};

/* Fails only if the file cannot be read at all. */
bool name_map_load(struct name_map *map, const char *path, struct error *err);
const char *name_map_get(const struct name_map *map, uint64_t guid); /* `map` may be NULL */
/* The host list that job:ID stands for. NULL on failure; `map` may be NULL. */
const char *name_map_job_hosts(const struct name_map *map, const struct fabric *fabric,
			       const char *id, struct error *err);
void name_map_free(struct name_map *map);
