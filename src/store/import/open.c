#include "store/import/open.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/plain_text.h"
#include "fabric/made_up.h"
#include "fabric/reach.h"
#include "store/import/folder.h"
#include "store/import/import.h"
#include "store/import/opensm/intake.h"
#include "store/recording/recording.h"
#include "store/snapshot.h"

/* The fabric is read from the first form that is there, and the others add to it in this order. */
/* clang-format off */
#define IMPORTERS(X) \
	X(snapshot_importer) \
	X(db_csv_importer) \
	X(ibnetdiscover_importer) \
	X(lst_importer) \
	X(net_dump_importer) \
	X(iblinkinfo_importer) \
	X(port_list_importer) \
	X(capture_importer) \
	X(dumped_mads_importer) \
	X(ibroute_importer) \
	X(fdbs_importer) \
	X(ibqueryerrors_importer) \
	X(pm_importer) \
	X(perfquery_importer) \
	X(cables_importer)
/* clang-format on */

#define DECLARED(name) extern const struct importer name;
#define LISTED(name) &(name),

IMPORTERS(DECLARED)

static const struct importer *const importers[] = { IMPORTERS(LISTED) };

/* By place in `importers`. A terminal log may hold several. */
struct forms {
	bool has[COUNT(importers)];
	const struct importer *first; /* NULL if it has none */
};

static bool
read_snapshot(struct fabric *fabric, const struct fabric_file *file, struct error *err)
{
	return snapshot_read(fabric, file->name, (const uint8_t *)file->contents.data,
			     file->contents.length, err);
}

const struct importer snapshot_importer = {
	.name = "its own snapshots",
	.claims_bytes = is_snapshot,
	.read_bytes = read_snapshot,
};

static struct forms
binary_form(const struct text *contents)
{
	struct forms forms = { 0 };

	for (size_t i = 0; !forms.first && i < COUNT(importers); i++) {
		forms.has[i] = importers[i]->claims_bytes &&
			       importers[i]->claims_bytes((const uint8_t *)text_string(contents),
							  contents->length);
		forms.first = forms.has[i] ? importers[i] : NULL;
	}
	return forms;
}

static bool
examine(struct fabric_file *file, struct forms *forms, struct error *err)
{
	struct import scan = { .contents = &file->contents };
	const struct importer *latest = NULL; /* to claim a line */

	*forms = binary_form(&file->contents);
	if (forms->first)
		return true;
	if (!text_make_plain(&file->contents, file->name, err))
		return false;
	text_straighten(&file->contents);
	for (const char *line; (line = import_line(&scan));) {
		if (!*line || (latest && latest->owns && latest->owns(line)))
			continue;
		for (size_t i = 0; i < COUNT(importers); i++) {
			if (!forms->has[i] && importers[i]->claims && importers[i]->claims(line)) {
				forms->has[i] = true;
				latest = importers[i];
			}
		}
	}
	import_finish(&scan);
	for (size_t i = 0; !forms->first && i < COUNT(importers); i++)
		if (forms->has[i])
			forms->first = importers[i];
	return true;
}

static bool
fail_unknown(const struct fabric_file *file, struct error *err)
{
	const struct text *contents = &file->contents;
	struct text known = { 0 };

	if (!contents->length)
		return fail(err, ERROR_INPUT, "%s is empty", file->name);
	if (is_database(contents->data, contents->length))
		return fail(err, ERROR_INPUT,
			    "%s is an SQLite database: a recording opens only by itself, from a "
			    "plain file that is not gzipped",
			    file->name);
	for (size_t i = 0; i < COUNT(importers); i++) {
		text_separate(&known, i + 1 < COUNT(importers) ? ", " : " and ");
		text_add(&known, importers[i]->name);
	}
	error_set(err, ERROR_INPUT, "%s %s: ibscope reads %s", file->name,
		  memchr(contents->data, '\0', contents->length)
			  ? "is damaged, or is not a saved fabric"
			  : "holds no fabric",
		  known.data);
	text_free(&known);
	return false;
}

struct opening {
	struct fabric_file *files;
	struct forms *forms; /* of each file */
	size_t count;
	size_t file, form; /* from which the fabric is read */
	struct fabric *fabric;
	struct error *err;
};

static bool
find_fabric(struct opening *opening)
{
	for (opening->form = 0; opening->form < COUNT(importers); opening->form++) {
		const struct importer *importer = importers[opening->form];

		for (opening->file = 0; opening->file < opening->count; opening->file++)
			if (opening->forms[opening->file].has[opening->form] &&
			    (importer->read || importer->read_bytes))
				return true;
	}
	return fail(
		opening->err, ERROR_INPUT,
		"%s holds %s but no topology: give ibnetdiscover's text or a snapshot too, with "
		"another -f",
		opening->files[0].name, opening->forms[0].first->gives);
}

static bool
choose(struct opening *opening)
{
	for (size_t i = 0; i < opening->count; i++) {
		if (!examine(&opening->files[i], &opening->forms[i], opening->err))
			return false;
		if (!opening->forms[i].first)
			return fail_unknown(&opening->files[i], opening->err);
	}
	if (!find_fabric(opening))
		return false;
	for (size_t i = 0; i < opening->count; i++)
		if (i != opening->file && !opening->forms[i].first->add)
			return fail(opening->err, ERROR_INPUT,
				    "%s and %s both hold a fabric: a second -f adds such things as "
				    "routes and counters, and `diff` compares two fabrics",
				    opening->files[MIN(i, opening->file)].name,
				    opening->files[MAX(i, opening->file)].name);
	return true;
}

static bool
read_text(struct opening *opening, const struct fabric_file *file,
	  void (*read)(struct import *import))
{
	struct import import = { opening->fabric, file->name, &file->contents,
				 .err = opening->err };

	each_node (node, opening->fabric)
		import.records += node->records.count;
	read(&import);
	return import_finish(&import);
}

/* With no topology, the nodes are those that any of the files mentions. */
static bool
read_mentioned_nodes(struct opening *opening)
{
	struct fabric_file all = { .name = opening->fabric->origin };

	for (size_t i = 0; i < opening->count; i++) {
		if (!opening->forms[i].has[opening->form])
			continue;
		text_add_bytes(&all.contents, opening->files[i].contents.data,
			       opening->files[i].contents.length);
		text_add_char(&all.contents, '\n');
	}

	bool ok = read_text(opening, &all, importers[opening->form]->read);

	text_free(&all.contents);
	return ok;
}

static bool
read_fabric(struct opening *opening)
{
	const struct importer *importer = importers[opening->form];
	const struct fabric_file *file = &opening->files[opening->file];
	struct fabric *fabric = opening->fabric;

	if (importer->read_bytes)
		return importer->read_bytes(fabric, file, opening->err);
	if (importer->gives ? !read_mentioned_nodes(opening)
			    : !read_text(opening, file, importer->read))
		return false;
	/* A report that names no port has refused itself, unless it says that all are clean. */
	if (!fabric->nodes.count && !importer->gives && !fabric->mad_file)
		return fail(opening->err, ERROR_INPUT, "no node can be read from %s",
			    fabric->notes.count ? fabric->notes.items[0] : file->name);
	reach_find_routes(fabric);
	return true;
}

static bool
add_the_rest(struct opening *opening)
{
	for (size_t form = 0; form < COUNT(importers); form++) {
		const struct importer *importer = importers[form];

		for (size_t i = 0; importer->add && i < opening->count; i++) {
			bool is_read =
				form == opening->form && i == opening->file && !importer->gives;

			if (opening->forms[i].has[form] && !is_read &&
			    !read_text(opening, &opening->files[i], importer->add))
				return false;
		}
	}
	return true;
}

static void
note_made_up_guids(struct fabric *fabric)
{
	size_t count = 0;

	each_node (node, fabric)
		if (is_made_up_guid(node->guid))
			count++;
	if (count)
		fabric_note(
			fabric,
			"%s gives no GUID for %s node%s: those that start with 0x%06x are made up",
			fabric->origin, format_count(count).text, plural(count), MADE_UP_PREFIX);
}

struct fabric *
fabric_parse(struct fabric_file *files, size_t count, const struct name_map *names,
	     struct error *err)
{
	struct opening opening = { files, xcalloc(count, sizeof *opening.forms), count,
				   .err = err };
	bool ok = choose(&opening);

	if (ok) {
		opening.fabric = fabric_new(SOURCE_FILE, files[opening.file].name, NULL,
					    system_clock, names);
		ok = read_fabric(&opening) && add_the_rest(&opening);
	}
	if (ok)
		note_made_up_guids(opening.fabric);
	free(opening.forms);
	if (!ok)
		fabric_free(opening.fabric);
	return ok ? opening.fabric : NULL;
}

struct loading {
	VEC(struct fabric_file) files;
	sm_log_list *logs; /* NULL if none are wanted */
	size_t size;
	struct arena arena;
	struct error *err;
};

static struct fabric_file *
add_file(struct loading *loading, const char *path)
{
	vec_push(&loading->files,
		 (struct fabric_file){ .name = strcmp(path, "-") ? path : "standard input" });
	return vec_last(&loading->files);
}

static bool
count_size(struct loading *loading, const struct fabric_file *file)
{
	loading->size += file->contents.length;
	return loading->size <= LARGEST_FABRIC_FILE ||
	       fail(loading->err, ERROR_INPUT,
		    "the files together hold more than the limit of %d MiB",
		    LARGEST_FABRIC_FILE >> 20);
}

static bool
load_file(struct loading *loading, const char *path)
{
	struct fabric_file *file = add_file(loading, path);

	return file_read(path, LARGEST_FABRIC_FILE, &file->contents, loading->err) &&
	       count_size(loading, file);
}

bool
fabric_text_has_form(const struct text *text)
{
	struct fabric_file copy = { .name = "" };
	struct forms forms;
	struct error unused;

	text_add_bytes(&copy.contents, text->data, text->length);
	examine(&copy, &forms, &unused);
	text_free(&copy.contents);
	for (size_t i = 0; i < COUNT(importers); i++)
		if (forms.has[i] && importers[i] != &dumped_mads_importer)
			return true;
	return false;
}

static bool
load_file_or_log(struct loading *loading, const char *path, bool is_alone)
{
	struct fabric_file *file = add_file(loading, path);
	enum intake intake = sm_log_intake(path, is_alone, file, loading->logs, loading->err);

	if (intake != INTAKE_TAKEN)
		return intake == INTAKE_KEPT && count_size(loading, file);
	text_free(&file->contents);
	loading->files.count--;
	return true;
}

/* A tool leaves a file of comments for a stage that it skipped, so that is passed over. */
static bool
load_if_of_form(struct loading *loading, const char *path, size_t form, bool *taken)
{
	struct forms forms;

	if (!load_file(loading, path))
		return false;

	struct fabric_file *file = vec_last(&loading->files);
	size_t size = file->contents.length;

	if (!examine(file, &forms, loading->err))
		return false;
	*taken = forms.has[form];
	if (!*taken) {
		loading->size -= size;
		text_free(&file->contents);
		loading->files.count--;
	}
	return true;
}

/* A tool writes the same things in several forms, and the best of each is enough. */
static bool
is_given_already(size_t form, const bool *taken)
{
	const char *gives = importers[form]->gives;

	for (size_t i = 0; i < form; i++) {
		const char *given = importers[i]->gives;

		if (taken[i] && (gives == given || (gives && given && !strcmp(gives, given))))
			return true;
	}
	return false;
}

static bool
load_folder(struct loading *loading, const char *folder)
{
	bool taken[COUNT(importers)] = { 0 };
	size_t before = loading->files.count;

	for (size_t form = 0; form < COUNT(importers); form++) {
		const char *path;

		if (is_given_already(form, taken))
			continue;
		if (!folder_find(folder, importers[form], &loading->arena, &path, loading->err) ||
		    (path && !load_if_of_form(loading, path, form, &taken[form])))
			return false;
	}
	return loading->files.count > before ||
	       fail(loading->err, ERROR_INPUT,
		    "the folder %s has none of the files that ibdiagnet or OpenSM leave, such as "
		    "ibdiagnet2.db_csv or opensm-subnet.lst: name a file in it",
		    folder);
}

static bool
load_path(struct loading *loading, const char *path, bool is_alone)
{
	struct stat about;

	if (strcmp(path, "-") && !stat(path, &about) && S_ISDIR(about.st_mode))
		return load_folder(loading, path);
	return loading->logs ? load_file_or_log(loading, path, is_alone) : load_file(loading, path);
}

static bool
refuse_recording(const char *path, struct error *err)
{
	return fail(err, ERROR_INPUT, "the recording %s opens only by itself, or with OpenSM's log",
		    path);
}

bool
fabric_open_with_logs(const char *const *paths, size_t count, const char *at,
		      const struct name_map *names, sm_log_list *logs, struct fabric **fabric,
		      struct error *err)
{
	struct loading loading = { .logs = logs, .err = err };
	const char *recording = NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		if (!is_database_file(paths[i]))
			ok = load_path(&loading, paths[i], count == 1);
		else if (recording)
			ok = refuse_recording(paths[i], err);
		else
			recording = paths[i];
	}
	*fabric = NULL;
	if (ok && recording && loading.files.count)
		ok = refuse_recording(recording, err);
	if (ok && (recording || loading.files.count)) {
		*fabric = recording ? recording_open(recording, at, names, err)
				    : fabric_parse(loading.files.items, loading.files.count, names,
						   err);
		ok = *fabric != NULL;
	}
	vec_each (file, &loading.files)
		text_free(&file->contents);
	vec_free(&loading.files);
	arena_free(&loading.arena);
	return ok;
}

struct fabric *
fabric_unless_only_mads(struct fabric *fabric, struct error *err)
{
	if (!fabric->mad_file || fabric->nodes.count)
		return fabric;
	error_set(err, ERROR_INPUT, "%s; `ibscope decode --list` shows its MADs", fabric->partial);
	fabric_free(fabric);
	return NULL;
}

struct fabric *
fabric_open(const char *const *paths, size_t count, const struct name_map *names, struct error *err)
{
	struct fabric *fabric;

	fabric_open_with_logs(paths, count, NULL, names, NULL, &fabric, err);
	return fabric ? fabric_unless_only_mads(fabric, err) : NULL;
}
