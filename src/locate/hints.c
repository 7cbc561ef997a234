#include "locate/hints.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "base/file.h"
#include "base/replacement.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "locate/node_record.h"
#include "mad/bits.h"

#define MAGIC "ibscope route hints 1\n"

/* An entry is a NodeRecord, and then the port before it on the route: GUID 0 at our own port. */
#define ENTRY_UPSTREAM_GUID NODE_RECORD_SIZE * 8, 64
#define ENTRY_UPSTREAM_PORT NODE_RECORD_SIZE * 8 + 64, 8

enum {
	MAGIC_SIZE = sizeof MAGIC - 1,
	ENTRY_SIZE = NODE_RECORD_SIZE + 9,
	CHECKSUM_SIZE = 8,
	LARGEST_FILE = 16 << 20, /* more than twice the entries that a subnet has LIDs for */
};

/* For the caller to free; NULL if there is no place for it. */
static char *
find_file(const struct fabric *fabric)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	bool has_cache = cache && *cache == '/';
	const char *base = has_cache ? cache : home;
	struct text path = { 0 };
	struct stat about;

	/* Under sudo, these may still name the folders of the user who ran it. */
	if (!base || *base != '/' || (!stat(base, &about) && about.st_uid != geteuid()))
		return NULL;
	text_printf(&path, "%s%s/ibscope/hints-%016" PRIx64, base, has_cache ? "" : "/.cache",
		    end_port(fabric->local)->guid);
	if (!lstat(path.data, &about) && !S_ISREG(about.st_mode))
		text_free(&path);
	return path.data;
}

static bool
is_whole(const uint8_t *bytes, size_t size)
{
	return size >= MAGIC_SIZE + CHECKSUM_SIZE && !memcmp(bytes, MAGIC, MAGIC_SIZE) &&
	       (size - MAGIC_SIZE - CHECKSUM_SIZE) % ENTRY_SIZE == 0 &&
	       bits_get(bytes + size - CHECKSUM_SIZE, 0, 64) ==
		       hash_bytes(0, bytes, size - CHECKSUM_SIZE);
}

static void
add_cable(struct fabric *fabric, struct port *arrival, const uint8_t *entry)
{
	uint64_t guid = bits_get(entry, ENTRY_UPSTREAM_GUID);
	uint64_t number = bits_get(entry, ENTRY_UPSTREAM_PORT);
	struct node *upstream = fabric_node(fabric, guid);

	if (!guid)
		fabric->local = arrival;
	else if (upstream && number && number <= upstream->port_count && arrival->number)
		fabric_link(fabric, &upstream->ports[number], arrival);
}

void
hints_read(struct roster *hints, const struct name_map *names, const uint8_t *bytes, size_t size)
{
	if (!is_whole(bytes, size))
		return;

	const uint8_t *entries = bytes + MAGIC_SIZE;
	size_t count = (size - MAGIC_SIZE) / ENTRY_SIZE;
	port_list arrivals = { 0 };

	for (size_t i = 0; i < count; i++)
		vec_push(&arrivals, roster_add(hints, names, entries + i * ENTRY_SIZE));
	for (size_t i = 0; i < count; i++)
		if (arrivals.items[i])
			add_cable(hints->fabric, arrivals.items[i], entries + i * ENTRY_SIZE);
	if (count)
		reach_find_routes(hints->fabric);
	vec_free(&arrivals);
}

int64_t
hints_load(struct roster *hints, const struct fabric *fabric)
{
	char *path = find_file(fabric);
	struct text contents = { 0 };
	struct stat about = { 0 };
	struct error unused;

	if (path && !stat(path, &about) && file_read(path, LARGEST_FILE, &contents, &unused))
		hints_read(hints, fabric->names, (const uint8_t *)contents.data, contents.length);
	text_free(&contents);
	free(path);
	return llabs(time_of_day_us() - about.st_mtime * SECOND);
}

static void
add_entry(struct text *out, const struct fabric *fabric, const struct port *end)
{
	const struct record *info = record_find(port_query(end, &node_info));
	const struct port *upstream = upstream_port(fabric, end);
	const char *description = end->node->description ? end->node->description : "";
	uint8_t entry[ENTRY_SIZE] = { 0 };

	if (!info || (!upstream && end != fabric->local) || (upstream && !upstream->peer))
		return;
	bits_set(entry, NODE_RECORD_LID, (unsigned)MAX(port_lid(end), 0));
	memcpy(entry + NODE_RECORD_INFO_AT, info->bytes, node_info.size);
	memcpy(entry + NODE_RECORD_DESCRIPTION_AT, description,
	       strnlen(description, SMP_DATA_SIZE));
	if (upstream) {
		bits_set(entry + NODE_RECORD_INFO_AT, NODE_INFO_LOCAL_PORT, upstream->peer->number);
		bits_set(entry, ENTRY_UPSTREAM_GUID, upstream->node->guid);
		bits_set(entry, ENTRY_UPSTREAM_PORT, upstream->number);
	}
	text_add_bytes(out, entry, sizeof entry);
}

/* Where two nodes share a GUID, no hint could be checked, so there are none. */
static void
write_hints(struct text *out, const struct fabric *fabric)
{
	bool has_twins = false;

	text_add(out, MAGIC);
	each_node (node, fabric) {
		has_twins |= node->twin;
		if (is_switch(node))
			add_entry(out, fabric, &node->ports[0]);
		else
			each_port (port, node)
				add_entry(out, fabric, port);
	}
	if (has_twins)
		text_truncate(out, MAGIC_SIZE);

	uint8_t checksum[CHECKSUM_SIZE] = { 0 };

	bits_set(checksum, 0, 64, hash_bytes(0, out->data, out->length));
	text_add_bytes(out, checksum, sizeof checksum);
}

static bool
holds_already(const char *path, const struct text *contents)
{
	struct text old = { 0 };
	struct error unused;
	bool is_same = file_read(path, LARGEST_FILE, &old, &unused) &&
		       old.length == contents->length &&
		       !memcmp(old.data, contents->data, old.length);

	text_free(&old);
	return is_same;
}

/* An explorer may have been paused for days, so the file takes the time of the oldest name. */
static void
date_file(const char *path, const struct fabric *fabric)
{
	int64_t age_us = 0;

	each_node (node, fabric) {
		const struct record *name = record_find(node_query(node, &node_description));

		if (name)
			age_us = MAX(age_us, fabric_now(fabric) - name->read_at_us);
	}

	time_t seconds = (time_t)((time_of_day_us() - age_us) / SECOND);

	utime(path, &(struct utimbuf){ seconds, seconds });
}

void
hints_save(struct fabric *fabric)
{
	/* With our own link down, what was known before is the better guess. */
	char *path = fabric->local && fabric->link_count ? find_file(fabric) : NULL;
	struct text contents = { 0 };
	struct replacement file;
	struct error unused;

	if (!path)
		return;
	write_hints(&contents, fabric);
	make_folders_for(path);

	bool is_saved = holds_already(path, &contents);

	if (!is_saved && replacement_open(&file, path, &unused)) {
		replacement_keep_private(&file);
		fwrite(contents.data, 1, contents.length, file.stream);
		is_saved = replacement_commit(&file, &unused);
	}
	if (is_saved)
		date_file(path, fabric);
	text_free(&contents);
	free(path);
}
