#include "store/import/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static bool
is_named_as(const struct importer *importer, const char *name)
{
	size_t length = strlen(name);
	char *plain = xstrndup(name, length > 3 && !strcmp(name + length - 3, ".gz") ? length - 3
										     : length);
	bool matches = false;

	/* FNM_PERIOD passes over the "._" files that macOS adds to an archive. */
	for (size_t i = 0; i < COUNT(importer->file_names) && importer->file_names[i]; i++)
		matches |= !fnmatch(importer->file_names[i], plain, FNM_PERIOD | FNM_CASEFOLD);
	free(plain);
	return matches;
}

bool
folder_find(const char *folder, const struct importer *importer, struct arena *arena,
	    const char **path, struct error *err)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/", *second = NULL;
	DIR *listing = opendir(folder);

	*path = NULL;
	if (!listing)
		return fail(err, ERROR_SYSTEM, "cannot open %s: %s", folder, strerror(errno));
	for (const struct dirent *entry; !second && (entry = readdir(listing));) {
		struct stat about;

		if (!is_named_as(importer, entry->d_name))
			continue;

		const char *found = arena_printf(arena, "%s%s%s", folder, slash, entry->d_name);

		if (stat(found, &about) || !S_ISREG(about.st_mode) || !about.st_size)
			continue;
		if (*path)
			second = found;
		else
			*path = found;
	}
	closedir(listing);
	return !second || fail(err, ERROR_INPUT,
			       "%s and %s may be of different runs: name the files to open, each "
			       "with -f",
			       *path, second);
}
