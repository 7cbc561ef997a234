/* What the program's tests cannot see: keys inside a snapshot, the explorer's `save`, and damage.
 */
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "command/options.h"
#include "diagnose/diff/diff.h"
#include "fabric/names.h"
#include "fabric/readable.h"
#include "mad/bits.h"
#include "store/export/dot.h"
#include "store/export/ibnetdiscover.h"
#include "store/import/open.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"
#include "tests/unit/suite.h"

static const char topology[] =
	"# Initiated from node a0 port a1\n"
	"Switch 4 \"S-0000000000000010\" # \"leaf\" base port 0 lid 1 lmc 0\n"
	"[1](1/1) \"H-00000000000000a0\"[1](a1) # \"one\" lid 2 4xFDR10\n"
	"[2] \"S-0000000000000010\"[3] # \"leaf\" lid 1 1xHDR s=4 w=1 v=4\n"
	"Unicast lids [0x0-0x2] of switch Lid 1 guid 0x10 (leaf):\n"
	"0x0002 001\n"
	"1 valid lids dumped\n";

static struct fabric *
parse(const void *bytes, size_t size)
{
	struct fabric_file file = { .name = "file" };
	struct error err = { 0 };

	text_add_bytes(&file.contents, bytes, size);

	struct fabric *fabric = fabric_parse(&file, 1, NULL, &err);

	assert_true(fabric || err.message[0]);
	text_free(&file.contents);
	return fabric;
}

static struct text
snapshot_of(const struct fabric *fabric)
{
	struct error err;
	struct text bytes = { 0 };

	assert_true(snapshot_write(fabric, &bytes, &err));
	return bytes;
}

static struct text
body_of(const struct text *snapshot)
{
	const uint8_t *bytes = (const uint8_t *)snapshot->data;
	uLongf size = bits_get(bytes + MAGIC_SIZE + 4, 0, 64);
	struct text body = { 0 };

	assert_int_equal(uncompress((Bytef *)text_extend(&body, size), &size,
				    bytes + SNAPSHOT_HEADER_SIZE,
				    snapshot->length - SNAPSHOT_HEADER_SIZE),
			 Z_OK);
	return body;
}

static void
keys_are_not_stored(void **state)
{
	struct fabric *fabric = parse(topology, strlen(topology));
	struct node *leaf = fabric_node(fabric, 0x10);
	const uint8_t info[64] = "the MKeyprefix..", manager[21] = "its GUIDan SMKey";

	(void)state;
	record_store(fabric, node_query(leaf, &port_info),
		     &(struct answer){ .data = info, .at_us = 1 });
	record_store(fabric, node_query(leaf, &sm_info),
		     &(struct answer){ .data = manager, .at_us = 1 });

	struct text snapshot = snapshot_of(fabric), body = body_of(&snapshot);

	assert_non_null(memmem(body.data, body.length, "\0\0\0\0\0\0\0\0prefix..", 16));
	assert_non_null(memmem(body.data, body.length, "its GUID\0\0\0\0\0\0\0\0", 16));
	text_free(&snapshot);
	text_free(&body);
	fabric_free(fabric);
}

/* Whatever opens must export, save, and open again unchanged. Returns whether it opened. */
static bool
holds_together(const struct text *file)
{
	struct fabric *fabric = parse(file->data, file->length);
	struct changes changes = { 0 };

	if (!fabric)
		return false;

	struct text bytes = snapshot_of(fabric);
	struct fabric *again = parse(bytes.data, bytes.length);

	assert_non_null(again);
	assert_int_equal(again->link_count, fabric->link_count);
	diff_fabrics(fabric, again, &changes);
	assert_int_equal(changes.list.count, 0);
	ibnetdiscover_write(again, NULL, &bytes);
	dot_write(again, NULL, &bytes);
	changes_free(&changes);
	text_free(&bytes);
	fabric_free(again);
	fabric_free(fabric);
	return true;
}

static void
any_changed_byte_of_text_is_survived(void **state)
{
	size_t opened = 0;

	(void)state;
	for (size_t at = 0; topology[at]; at++) {
		for (const char *with = "\n\"0[(9"; *with; with++) {
			struct text file = { 0 };

			text_add_bytes(&file, topology, at);
			text_add_char(&file, *with);
			text_add(&file, topology + at + 1);
			opened += holds_together(&file);
			text_free(&file);
		}
	}
	assert_true(opened > strlen(topology));
}

/* The checksums are made to fit, so the damage reaches the reader of the body. */
static void
any_changed_byte_of_a_snapshot_is_survived(void **state)
{
	struct fabric *fabric = parse(topology, strlen(topology));
	struct text file = snapshot_of(fabric), body = body_of(&file);
	size_t opened = 0;

	(void)state;
	for (size_t at = 0; at < body.length * 2; at++) {
		uLongf size = compressBound(body.length);
		uint8_t *byte = (uint8_t *)body.data + at / 2, flip = at % 2 ? 0xff : 1;

		*byte ^= flip;
		text_truncate(&file, SNAPSHOT_HEADER_SIZE);
		compress((Bytef *)text_extend(&file, size), &size, (Bytef *)body.data, body.length);
		text_truncate(&file, SNAPSHOT_HEADER_SIZE + size);
		opened += holds_together(&file);
		*byte ^= flip;
	}
	assert_in_range(opened, 1, body.length * 2 - 1);
	text_free(&file);
	text_free(&body);
	fabric_free(fabric);
}

static void
finish(struct job *job)
{
	enum run result;

	while ((result = job_step(job)) != RUN_DONE) {
		assert_int_not_equal(result, RUN_FAILED);
		ask_pump(job->fabric, 1);
	}
}

static void
the_explorer_saves_once(void **state)
{
	struct session session = { .settings = settings_default() };
	struct invocation call = { 0 };
	struct error err;
	const char *path = "once.snapshot";

	(void)state;
	session.settings.demo = true;
	assert_true(options_parse_line("save --quick once.snapshot", &call, &err));

	struct job *job = job_new(&session, &call);

	finish(job);

	struct fabric *saved = fabric_open(&path, 1, NULL, &err);

	assert_non_null(saved);
	assert_true(saved->saved_from_demo);
	assert_int_equal(unlink(path), 0);
	finish(job);
	job_refresh(job);
	finish(job);
	assert_int_not_equal(access(path, F_OK), 0);
	fabric_free(saved);
	job_free(job);
	session_close(&session);
}

/* Whether it has a record of the attribute; or else, whether no port could have one. */
static bool
holds_or_lacks(const struct fabric *fabric, const struct readable *row)
{
	query_list blocks = { 0 };
	size_t held = 0, count;

	each_node (node, fabric)
		if (is_switch(node))
			readable_blocks(row, &node->ports[1], &blocks);
	vec_each (block, &blocks)
		held += record_attempt(*block) != NULL;
	count = blocks.count;
	vec_free(&blocks);
	return held == count;
}

static void
run_line(struct session *session, const char *line)
{
	struct invocation call = { 0 };
	struct error err;

	assert_true(options_parse_line(line, &call, &err));

	struct job *job = job_new(session, &call);

	finish(job);
	if (job->report.partial || !job->report.sections.count)
		fail_msg("`%s` gives no whole answer", line);
	job_free(job);
}

/* All ones claims every capability, so that no guard hides a row. */
static void
every_row_survives_save_and_opening_and_show(void **state)
{
	struct session demo = { .settings = settings_default() }, file = demo;
	/* A whole file, since every answer from a partial one is partial. */
	static const char whole[] =
		"Switch 4 \"S-0000000000000010\" # \"leaf\" base port 0 lid 1 lmc 0\n"
		"[1] \"H-00000000000000a0\"[1](a1) # \"one\" lid 2 4xFDR10\n"
		"Ca 1 \"H-00000000000000a0\" # \"one\"\n"
		"[1](a1) \"S-0000000000000010\"[1] # lid 2 lmc 0 \"leaf\" lid 1 4xFDR10\n";
	struct fabric *fabric = parse(whole, sizeof whole - 1);
	struct port *ports = fabric_node(fabric, 0x10)->ports;
	const struct readable *row;
	uint8_t ones[UINT8_MAX];

	(void)state;
	memset(ones, UINT8_MAX, sizeof ones);
	demo.settings.demo = true;
	run_line(&demo, "save /dev/null");
	for (size_t i = 0; (row = readable_at(i)); i++) {
		assert_true(row->saved == SAVED_IF_READ || holds_or_lacks(demo.fabric, row));
		for (unsigned number = 0; number <= 1; number++)
			record_store(fabric, readable_query(row, &ports[number]),
				     &(struct answer){ .data = ones, .at_us = 1 });
	}

	struct text bytes = snapshot_of(fabric), line = { 0 };

	file.fabric = parse(bytes.data, bytes.length);
	file.namer = fabric_namer(file.fabric);
	for (size_t i = 0; (row = readable_at(i)); i++) {
		assert_non_null(record_find(
			readable_query(row, &fabric_node(file.fabric, 0x10)->ports[1])));
		text_clear(&line);
		text_printf(&line, "show %s 0x0000000000000010 1", row->word ? row->word : "all");
		run_line(&file, line.data);
	}
	text_free(&line);
	text_free(&bytes);
	fabric_free(fabric);
	session_close(&demo);
	session_close(&file);
}

static void
store_block(struct fabric *fabric, struct query query, uint8_t port, const uint8_t *known)
{
	uint8_t bytes[SMP_DATA_SIZE];

	memset(bytes, port, sizeof bytes);
	record_store(fabric, query, &(struct answer){ .data = bytes, .known = known });
}

static void
equal_records_share_bytes_until_one_changes(void **state)
{
	struct fabric *fabric = parse(topology, strlen(topology));
	struct node *leaf = fabric_node(fabric, 0x10);
	struct query first = { leaf, &linear_forwarding_table, 0, 1 }, second = first;
	const uint8_t one_known[SMP_DATA_SIZE] = { 0xff };
	const uint8_t two_known[SMP_DATA_SIZE] = { 0xff, 0xff };

	(void)state;
	second.index++;
	store_block(fabric, first, 3, one_known);
	store_block(fabric, second, 3, one_known);
	assert_ptr_equal(record_find(first)->bytes, record_find(second)->bytes);
	store_block(fabric, second, 4, two_known);
	assert_int_equal(record_field(record_find(first), 0, 8), 3);
	assert_int_equal(record_field(record_find(first), 8, 8), -1);
	assert_int_equal(record_field(record_find(second), 8, 8), 4);
	fabric_free(fabric);
}

SUITE(store, cmocka_unit_test(equal_records_share_bytes_until_one_changes),
      cmocka_unit_test(every_row_survives_save_and_opening_and_show),
      cmocka_unit_test(keys_are_not_stored), cmocka_unit_test(any_changed_byte_of_text_is_survived),
      cmocka_unit_test(any_changed_byte_of_a_snapshot_is_survived),
      cmocka_unit_test(the_explorer_saves_once))
