#include "live/key_files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"
#include "fabric/port.h"

enum { M_KEYS, VS_KEYS, PM_KEYS, NEIGHBORS, FILE_COUNT };

struct key_file {
	char *path;
	uint64_t stamp, contents; /* hashes of what stat() says, and of the entries in any order */
	struct map entries;
	struct arena values;
};

struct key_files {
	struct key_file files[FILE_COUNT];
};

static uint64_t
key_of(uint64_t guid, uint64_t port)
{
	return hash_bytes(port + 1, &guid, sizeof guid);
}

/* Reads "0xGUID" or "0xGUID:PORT". */
static bool
read_word(char *word, uint64_t *number, uint64_t *port)
{
	char *colon = word ? strchr(word, ':') : NULL;

	*port = 0;
	if (colon)
		*colon = '\0';
	return word && parse_number(word, UINT64_MAX, number) &&
	       (!colon || parse_number(colon + 1, MOST_PORTS, port));
}

static const char *
read_line(void *context, char *line)
{
	struct key_file *file = context;
	uint64_t guid, port, value, far_port;
	char *rest = NULL;

	if (!read_word(strtok_r(line, " \t", &rest), &guid, &port) ||
	    !read_word(strtok_r(NULL, " \t", &rest), &value, &far_port))
		return "it is not a port GUID and a number";
	map_put(&file->entries, key_of(guid, port),
		arena_copy(&file->values, &value, sizeof value));
	file->contents += hash_bytes(key_of(guid, port), &value, sizeof value);
	return NULL;
}

/* OpenSM replaces a file by renaming another over it. 0 if there is none to read. */
static uint64_t
stamp_of(const char *path)
{
	struct stat about;

	if (stat(path, &about) || !S_ISREG(about.st_mode) || access(path, R_OK))
		return 0;
	return hash_bytes(about.st_ino + (uint64_t)about.st_size, &about.st_mtim,
			  sizeof about.st_mtim) |
	       1;
}

static void
forget(struct key_file *file)
{
	map_free(&file->entries);
	arena_free(&file->values);
	file->contents = 0;
}

static bool
load(struct key_file *file, struct complaints *complaints, struct error *err)
{
	uint64_t stamp = stamp_of(file->path);

	if (!stamp || stamp == file->stamp)
		return true;
	file->stamp = stamp;
	forget(file);
	return site_file_read(file->path, read_line, file, complaints, err);
}

struct key_files *
key_files_open(const char *folder, struct complaints *complaints, struct error *err)
{
	static const char *const names[FILE_COUNT] = { "guid2mkey", "guid2vskey", "guid2pmkey",
						       "neighbors" };
	const char *place = folder ? folder : getenv("OSM_CACHE_DIR");
	struct key_files *all = xcalloc(1, sizeof *all);
	bool ok = true;

	if (!place)
		place = "/var/cache/opensm";

	for (size_t i = 0; i < FILE_COUNT; i++) {
		struct text path = { 0 };

		text_printf(&path, "%s/%s", place, names[i]);
		all->files[i].path = path.data;
		ok = ok && load(&all->files[i], complaints, err);
	}
	if (ok && folder && !all->files[M_KEYS].stamp && !all->files[VS_KEYS].stamp &&
	    !all->files[PM_KEYS].stamp)
		ok = fail(err, ERROR_SYSTEM, "--keys: cannot read %s: %s", all->files[M_KEYS].path,
			  access(all->files[M_KEYS].path, R_OK) ? strerror(errno)
								: "it is not a plain file");
	if (ok)
		return all;
	key_files_free(all);
	return NULL;
}

void
key_files_free(struct key_files *files)
{
	for (size_t i = 0; files && i < FILE_COUNT; i++) {
		forget(&files->files[i]);
		free(files->files[i].path);
	}
	free(files);
}

bool
key_files_changed(struct key_files *files)
{
	struct complaints told_before = { 0 };
	struct error unused;
	bool changed = false;

	for (size_t i = 0; files && i < FILE_COUNT; i++) {
		uint64_t before = files->files[i].contents;

		load(&files->files[i], &told_before, &unused);
		changed |= files->files[i].contents != before;
	}
	complaints_free(&told_before);
	return changed;
}

void
key_files_apply(const struct key_files *files, uint64_t port_guid, struct question *question)
{
	bool smp = question->class == CLASS_DIRECTED_SMP;

	if (!files || !(smp || question->class == CLASS_MELLANOX))
		return;

	const uint64_t *key =
		map_get(&files->files[smp ? M_KEYS : VS_KEYS].entries, key_of(port_guid, 0));

	/* OpenSM lists a key of zero for every port of a fabric that it does not protect. */
	question->has_key = key && *key;
	question->key = key ? *key : 0;
}

bool
key_files_list_pm_key(const struct key_files *files, const struct port *port)
{
	if (!files)
		return false;

	const uint64_t *key =
		map_get(&files->files[PM_KEYS].entries, key_of(end_port(port)->guid, 0));

	return key && *key;
}

uint64_t
key_files_neighbor(const struct key_files *files, const struct port *port)
{
	if (!files)
		return 0;

	const uint64_t *guid = map_get(&files->files[NEIGHBORS].entries,
				       key_of(end_port(port)->guid, port->number));

	return guid ? *guid : 0;
}
