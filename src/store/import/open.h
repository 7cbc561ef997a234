/* Opening saved fabrics: snapshots and other tools' files, told apart by their contents. */
#pragma once

#include "fabric/fabric.h"

struct fabric_file {
	const char *name;     /* its path, or "standard input" */
	struct text contents; /* no longer gzipped; reading may change it */
};

/*
 * One of the files holds the fabric, and the others add to it. Lines that could not be read become
 * the fabric's notes. NULL on failure. `names` may be NULL.
 */
struct fabric *fabric_parse(struct fabric_file *files, size_t count, const struct name_map *names,
			    struct error *err);
/* The same from paths, where "-" is standard input, and a folder stands for a tool's files in it.
 */
struct fabric *fabric_open(const char *const *paths, size_t count, const struct name_map *names,
			   struct error *err);
