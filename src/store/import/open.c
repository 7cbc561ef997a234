#include "store/import/open.h"

#include <string.h>

#include "base/file.h"
#include "base/plain_text.h"
#include "fabric/reach.h"
#include "store/import/import.h"
#include "store/snapshot.h"

/* A terminal log may hold several. The one that tells most is read. */
static const struct form {
	bool (*claims)(const char *line);
	void (*read)(struct import *import);
} forms[] = {
	{ is_db_csv_line, import_db_csv },
	{ is_topology_line, import_topology },
	{ is_port_list_line, import_port_list },
};

struct holding {
	const struct form *form; /* or NULL */
	bool snapshot, tables;
};

static struct holding
examine(struct fabric_file *file)
{
	struct import scan = { .contents = &file->contents };
	struct holding holding = { 0 };
	size_t best = COUNT(forms);

	for (const char *line; (line = import_line(&scan));) {
		for (size_t i = 0; i < best; i++)
			best = forms[i].claims(line) ? i : best;
		holding.tables |= is_forwarding_line(line);
	}
	import_finish(&scan);
	holding.form = best < COUNT(forms) ? &forms[best] : NULL;
	return holding;
}

static bool
fail_unknown(const struct fabric_file *file, struct error *err)
{
	const struct text *contents = &file->contents;

	if (!contents->length)
		return fail(err, ERROR_INPUT, "%s is empty", file->name);
	return fail(err, ERROR_INPUT,
		    "%s %s: ibscope reads its own snapshots, ibnetdiscover's text, "
		    "ibdiagnet2.db_csv, and the tables of ibroute and dump_fts",
		    file->name,
		    memchr(contents->data, '\0', contents->length)
			    ? "is damaged, or is not a saved fabric"
			    : "holds no fabric");
}

/* Finds the one file that holds the fabric. */
static bool
choose(struct fabric_file *files, size_t count, struct holding *holdings, size_t *chosen,
       struct error *err)
{
	*chosen = count;
	for (size_t i = 0; i < count; i++) {
		struct text *contents = &files[i].contents;

		if (is_snapshot((const uint8_t *)contents->data, contents->length))
			holdings[i].snapshot = true;
		else if (text_make_plain(contents, files[i].name, err))
			holdings[i] = examine(&files[i]);
		else
			return false;
		if (!holdings[i].form && !holdings[i].snapshot) {
			if (!holdings[i].tables)
				return fail_unknown(&files[i], err);
		} else if (*chosen < count) {
			return fail(err, ERROR_INPUT,
				    "%s and %s both hold a fabric: a second -f adds forwarding "
				    "tables, and `diff` compares two fabrics",
				    files[*chosen].name, files[i].name);
		} else {
			*chosen = i;
		}
	}
	return *chosen < count ||
	       fail(err, ERROR_INPUT,
		    "%s holds forwarding tables but no topology: give ibnetdiscover's text or a "
		    "snapshot too, with another -f",
		    files[0].name);
}

static bool
read_text(struct fabric *fabric, const struct fabric_file *file,
	  void (*read)(struct import *import), struct error *err)
{
	struct import import = {
		.fabric = fabric, .name = file->name, .contents = &file->contents, .err = err
	};

	each_node (node, fabric)
		import.records += node->records.count;
	read(&import);
	return import_finish(&import);
}

static bool
read_fabric(struct fabric *fabric, const struct fabric_file *file, const struct holding *holding,
	    struct error *err)
{
	if (holding->snapshot)
		return snapshot_read(fabric, file->name, (const uint8_t *)file->contents.data,
				     file->contents.length, err);
	if (!read_text(fabric, file, holding->form->read, err))
		return false;
	if (!fabric->nodes.count)
		return fail(err, ERROR_INPUT, "no node can be read from %s",
			    fabric->notes.count ? fabric->notes.items[0] : file->name);
	reach_find_routes(fabric);
	return true;
}

struct fabric *
fabric_parse(struct fabric_file *files, size_t count, const struct name_map *names,
	     struct error *err)
{
	struct holding *holdings = xcalloc(count, sizeof *holdings);
	struct fabric *fabric = NULL;
	size_t chosen;
	bool ok = choose(files, count, holdings, &chosen, err);

	if (ok) {
		fabric = fabric_new(SOURCE_FILE, files[chosen].name, NULL, system_clock, names);
		ok = read_fabric(fabric, &files[chosen], &holdings[chosen], err);
	}
	for (size_t i = 0; ok && i < count; i++)
		ok = !holdings[i].tables || read_text(fabric, &files[i], import_forwarding, err);
	free(holdings);
	if (!ok)
		fabric_free(fabric);
	return ok ? fabric : NULL;
}

struct fabric *
fabric_open(const char *const *paths, size_t count, const struct name_map *names, struct error *err)
{
	struct fabric_file *files = xcalloc(count, sizeof *files);
	size_t total = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		files[i].name = strcmp(paths[i], "-") ? paths[i] : "standard input";
		ok = file_read(paths[i], LARGEST_FABRIC_FILE, &files[i].contents, err);
		total += files[i].contents.length;
		if (ok && total > LARGEST_FABRIC_FILE)
			ok = fail(err, ERROR_INPUT,
				  "the files together hold more than the limit of %d MiB",
				  LARGEST_FABRIC_FILE >> 20);
	}

	struct fabric *fabric = ok ? fabric_parse(files, count, names, err) : NULL;

	for (size_t i = 0; i < count; i++)
		text_free(&files[i].contents);
	free(files);
	return fabric;
}
