/* Seeking and reading charts in slices, on a fabric that has several parts. */
#include <stdio.h>
#include <unistd.h>

#include "mad/bits.h"
#include "store/import/open.h"
#include "store/recording/recording.h"
#include "tests/unit/suite.h"

enum { SWITCHES = 16, PORTS = 200, ROUNDS = 9, ROUND_S = 60 };

/* A ring, in which half of each switch's ports lead to the next. */
static struct fabric *
open_ring(void)
{
	char path[] = "/tmp/ibscope-ring-XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");
	struct error err;

	assert_non_null(file);
	for (int number = 0; number < SWITCHES; number++) {
		fprintf(file, "Switch %d \"S-%016x\"\n", PORTS, number + 1);
		for (int port = 0; port < PORTS; port++) {
			int far = number + (port < PORTS / 2 ? 1 : SWITCHES - 1);

			fprintf(file, "[%d] \"S-%016x\"[%d]\n", port + 1, far % SWITCHES + 1,
				(port + PORTS / 2) % PORTS + 1);
		}
		fprintf(file, "\n");
	}
	fclose(file);

	struct fabric *fabric = fabric_open(&(const char *){ path }, 1, NULL, &err);

	unlink(path);
	assert_non_null(fabric);
	return fabric;
}

static uint64_t
sent_at(const struct port *port, int64_t round)
{
	return (uint64_t)(round * round) * ROUND_S * (port->node->guid * PORTS + port->number);
}

static void
add_round(struct writer *writer, struct fabric *fabric, int64_t round)
{
	const struct field *field = counter_narrow(COUNTER_XMIT_DATA);
	int64_t now_us = (1772323200 + round * ROUND_S) * SECOND;
	struct error err;

	each_node (node, fabric) {
		each_port (port, node) {
			uint8_t agent[UINT8_MAX] = { 0 }, bytes[UINT8_MAX] = { 0, port->number };

			bits_set(bytes, field->bit, field->bits, sent_at(port, round));
			record_store(fabric, agent_query(port), &(struct answer){ .data = agent });
			record_store(fabric, port_query(port, &port_counters),
				     &(struct answer){ .data = bytes, .at_us = now_us });
		}
	}
	assert_true(writer_add_round(
		writer, &(struct round_note){ now_us, 0, ROUND_S * SECOND, true, 0 }, &err));
}

static void
check_counters(const struct fabric *fabric, int64_t round)
{
	each_node (node, fabric) {
		each_port (port, node) {
			uint64_t rise = sent_at(port, round) - sent_at(port, round - 1);
			struct reading reading;

			assert_true(port_reading(port, &reading));
			assert_int_equal(reading.values[COUNTER_XMIT_DATA], sent_at(port, round));
			assert_int_equal(port_counter_rate(port, COUNTER_XMIT_DATA),
					 rise / ROUND_S);
		}
	}
}

static struct fabric *
record_ring(void)
{
	struct error err;
	struct fabric *source = open_ring();
	struct database *db = database_open_to_write(NULL, 0, &err);
	struct writer *writer = writer_new(db, source, INT64_MAX, &err);

	for (int64_t round = 1; round <= ROUNDS; round++)
		add_round(writer, source, round);
	writer_free(writer);
	fabric_free(source);
	return recording_attach(db, true, NULL, NULL, &err);
}

static void
an_interrupted_seek_leaves_no_trace(void **state)
{
	static const struct time_slice over = { 0 };
	struct fabric *fabric = record_ring();
	struct recording *recording = recording_of(fabric);
	struct error err;

	(void)state;
	for (int64_t goal = 2; goal <= ROUNDS; goal++) {
		for (int64_t abandoned = 1; abandoned <= ROUNDS; abandoned += 2) {
			assert_true(recording_begin_seek(recording, abandoned, &err));
			assert_true(recording_advance_seek(recording, over, &err));
			assert_true(recording_is_seeking(recording));
			assert_true(recording_begin_seek(recording, goal, &err));
			while (recording_is_seeking(recording))
				assert_true(recording_advance_seek(recording, over, &err));
			check_counters(fabric, goal);
		}
	}
	fabric_free(fabric);
}

/* Returns whether the frame was whole. It dawdles for a slice after each switch. */
static bool
draw_histories(struct fabric *fabric, float bars[SWITCHES])
{
	recording_begin_frame(recording_of(fabric));
	each_node (node, fabric) {
		struct time_slice slice = slice_begin();

		port_history(&node->ports[1], OUTBOUND, &bars[node->index], 1);
		while (!slice_is_over(slice))
			continue;
	}
	return recording_end_frame(recording_of(fabric));
}

static void
frames_are_drawn_until_no_bar_is_left_out(void **state)
{
	struct fabric *fabric = record_ring();
	float bars[SWITCHES];
	int frames = 1;

	(void)state;
	while (!draw_histories(fabric, bars))
		assert_true(++frames <= SWITCHES);
	assert_true(frames > 1);
	each_node (node, fabric) {
		const struct port *port = &node->ports[1];
		uint64_t units = sent_at(port, ROUNDS) - sent_at(port, ROUNDS - 1);

		assert_int_equal(bars[node->index], units / ROUND_S * OCTETS_PER_DATA_UNIT * 8);
	}
	fabric_free(fabric);
}

SUITE(seek, cmocka_unit_test(an_interrupted_seek_leaves_no_trace),
      cmocka_unit_test(frames_are_drawn_until_no_bar_is_left_out))
