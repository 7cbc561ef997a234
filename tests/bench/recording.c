/*
 * usage: recording-bench TOPOLOGY FILE ROUNDS idle|busy|wild
 *
 * Records made-up traffic on every linked port, one round a minute, and then moves about in the
 * recording. Prints the figures as JSON. recording.py describes the traffic.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "mad/bits.h"
#include "store/import/open.h"
#include "store/recording/live_file.h"
#include "store/recording/recording.h"

enum traffic_kind { IDLE, BUSY, WILD };
enum { ROUNDS_A_JOB = 240, MADS_A_TICK = 40, MOVES = 250 };

struct flow {
	double units_a_second, units_a_packet, waits_a_second;
	uint64_t data, packets, waits;
};

struct sender {
	struct port *port;
	struct flow flows[2];
	int64_t read_us;
};

static double
between(double least, double most)
{
	return least + (most - least) * drand48();
}

/* Others may share the machine, so this is our own time on the processor. */
static double
cpu_ms(void)
{
	return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

static void
advance(struct flow *flow, enum traffic_kind kind, double seconds)
{
	if (kind == IDLE)
		return;
	if (kind == WILD || !flow->units_a_second || drand48() * ROUNDS_A_JOB < 1) {
		flow->units_a_second = between(10e9, 180e9) / 32;
		flow->units_a_packet = between(200, 1030);
		flow->waits_a_second = kind == WILD || drand48() < 0.25 ? between(1e3, 1e6) : 0;
	}

	double units = flow->units_a_second * seconds * between(0.9, 1.1);

	flow->data += (uint64_t)units;
	flow->packets += (uint64_t)(units / flow->units_a_packet * between(0.999, 1.001));
	flow->waits += (uint64_t)(flow->waits_a_second * seconds * between(0.5, 1.5));
}

static void
store(struct fabric *fabric, const struct sender *sender, const struct attribute *attribute)
{
	uint8_t bytes[UINT8_MAX] = { 0, sender->port->number };
	const struct flow *out = &sender->flows[0], *in = &sender->flows[1];
	const uint64_t values[] = {
		out->data, in->data, out->packets, in->packets, out->packets, in->packets,
		0,	   0,	     out->waits
	};

	for (enum counter counter = 0; counter < COUNT(values); counter++) {
		const struct field *field = attribute == &port_counters ? counter_narrow(counter)
									: counter_wide(counter);

		if (field && (attribute == &port_counters || counter != COUNTER_XMIT_WAIT))
			bits_set(bytes, field->bit, field->bits,
				 MIN(values[counter], all_ones(field->bits)));
	}
	record_store(fabric, port_query(sender->port, attribute),
		     &(struct answer){ .data = bytes,
				       .at_us = sender->read_us + (int64_t)between(0, 300) });
}

static size_t
list_senders(struct fabric *fabric, struct sender *senders)
{
	uint8_t agent[UINT8_MAX] = { 0 };
	size_t count = 0;

	bits_set(agent, CLASS_PORT_INFO_CAPABILITIES, PMA_CAP_EXTENDED | PMA_CAP_XMIT_WAIT);
	each_node (node, fabric) {
		each_port (port, node) {
			if (!port->peer)
				continue;
			record_store(fabric, agent_query(port), &(struct answer){ .data = agent });
			senders[count].port = port;
			for (int way = 0; way < 2; way++) {
				senders[count].flows[way].data = (uint64_t)between(1e12, 1e15);
				senders[count].flows[way].packets =
					(uint64_t)((double)senders[count].flows[way].data /
						   between(200, 1030));
			}
			count++;
		}
	}
	return count;
}

static void
must(bool ok, const struct error *err)
{
	if (!ok) {
		fprintf(stderr, "%s\n", err->message);
		exit(1);
	}
}

static long
peak_kilobytes(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

/* The second quarter of the rounds is compared with the last. */
static void
record(const char *topology, const char *path, long rounds, enum traffic_kind kind)
{
	struct error err;
	struct fabric *fabric = fabric_open(&topology, 1, NULL, &err);
	struct database *db = fabric ? database_open_to_write(path, 0, &err) : NULL;
	struct writer *writer = db ? writer_new(db, fabric, INT64_MAX, &err) : NULL;
	struct live_file file = { db };
	double costs[4] = { 0 };
	long peaks[4] = { 0 };
	struct stat about;

	must(writer && live_file_start(&file, &err), &err);

	struct sender *senders = xcalloc(2 * fabric->link_count, sizeof *senders);
	size_t count = list_senders(fabric, senders);

	for (long round = 0; round < rounds; round++) {
		int64_t now_us = (1772323200 + 60 * round) * SECOND;

		for (size_t i = 0; i < count; i++) {
			struct sender *sender = &senders[i];

			if (2 * i % MADS_A_TICK == 0)
				now_us += (int64_t)between(20000, 21000);
			for (int way = 0; round && way < 2; way++)
				advance(&sender->flows[way], kind,
					(double)(now_us - sender->read_us) / SECOND);
			sender->read_us = now_us;
			store(fabric, sender, &port_counters);
			store(fabric, sender, &port_counters_extended);
		}

		double began_ms = cpu_ms();

		must(writer_add_round(
			     writer, &(struct round_note){ now_us, 0, 60 * SECOND, true, 0 }, &err),
		     &err);
		costs[4 * round / rounds] += (cpu_ms() - began_ms) * 4 / (double)rounds;
		peaks[4 * round / rounds] = peak_kilobytes();
	}
	writer_free(writer);
	live_file_stop(&file);
	database_close(db);
	fabric_free(fabric);
	free(senders);
	stat(path, &about);
	printf("{\"ports\": %zu, \"bytes\": %lld, \"round_ms\": [%.1f, %.1f], \"kilobytes\": [%ld, "
	       "%ld]",
	       count, (long long)about.st_size, costs[1], costs[3], peaks[1], peaks[3]);
}

static int
compare_times(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static void
step_about(struct recording *recording, const char *name, int by)
{
	double times[MOVES];
	struct error err;

	for (size_t i = 0; i < MOVES; i++) {
		double began_ms = cpu_ms();

		must(recording_seek(recording, recording_shown(recording)->id + by, &err), &err);
		times[i] = cpu_ms() - began_ms;
	}
	qsort(times, MOVES, sizeof *times, compare_times);
	printf(", \"%s_ms\": [%.1f, %.1f]", name, times[MOVES / 2], times[MOVES - 1]);
}

int
main(int argc, char **argv)
{
	enum traffic_kind kind = IDLE;
	struct error err;

	if (argc != 5)
		return 2;
	if (strcmp(argv[4], "idle"))
		kind = strcmp(argv[4], "busy") ? WILD : BUSY;
	record(argv[1], argv[2], strtol(argv[3], NULL, 10), kind);

	struct fabric *fabric = recording_open(argv[2], NULL, NULL, &err);

	must(fabric, &err);
	step_about(recording_of(fabric), "back", -1);
	step_about(recording_of(fabric), "forward", 1);

	double began_ms = cpu_ms();

	recording_chart(recording_of(fabric), &fabric->nodes.items[0]->ports[1]);
	printf(", \"chart_ms\": %.1f}\n", cpu_ms() - began_ms);
	fabric_free(fabric);
	return 0;
}
