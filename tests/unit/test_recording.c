/* Replay against the live model: at each round, in any order, both must say the same. */
#include <inttypes.h>

#include "job/record/recorder.h"
#include "live/discover.h"
#include "mad/bits.h"
#include "store/recording/recording.h"
#include "tests/unit/suite.h"
#include "transport/demo/demo.h"

static int64_t now_us;
static unsigned seed;

static int64_t
fake_clock(void)
{
	return now_us;
}

static unsigned
below(size_t limit)
{
	return (unsigned)((size_t)rand_r(&seed) % MAX(limit, 1));
}

static void
drain(struct fabric *fabric)
{
	while (!ask_is_idle(fabric))
		ask_pump(fabric, 0);
}

static struct fabric *
discover_demo(void)
{
	now_us = 1772334000 * SECOND;
	seed = 16;

	struct scheduler *scheduler =
		scheduler_new(demo_transport_open(fake_clock), fake_clock,
			      (struct pace){ 8, 500, 2 }, (struct keys){ 0 }, NULL);
	struct fabric *fabric = fabric_new(SOURCE_DEMO, "demo", scheduler, fake_clock, NULL);

	discover_start(fabric);
	drain(fabric);
	return fabric;
}

#define MIX(hash, value) ((hash) = hash_bytes((hash), &(uint64_t){ (uint64_t)(value) }, 8))

static uint64_t
digest_port(uint64_t hash, const struct port *port, bool with_growth)
{
	const struct meter *meter = port->meter;
	struct reading reading;

	port_reading(port, &reading);
	MIX(hash, port->peer ? port->peer->node->guid + port->peer->number : 0);
	MIX(hash, port->last_peer ? port->last_peer->node->guid : 0);
	MIX(hash, port->flaps);
	MIX(hash, reading.at_us);
	MIX(hash, meter ? meter->errors_rose_us : -1);
	MIX(hash, meter ? meter->cleared_us : -1);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		MIX(hash, (int64_t)(port_counter_rate(port, counter) * 1000));
		MIX(hash, meter && with_growth ? meter->grown[counter] : 0);
	}
	return hash;
}

/* A recording keeps no key. */
static uint64_t
digest_record(uint64_t hash, const struct record *record)
{
	uint8_t bytes[MAD_SIZE];

	memcpy(bytes, record->bytes, record->attribute->size);
	attribute_blank_keys(record->attribute, bytes);
	return hash_bytes(hash, bytes, record->attribute->size);
}

/* Of all that views and commands read. */
static uint64_t
digest(const struct fabric *fabric, bool with_growth)
{
	uint64_t hash = fabric->link_count;

	for (size_t i = 0; i < fabric->nodes.count; i++) {
		const struct node *node = fabric->nodes.items[i];

		if (node->absent)
			continue;
		MIX(hash, node->guid + node->lost + 2 * (uint64_t)node->mute);
		MIX(hash, hash_string(node->name));
		vec_each (record, &node->records) {
			if ((*record)->has_bytes)
				hash = digest_record(hash, *record);
			if ((*record)->outcome != OUTCOME_ANSWERED)
				MIX(hash, (*record)->outcome);
		}
		each_port (port, node)
			hash = digest_port(hash, port, with_growth);
	}
	return hash;
}

typedef VEC(uint64_t) digest_list;

/* All the way back, and then by steps and leaps. */
static void
check_replay(struct database *db, const digest_list *digests, bool with_growth)
{
	struct error err;
	struct fabric *fabric = recording_attach(db, true, NULL, NULL, &err);

	assert_non_null(fabric);

	struct recording *recording = recording_of(fabric);
	const struct record *first = fabric->nodes.items[0]->records.items[0];
	int64_t count = (int64_t)MAX(digests->count, 1), id = count + 1;

	assert_int_equal(recording_rounds(recording)->count, count);
	for (int64_t move = 0; move < count + 100; move++) {
		if (move < count)
			id--;
		else
			id = 1 + (id + count + (below(4) ? below(7) : below(digests->count)) - 4) %
					 count;
		assert_true(recording_seek(recording, id, &err));
		if (!digests->items || digest(fabric, with_growth) != digests->items[id - 1])
			fail_msg("round %" PRId64 " differs, at move %" PRId64, id, move);
	}
	assert_ptr_equal(first, fabric->nodes.items[0]->records.items[0]);
	assert_int_equal(fabric->events.total, 0);
	fabric_free(fabric);
}

static void
replay_gives_what_the_watch_saw(void **state)
{
	static const struct watch_pace pace = { 2 * SECOND, .most_mads_a_second = 2000 };
	struct watch watch = { discover_demo(), .pace = &pace };
	struct error err;
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct recorder recorder;
	digest_list digests = { 0 };
	int64_t due_us;

	(void)state;
	assert_true(recorder_start(&recorder, &watch, db, INT64_MAX, &err));
	while (recorder.sweeps < 130) {
		assert_true(recorder_tick(&recorder, &due_us, &err));
		if (digests.count < recorder.rounds)
			vec_push(&digests, digest(watch.fabric, true));
		now_us += below(5) * MILLISECOND;
		drain(watch.fabric);
		now_us = MAX(now_us, due_us);
	}
	/* The demo's flapping link has made rounds of its own. */
	assert_true(recorder.rounds > recorder.sweeps);
	recorder_free(&recorder);
	fabric_free(watch.fabric);
	check_replay(db, &digests, true);
	vec_free(&digests);
}

static struct port *
any_port(const struct fabric *fabric)
{
	struct node *node = fabric->nodes.items[below(below(2) ? 6 : fabric->nodes.count)];

	return &node->ports[1 + below(MIN(node->port_count, 6))];
}

/* It may rise by any amount, stand still, be cleared, saturate, or not answer. */
static void
read_counters(struct fabric *fabric, struct port *port)
{
	struct query query = port_query(port, below(2) ? &port_counters : &port_counters_extended);
	const struct record *old = record_find(query);
	uint8_t bytes[UINT8_MAX] = { 0, port->number };

	if (old && below(30))
		memcpy(bytes, old->bytes, query.attribute->size);
	for (unsigned changes = below(6); changes; changes--) {
		const struct layout *layout = &query.attribute->layout;
		const struct field *field = &layout->fields[1 + below(layout->count - 1)];
		uint64_t rise = (uint64_t)below(1000) << below(field->bits / 2U);

		bits_set(bytes, field->bit, field->bits,
			 below(50) ? bits_get(bytes, field->bit, field->bits) + rise : UINT64_MAX);
	}
	record_store(fabric, query,
		     &(struct answer){ below(20) ? OUTCOME_ANSWERED : OUTCOME_TIMED_OUT,
				       .data = bytes, .at_us = now_us });
}

static void
change_topology(struct fabric *fabric)
{
	struct port *port = any_port(fabric);
	uint8_t description[SMP_DATA_SIZE] = { 'a' + below(26) };

	if (below(3))
		fabric_unlink(fabric, port);
	else
		fabric_link(fabric, port,
			    &fabric_add_node(fabric, 1000 + fabric->nodes.count, NODE_SWITCH, 40)
				     ->ports[1]);
	port->flaps += below(2);
	port->node->mute = !below(4);
	record_store(fabric, node_query(any_port(fabric)->node, &node_description),
		     &(struct answer){ .data = description, .at_us = now_us });
}

static void
replay_gives_any_history_back(void **state)
{
	struct fabric *fabric = discover_demo();
	struct error err;
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct writer *writer = writer_new(db, fabric, INT64_MAX, &err);
	uint8_t agent[UINT8_MAX] = { 0 };
	digest_list digests = { 0 };

	(void)state;
	bits_set(agent, CLASS_PORT_INFO_CAPABILITIES, PMA_CAP_EXTENDED | PMA_CAP_XMIT_WAIT);
	each_node (node, fabric)
		if (node->index % 3)
			record_store(fabric, agent_query(&node->ports[1]),
				     &(struct answer){ .data = agent, .at_us = now_us });
	while (digests.count < 260) {
		struct map read = { 0 };

		now_us += (1000 + below(5000)) * MILLISECOND;
		for (unsigned count = below(40); count; count--) {
			struct port *port = any_port(fabric);

			if (!map_get(&read, (uintptr_t)port))
				read_counters(fabric, port);
			map_put(&read, (uintptr_t)port, port);
		}
		map_free(&read);
		if (!below(4))
			change_topology(fabric);
		assert_true(writer_add_round(
			writer, &(struct round_note){ now_us, 0, SECOND, true, 0 }, &err));
		vec_push(&digests, digest(fabric, false));
	}
	writer_free(writer);
	fabric_free(fabric);
	check_replay(db, &digests, false);
	vec_free(&digests);
}

/* A minute at 4 MB a second, a gap, and the same again with the clock an hour behind. */
static void
a_gap_stays_empty_and_the_clock_may_step_back(void **state)
{
	struct fabric *fabric = discover_demo();
	struct port *port = &fabric->nodes.items[0]->ports[1];
	struct error err;
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct writer *writer = writer_new(db, fabric, INT64_MAX, &err);
	const struct field *sent = counter_narrow(COUNTER_XMIT_DATA);
	uint8_t bytes[UINT8_MAX] = { 0, 1 };

	(void)state;
	for (unsigned round = 0; round < 12; round++) {
		struct round_note note = { now_us += 10 * SECOND, round < 6 ? 0 : -3600 * SECOND,
					   10 * SECOND, true, round % 6 ? 0 : ROUND_AFTER_GAP };

		bits_set(bytes, sent->bit, sent->bits, round * UINT64_C(10000000));
		record_store(fabric, port_query(port, &port_counters),
			     &(struct answer){ .data = bytes, .at_us = now_us });
		assert_true(writer_add_round(writer, &note, &err));
	}
	writer_free(writer);
	fabric_free(fabric);
	fabric = recording_attach(db, true, NULL, NULL, &err);
	assert_int_equal(fabric_now(fabric), now_us - 3600 * SECOND);

	const struct chart *chart =
		recording_chart(recording_of(fabric), &fabric->nodes.items[0]->ports[1]);
	const round_list *rounds = recording_rounds(recording_of(fabric));
	char drawn[HISTORY_LENGTH + 1] = "";

	for (size_t i = 0; i < chart->count; i++)
		drawn[i] = chart->bars[OUTBOUND][i] == 32e6F
				   ? '#'
				   : (chart->bars[OUTBOUND][i] < 0 ? ' ' : '?');
	assert_string_equal(drawn, " #####   #####");
	for (size_t i = 1; i < rounds->count; i++)
		assert_true(rounds->items[i].line_us > rounds->items[i - 1].line_us);
	fabric_free(fabric);
}

static void
keys_are_never_stored(void **state)
{
	struct fabric *fabric = discover_demo();
	struct error err;
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct writer *writer = writer_new(db, fabric, INT64_MAX, &err);
	const struct attribute *attributes[] = { &port_info, &sm_info };
	uint8_t ones[SMP_DATA_SIZE];

	(void)state;
	memset(ones, 0xff, sizeof ones);
	for (size_t i = 0; i < COUNT(attributes); i++)
		record_store(fabric, port_query(fabric->local, attributes[i]),
			     &(struct answer){ .data = ones });
	assert_true(
		writer_add_round(writer, &(struct round_note){ now_us, 0, SECOND, true, 0 }, &err));
	writer_free(writer);
	fabric_free(fabric);
	fabric = recording_attach(db, true, NULL, NULL, &err);

	/* M_Key is the first 8 bytes of PortInfo, and SM_Key the second 8 of SMInfo. */
	for (unsigned i = 0; i < COUNT(attributes); i++) {
		const uint8_t *bytes = record_find(port_query(fabric->local, attributes[i]))->bytes;

		assert_int_equal(bits_get(bytes, 64 * i, 64), 0);
		assert_int_equal(bits_get(bytes, 64 - 64 * i, 64), UINT64_MAX);
	}
	fabric_free(fabric);
}

static int64_t
size_of(struct database *db)
{
	return database_number(db, "PRAGMA page_count", 0) *
	       database_number(db, "PRAGMA page_size", 0);
}

static void
old_traffic_goes_first_and_events_last(void **state)
{
	enum { MOST_BYTES = 150 << 10 };
	static const struct watch_pace pace = { 20 * SECOND, 100000, .is_thorough = true };
	struct watch watch = { discover_demo(), .pace = &pace };
	struct error err;
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct recorder recorder;

	(void)state;
	assert_true(recorder_start(&recorder, &watch, db, MOST_BYTES, &err));
	while (recorder.sweeps < 150) {
		assert_true(recorder_tick(&recorder, &now_us, &err));
		drain(watch.fabric);
		assert_in_range(size_of(db), 1, MOST_BYTES * 11 / 10);
	}

	uint64_t told = recorder.events_taken;

	assert_false(recorder.has_events);
	recorder_free(&recorder);
	fabric_free(watch.fabric);

	struct fabric *fabric = recording_attach(db, true, NULL, NULL, &err);
	struct recording *recording = recording_of(fabric);
	const struct port *port = &fabric->nodes.items[1]->ports[1];

	assert_int_equal(recording_events(recording, &err)->count, told);
	assert_true(port_bit_rate(port, OUTBOUND) >= 0);
	assert_true(database_number(db, "SELECT min(id) >> 16 FROM steps", 0) > 100);
	vec_each (round, recording_rounds(recording)) {
		assert_true(recording_seek(recording, round->id, &err));
		assert_in_range(fabric->link_count, 100, 200);
	}
	fabric_free(fabric);
}

SUITE(recording, cmocka_unit_test(replay_gives_what_the_watch_saw),
      cmocka_unit_test(replay_gives_any_history_back),
      cmocka_unit_test(a_gap_stays_empty_and_the_clock_may_step_back),
      cmocka_unit_test(keys_are_never_stored),
      cmocka_unit_test(old_traffic_goes_first_and_events_last))
