/* The readers of saved fabrics and names, and of the words that point into a fabric. */
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "command/options.h"
#include "decode/encode.h"
#include "fabric/filter.h"
#include "fabric/names.h"
#include "fabric/physical/registers.h"
#include "live/discover.h"
#include "mad/bits.h"
#include "store/import/open.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"
#include "tests/fuzz/fuzzer.h"

static void
run_on_node(struct session *session, const char *command, const struct node *node, const char *rest)
{
	struct text line = { 0 };

	text_printf(&line, "%s 0x%016" PRIx64 " %s", command, node->guid, rest);
	run_line(session, line.data, NULL);
	text_free(&line);
}

/* Whatever could be opened can be saved, and opened again. */
static void
check_saving(const struct fabric *fabric)
{
	struct error err;
	struct text saved = { 0 };

	require(snapshot_write(fabric, &saved, &err), err.message);

	const char *path = path_holding((const uint8_t *)saved.data, saved.length);
	struct fabric *copy = fabric_open(&path, 1, NULL, &err);

	require(copy, err.message);
	require(copy->nodes.count == fabric->nodes.count && copy->link_count == fabric->link_count,
		"a snapshot loses nodes or cables");
	fabric_free(copy);
	text_free(&saved);
}

/* Takes over the file's contents. */
static void
browse_file(struct session *session, struct fabric_file *file)
{
	static const char *const lines[] = { "nodes",
					     "problems",
					     "routes",
					     "partitions",
					     "multicast",
					     "managers",
					     "links",
					     "counters",
					     "cables",
					     "devices",
					     "export prometheus",
					     "export dot",
					     "export ibnetdiscover" };
	size_t variety = file->contents.length;
	struct error err = { 0 };

	session->fabric = fabric_parse(file, 1, &session->names, &err);
	text_free(&file->contents);
	if (!session->fabric) {
		require(err.message[0], "a refusal has no reason");
		return;
	}
	session->namer = fabric_namer(session->fabric);
	/* One of them for each input, so that most of the time goes to the reader. */
	run_line(session, lines[variety / 3 % COUNT(lines)], NULL);
	if (variety % 7 == 0)
		check_saving(session->fabric);
	if (!session->fabric->nodes.count)
		return;

	const struct node *node =
		session->fabric->nodes.items[variety / 6 % session->fabric->nodes.count];

	run_on_node(session, "ports", node, "");
	if (register_any(node)) {
		run_on_node(session, "cables", node, "1");
		run_on_node(session, "devices", node, "");
	}
	if (session->fabric->sa_paths.count) {
		run_on_node(session, "show qos", node, "");
		run_on_node(session, "route", node, "1");
	}
	run_on_node(session, "show all", node, variety % 5 < 2 ? "1" : "");
}

void
fuzz_fabric_file(const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct fabric_file file = { .name = "input" };

	text_add_bytes(&file.contents, data, size);
	browse_file(&session, &file);
	session_close(&session);
}

/* Few mutations would get past the checksums, so an input without a header is taken as the body. */
void
fuzz_snapshot(const uint8_t *data, size_t size)
{
	if (is_snapshot(data, size)) {
		fuzz_fabric_file(data, size);
		return;
	}

	uLongf packed_size = compressBound(size);
	uint8_t *file = xcalloc(1, SNAPSHOT_HEADER_SIZE + packed_size);

	memcpy(file, SNAPSHOT_MAGIC, MAGIC_SIZE);
	bits_set(file + MAGIC_SIZE, 0, 32, SNAPSHOT_VERSION);
	bits_set(file + MAGIC_SIZE, 32, 64, size);
	bits_set(file + CHECKED_HEADER_SIZE, 0, 32, crc32(0, file, CHECKED_HEADER_SIZE));
	compress2(file + SNAPSHOT_HEADER_SIZE, &packed_size, data, size, Z_BEST_SPEED);
	fuzz_fabric_file(file, SNAPSHOT_HEADER_SIZE + packed_size);
	free(file);
}

void
fuzz_name_map(const uint8_t *data, size_t size)
{
	struct session session = session_for(size);
	struct fabric_file file = { .name = "named" };
	const char *path = path_holding(data, size);
	struct error err;

	/* ibdiag.conf is the other file that a site keeps for infiniband-diags. */
	settings_read_config(&session.settings, path, &err);
	text_add(&file.contents, "Switch 2 \"S-0000000000000001\" # \"switch\" base port 0 lid 1\n"
				 "[1] \"H-0000000000000002\"[1](3) # \"host\" lid 2 4xHDR\n");
	if (name_map_load(&session.names, path, &err))
		browse_file(&session, &file);
	text_free(&file.contents);
	session_close(&session);
}

static struct fabric *
demo_fabric(void)
{
	static struct session session;
	struct error err;

	if (session.fabric)
		return session.fabric;
	session = session_for(0);
	session.settings.demo = true;
	require(session_open(&session, &err), err.message);
	discover_start(session.fabric);
	while (!session.fabric->discovered)
		ask_pump(session.fabric, 100);
	return session.fabric;
}

/* Every word is tried in every role, and what comes of it goes into the report. */
static void
resolve(const char *word, const char *next_word, struct report *report)
{
	struct fabric *fabric = demo_fabric();
	struct error err;
	struct filter *filter = filter_new(fabric, word, &err);
	struct directed_route route;
	struct target target;
	size_t matches = 0;

	if (filter) {
		each_node (node, fabric)
			matches += filter_matches(filter, node);
		filter_free(filter);
	}
	report_line(report, TONE_PLAIN, "%zu %s", matches, filter ? "" : err.message);
	if (looks_like_route(word) && route_parse(word, &route, &err))
		require(route.hops <= MOST_HOPS, "a route is too long");
	if (target_find(fabric, word, &target, &err) &&
	    target_port(target.node, next_word, &target.port, &err))
		report_line(report, TONE_PLAIN, "%s", port_phrase(target.port).text);
	else
		report_line(report, TONE_ERROR, "%s", err.message);
}

static void
check_quoting(const char *word)
{
	struct text quoted = { 0 };
	struct arena arena = { 0 };
	word_list words = { 0 };

	quote_word(&quoted, word);
	require(split_words(text_string(&quoted), &arena, &words) && words.count == 1 &&
			!strcmp(words.items[0], word),
		"a quoted word does not come back");
	vec_free(&words);
	arena_free(&arena);
	text_free(&quoted);
}

/* No command is run, so no adapter is opened and no file touched, whatever the line says. */
void
fuzz_command_line(const uint8_t *data, size_t size)
{
	char *line = xstrndup((const char *)data, size);
	struct settings settings = settings_default();
	struct invocation call = { 0 };
	struct report report = { 0 };
	struct error err = { 0 };
	struct encoded mad;

	options_parse_line(line, &call, &err);

	const char **words = call.arguments.items;
	size_t count = call.arguments.count;

	vec_each (given, &call.options)
		settings_set(&settings, given->name, given->value, &err);
	if (call.command == command_find("encode") && count >= 3)
		encode_mad(&mad, words[0], words[1], words[2], words + 3, count - 3, &err);
	report_line(&report, TONE_ERROR, "%s", err.message);
	for (size_t i = 0; i < MIN(count, 3); i++) {
		check_quoting(words[i]);
		resolve(words[i], i + 1 < count ? words[i + 1] : "1", &report);
	}
	check_rendering(&report, FORMAT_TEXT);
	report_free(&report);
	invocation_free(&call);
	settings_free(&settings);
	free(line);
}
