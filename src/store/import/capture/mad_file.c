/* A capture, or OpenSM's log with its dumps of MADs, as the fabric that the replies describe. */
#include <sys/stat.h>

#include "decode/input/feed.h"
#include "decode/paste/logged.h"
#include "store/import/capture/replay.h"

/* The explorer lists the MADs too. */
static void
keep_source(struct import *import)
{
	struct fabric *fabric = import->fabric;
	struct stat about;

	fabric->mad_file = arena_string(&fabric->arena, import->name);
	if (!stat(import->name, &about) && S_ISREG(about.st_mode))
		return;
	fabric->piped_size = import->contents->length;
	fabric->piped_mads = arena_copy(&fabric->arena, import->contents->data, fabric->piped_size);
}

static void
read_mads(struct import *import)
{
	struct error damage = { 0 };
	struct feed *feed = feed_open_memory(import->contents->data, import->contents->length,
					     import->name, &(struct paste_options){ 0 }, &damage);
	struct found found;

	if (!feed) {
		import_refuse(import, "%s: %s", import->name, damage.message);
		return;
	}

	struct replay replay = { import, .list = mad_list_new(NULL) };

	while (!replay.list->has_ended && !import->refused) {
		enum capture_step step = feed_next(feed, &found, &damage);

		found.skipped = NULL;
		if (step == CAPTURE_MAD)
			mad_list_add(replay.list, &found);
		replay.list->has_ended = step == CAPTURE_END || step == CAPTURE_FAILED;
		if (feed->capture)
			replay.start_us = capture_start_us(feed->capture);
		replay_advance(&replay);
		if (step == CAPTURE_FAILED && mad_list_count(replay.list))
			import->fabric->partial =
				arena_string(&import->fabric->arena, damage.message);
	}
	if (!import->fabric->nodes.count)
		import->fabric->partial = arena_printf(
			&import->fabric->arena,
			"%s holds no whole NodeInfo, so it describes no fabric", import->name);
	replay_finish(&replay);
	if (!mad_list_count(replay.list))
		import_refuse(import, "%s", damage.message);
	keep_source(import);
	mad_list_free(replay.list);
	feed_close(feed);
}

static bool
read_capture(struct fabric *fabric, const struct fabric_file *file, struct error *err)
{
	struct import import = { fabric, file->name, &file->contents, .err = err };

	read_mads(&import);
	if (file->is_cut_short)
		fabric->partial = arena_printf(&fabric->arena, "%s is cut short", file->name);
	return import_finish(&import);
}

/* Nothing says that its replies are of the same time as the topology, so the two are not mixed. */
static void
add_capture(struct import *import)
{
	struct fabric *fabric = import->fabric;

	if (fabric->mad_file) {
		import_refuse(import, "%s and %s are both captures: mergecap joins them",
			      fabric->mad_file, import->name);
		return;
	}
	keep_source(import);
	fabric_note(fabric, "%s is only for the MADs tab: the fabric is read from %s", import->name,
		    fabric->origin);
}

const struct importer capture_importer = {
	.name = "packet captures",
	.add = add_capture,
	.claims_bytes = is_capture,
	.read_bytes = read_capture,
};

const struct importer dumped_mads_importer = {
	.name = "OpenSM's dumps of MADs",
	.claims = logged_mad_starts,
	.read = read_mads,
};
