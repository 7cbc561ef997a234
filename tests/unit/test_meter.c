/* Rate arithmetic, with a fake clock and counters written by hand into the wire layout. */
#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/traffic.h"
#include "mad/bits.h"
#include "tests/unit/suite.h"
#include "transport/demo/demo.h"

/* Bit positions, IBA volume 1, 16.1.3.5 and 16.1.4.11. */
#define NARROW_SYMBOL_ERRORS 32, 16
#define NARROW_SYMBOL_ERRORS_TO_LINK_DOWNED 32, 32
#define NARROW_VL15_DROPPED 176, 16
#define NARROW_XMIT_DATA 192, 32
#define NARROW_XMIT_WAIT 320, 32
#define WIDE_XMIT_DATA 64, 64
#define WIDE_SYMBOL_ERRORS 576, 64

static int64_t now_us;

static int64_t
fake_clock(void)
{
	return now_us;
}

struct bench {
	struct fabric *fabric;
	struct port *port;
};

/* One 4X EDR port, whose agent has these capabilities. The scheduler is never pumped. */
static struct bench
open_bench(unsigned capabilities)
{
	struct scheduler *scheduler =
		scheduler_new(demo_transport_open(fake_clock), fake_clock,
			      (struct pace){ 8, 500, 2 }, (struct keys){ 0 }, NULL);
	struct fabric *fabric = fabric_new(SOURCE_LIVE, "test", scheduler, fake_clock, NULL);
	struct port *port = &fabric_add_node(fabric, 1, NODE_CA, 1)->ports[1];
	uint8_t info[MAD_SIZE] = { [22] = 0x40, [31] = 2, [32] = 4, [33] = 0x50, [62] = 0x20 };
	uint8_t agent[MAD_SIZE] = { [2] = (uint8_t)(capabilities >> 8) };

	now_us = 1000 * SECOND;
	record_store(fabric, port_query(port, &port_info),
		     &(struct answer){ .data = info, .at_us = now_us });
	record_store(fabric, agent_query(port), &(struct answer){ .data = agent, .at_us = now_us });
	return (struct bench){ fabric, port };
}

static void
read_after(struct bench bench, int64_t delay_us, const struct attribute *attribute, unsigned bit,
	   unsigned width, uint64_t value)
{
	uint8_t bytes[MAD_SIZE] = { 0 };

	bits_set(bytes, bit, width, value);
	now_us += delay_us;
	record_store(bench.fabric, port_query(bench.port, attribute),
		     &(struct answer){ .data = bytes, .at_us = now_us });
}

static struct amount
amount_of(struct bench bench, enum measure measure, enum span span)
{
	struct reading reading;

	port_reading(bench.port, &reading);
	return port_amount(bench.port, &reading, measure, span);
}

static void
data_counts_four_octets_over_the_time_between_replies(void **state)
{
	struct bench bench = open_bench(PMA_CAP_EXTENDED);

	(void)state;
	read_after(bench, 0, &port_counters_extended, WIDE_XMIT_DATA, UINT64_C(1) << 60);
	assert_true(port_bit_rate(bench.port, OUTBOUND) < 0);
	read_after(bench, 2500 * MILLISECOND, &port_counters_extended, WIDE_XMIT_DATA,
		   (UINT64_C(1) << 60) + 3906250000);
	assert_float_equal(port_bit_rate(bench.port, OUTBOUND) / 1e9, 50, 1e-4);
	assert_float_equal(port_load(bench.port, OUTBOUND), 0.5, 1e-6);
	assert_float_equal(port_bit_rate(bench.port, INBOUND), 0, 0);
	fabric_free(bench.fabric);
}

static void
a_full_narrow_counter_does_not_matter_beside_a_wide_one(void **state)
{
	struct bench bench = open_bench(PMA_CAP_EXTENDED);

	(void)state;
	for (uint64_t turn = 0; turn < 2; turn++) {
		read_after(bench, SECOND, &port_counters_extended, WIDE_XMIT_DATA, 1000 * turn);
		read_after(bench, 0, &port_counters, NARROW_XMIT_DATA, UINT32_MAX);
	}
	assert_false(amount_of(bench, MEASURE_OUT, SPAN_RATE).saturated);
	assert_float_equal(amount_of(bench, MEASURE_OUT, SPAN_RATE).value, 32000, 0);
	fabric_free(bench.fabric);
}

static void
a_saturated_counter_is_never_idle(void **state)
{
	struct bench bench = open_bench(0);

	(void)state;
	read_after(bench, 0, &port_counters, NARROW_XMIT_DATA, UINT32_MAX - 5);
	for (int turn = 0; turn < 2; turn++) {
		read_after(bench, SECOND, &port_counters, NARROW_XMIT_DATA, UINT32_MAX);
		assert_true(port_bit_rate(bench.port, OUTBOUND) < 0);
		assert_true(amount_of(bench, MEASURE_OUT, SPAN_RATE).saturated);
		assert_true(amount_of(bench, MEASURE_LOAD, SPAN_RATE).saturated);
	}
	fabric_free(bench.fabric);
}

static void
a_reset_is_an_event_and_a_gap_but_no_spike(void **state)
{
	struct bench bench = open_bench(0);
	static const uint64_t readings[] = { 5000, 6000, 10, 510 };
	float history[4];

	(void)state;
	for (size_t i = 0; i < COUNT(readings); i++)
		read_after(bench, SECOND, &port_counters, NARROW_XMIT_DATA, readings[i]);
	port_history(bench.port, OUTBOUND, history, COUNT(history));
	assert_memory_equal(history, ((float[]){ -1, 32000, -1, 16000 }), sizeof history);
	assert_int_equal(bench.fabric->events.total, 1);
	assert_string_equal(events_get(&bench.fabric->events, 0)->kind, "counters-cleared");
	fabric_free(bench.fabric);
}

static void
errors_count_once_whichever_attribute_has_them(void **state)
{
	(void)state;
	for (int turn = 0; turn < 4; turn++) {
		struct bench bench = open_bench(PMA_CAP_EXTENDED);
		bool wide_counts = turn & 1, wide_first = turn & 2;
		uint8_t agent[MAD_SIZE] = { [2] = 0x02, [7] = 0x40 }; /* with 64-bit errors */

		record_store(bench.fabric, agent_query(bench.port),
			     &(struct answer){ .data = agent, .at_us = now_us });
		for (uint64_t errors = 0; errors <= 20; errors += 10) {
			for (int part = 0; part < 2; part++)
				if (part != wide_first)
					read_after(bench, SECOND, &port_counters_extended,
						   WIDE_SYMBOL_ERRORS, errors * wide_counts);
				else
					read_after(bench, SECOND, &port_counters,
						   NARROW_SYMBOL_ERRORS, errors);
		}
		assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_TOTAL).value, 20, 0);
		assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_BASELINE).value, 20, 0);
		assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_RATE).value, 5, 0);
		fabric_free(bench.fabric);
	}
}

static void
the_baseline_is_local(void **state)
{
	struct bench bench = open_bench(0);

	(void)state;
	read_after(bench, SECOND, &port_counters, NARROW_SYMBOL_ERRORS, 100);
	read_after(bench, SECOND, &port_counters, NARROW_SYMBOL_ERRORS, 130);
	assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_BASELINE).value, 30, 0);
	fabric_set_baseline(bench.fabric);
	read_after(bench, SECOND, &port_counters, NARROW_SYMBOL_ERRORS, 137);
	assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_BASELINE).value, 7, 0);
	assert_float_equal(amount_of(bench, MEASURE_ERRORS, SPAN_TOTAL).value, 137, 0);
	assert_int_equal(bench.fabric->events.total,
			 1); /* errors that go on rising are told once */
	assert_int_equal(bench.fabric->asked, 0);
	fabric_free(bench.fabric);
}

static void
symbol_errors_of_retraining_do_not_count_against_the_cable(void **state)
{
	static const struct {
		uint64_t symbol_errors, link_downed, counted;
	} readings[] = { { 0, 0, 0 }, { 1, 0, 1 }, { 501, 1, 1 }, { 504, 1, 4 } };
	struct bench bench = open_bench(0);

	(void)state;
	for (size_t i = 0; i < COUNT(readings); i++) {
		read_after(bench, SECOND, &port_counters, NARROW_SYMBOL_ERRORS_TO_LINK_DOWNED,
			   readings[i].symbol_errors << 16 | readings[i].link_downed);
		assert_int_equal(port_symbol_errors_since(bench.port, 0), readings[i].counted);
	}
	fabric_free(bench.fabric);
}

static void
dropped_management_packets_are_one_event(void **state)
{
	struct bench bench = open_bench(0);

	(void)state;
	for (uint64_t dropped = 10; dropped < 40; dropped += 10)
		read_after(bench, SECOND, &port_counters, NARROW_VL15_DROPPED, dropped);
	assert_int_equal(bench.fabric->events.total, 1);
	assert_non_null(strstr(events_get(&bench.fabric->events, 0)->message, "VL15Dropped +10"));
	fabric_free(bench.fabric);
}

static void
what_the_agent_does_not_support_is_absent(void **state)
{
	(void)state;
	for (int supported = 0; supported < 2; supported++) {
		struct bench bench = open_bench(supported ? PMA_CAP_XMIT_WAIT : 0);

		read_after(bench, 0, &port_counters, NARROW_XMIT_WAIT, 9);
		assert_int_equal(amount_of(bench, MEASURE_WAIT, SPAN_TOTAL).absent, !supported);
		assert_float_equal(amount_of(bench, MEASURE_WAIT, SPAN_TOTAL).value,
				   supported ? 9 : -1, 0);
		fabric_free(bench.fabric);
	}
}

/* A unit of the data counters is 32 bits. */
static void
history_keeps_three_digits_of_any_rate(void **state)
{
	struct bench bench = open_bench(0);
	static const uint64_t units[] = { 0, 1, 31, 33, 1023, 1025, 32767, 1234567, 3000000001 };
	float history[COUNT(units)];
	uint64_t total = 0;

	(void)state;
	read_after(bench, SECOND, &port_counters, NARROW_XMIT_DATA, total);
	for (size_t i = 0; i < COUNT(units); i++)
		read_after(bench, SECOND, &port_counters, NARROW_XMIT_DATA, total += units[i]);
	port_history(bench.port, OUTBOUND, history, COUNT(history));
	for (size_t i = 0; i < COUNT(units); i++)
		assert_float_equal(history[i], (float)units[i] * 32, (float)units[i] * 32 / 1000);
	fabric_free(bench.fabric);
}

static void
history_and_events_are_bounded(void **state)
{
	struct bench bench = open_bench(0);
	float history[HISTORY_LENGTH + 1];
	uint64_t total = 0;

	(void)state;
	for (uint64_t turn = 0; turn <= 3000; turn++) {
		read_after(bench, SECOND, &port_counters, NARROW_XMIT_DATA, total += turn);
		event_add(bench.fabric, "test", TONE_PLAIN, (struct jump){ 0 }, "%d", (int)turn);
	}
	port_history(bench.port, OUTBOUND, history, COUNT(history));
	assert_true(history[0] < 0);
	assert_float_equal(history[HISTORY_LENGTH], 3000 * 32, 0);
	assert_null(events_get(&bench.fabric->events, 3000 - EVENT_CAPACITY));
	assert_string_equal(events_get(&bench.fabric->events, 3000)->message, "3000");
	fabric_free(bench.fabric);
}

SUITE(meter, cmocka_unit_test(data_counts_four_octets_over_the_time_between_replies),
      cmocka_unit_test(a_full_narrow_counter_does_not_matter_beside_a_wide_one),
      cmocka_unit_test(a_saturated_counter_is_never_idle),
      cmocka_unit_test(a_reset_is_an_event_and_a_gap_but_no_spike),
      cmocka_unit_test(errors_count_once_whichever_attribute_has_them),
      cmocka_unit_test(the_baseline_is_local),
      cmocka_unit_test(symbol_errors_of_retraining_do_not_count_against_the_cable),
      cmocka_unit_test(dropped_management_packets_are_one_event),
      cmocka_unit_test(what_the_agent_does_not_support_is_absent),
      cmocka_unit_test(history_keeps_three_digits_of_any_rate),
      cmocka_unit_test(history_and_events_are_bounded))
