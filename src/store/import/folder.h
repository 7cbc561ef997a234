/* Finding a tool's files by name, since its folder may be one such as /var/log. */
#pragma once

#include "store/import/importer.h"

/* Sets `path` to the file of that form, perhaps gzipped, or to NULL. Fails if there are several. */
bool folder_find(const char *folder, const struct importer *importer, struct arena *arena,
		 const char **path, struct error *err);
