#include "fabric/qos/arbitration.h"

#include <stdio.h>
#include <string.h>

#include "fabric/port.h"

enum { BYTES_A_WEIGHT = 64, BYTES_A_HIGH_LIMIT = 4096, ENTRY_BITS = 16, MOST_ENTRIES = 64 };
enum { LARGEST_MTU_CODE = 5, ALL_VLS_CODE = 5 };

int
arbitration_vl_count(const struct port *port)
{
	int64_t code = port_field(port, PORT_INFO_OPERATIONAL_VLS);

	if (code < 1 || code > ALL_VLS_CODE)
		return -1;
	return code == ALL_VLS_CODE ? DROPPING_VL : 1 << (code - 1);
}

/* A packet that has begun goes whole, so a turn is rounded up. */
static unsigned
packets_in(const struct arbitration *arbitration, unsigned bytes)
{
	unsigned size = (unsigned)MAX(arbitration->packet_bytes, 1);

	return (bytes + size - 1) / size;
}

bool
arbitration_takes_turns(const struct arbitration *arbitration, int64_t vl, int64_t weight)
{
	int vl_count = arbitration->vl_count < 0 ? DROPPING_VL : arbitration->vl_count;

	return weight > 0 && vl >= 0 && vl < vl_count;
}

/* False if some entry has not been read. */
static bool
add_table(struct arbitration *arbitration, const struct port *port,
	  enum arbitration_priority priority, int64_t capacity)
{
	struct arbitration_table *table = &arbitration->tables[priority];
	struct query query = port_query(port, &vl_arbitration_table);
	const struct record *block = NULL;

	query.index = priority == ARBITRATION_HIGH ? FIRST_HIGH_PART : 1;
	for (unsigned entry = 0; entry < MIN(capacity, MOST_ENTRIES); entry++) {
		unsigned at = entry % vl_arbitration_table.entries * ENTRY_BITS;

		if (!at) {
			block = record_find(query);
			query.index++;
		}

		int64_t vl = record_field(block, at + VL_ARBITRATION_VL);
		int64_t weight = record_field(block, at + VL_ARBITRATION_WEIGHT);

		if (vl < 0 || weight < 0)
			return false;
		if (!arbitration_takes_turns(arbitration, vl, weight))
			continue;

		unsigned packets = packets_in(arbitration, (unsigned)weight * BYTES_A_WEIGHT);

		table->weights[vl] += (unsigned)weight;
		table->packets[vl] += packets;
		table->all_weights += (unsigned)weight;
		table->all_packets += packets;
		table->turns++;
	}
	return capacity >= 0;
}

struct arbitration
arbitration_of(const struct port *port)
{
	int64_t mtu = port_field(port, PORT_INFO_NEIGHBOR_MTU);
	int64_t low = port_field(port, PORT_INFO_VL_LOW_CAP);
	int64_t high = port_field(port, PORT_INFO_VL_HIGH_CAP);
	struct arbitration arbitration = {
		.vl_count = arbitration_vl_count(port),
		.high_limit = (int)port_field(port, PORT_INFO_VL_HIGH_LIMIT),
		.packet_bytes = mtu >= 1 && mtu <= LARGEST_MTU_CODE ? 128 << mtu : -1,
		.lacks_tables = !low && !high,
	};
	bool has_low = add_table(&arbitration, port, ARBITRATION_LOW, low);
	bool has_high = add_table(&arbitration, port, ARBITRATION_HIGH, high);

	arbitration.has_tables = has_low && has_high && !arbitration.lacks_tables;
	return arbitration;
}

int
arbitration_high_packets(const struct arbitration *arbitration)
{
	int limit = arbitration->high_limit;

	if (limit < 0 || limit == UNLIMITED_HIGH_PRIORITY || arbitration->packet_bytes < 0)
		return -1;
	return limit ? (int)packets_in(arbitration, (unsigned)limit * BYTES_A_HIGH_LIMIT) : 1;
}

/* Of the link, if the low table sends so many packets at each of its turns. */
static double
high_table_share(const struct arbitration *arbitration, double low_packets)
{
	double high_packets = arbitration_high_packets(arbitration);

	if (!arbitration->tables[ARBITRATION_HIGH].turns)
		return 0;
	if (!arbitration->tables[ARBITRATION_LOW].turns ||
	    arbitration->high_limit == UNLIMITED_HIGH_PRIORITY)
		return 1;
	return high_packets / (high_packets + low_packets);
}

static double
part_of_round(const struct arbitration_table *table, unsigned packets)
{
	return packets ? (double)packets / table->all_packets : 0;
}

/* Of what sends so many packets in a round of each table. */
static struct share
share_of(const struct arbitration *arbitration, unsigned low_packets, unsigned high_packets)
{
	const struct arbitration_table *low = &arbitration->tables[ARBITRATION_LOW];

	if (!arbitration->has_tables || arbitration->vl_count < 0 || arbitration->high_limit < 0 ||
	    arbitration->packet_bytes < 0)
		return UNKNOWN_SHARE;

	double of_low = part_of_round(low, low_packets);
	double of_high = part_of_round(&arbitration->tables[ARBITRATION_HIGH], high_packets);
	double mean_entry = (double)low->all_packets / MAX(low->turns, 1U);
	double by_packet = of_low + (of_high - of_low) * high_table_share(arbitration, 1);
	double by_entry = of_low + (of_high - of_low) * high_table_share(arbitration, mean_entry);

	return (struct share){ MIN(by_packet, by_entry), MAX(by_packet, by_entry) };
}

struct share
arbitration_entry_share(const struct arbitration *arbitration, enum arbitration_priority priority,
			unsigned weight)
{
	unsigned packets = packets_in(arbitration, weight * BYTES_A_WEIGHT);

	if (priority == ARBITRATION_HIGH)
		return share_of(arbitration, 0, packets);
	return share_of(arbitration, packets, 0);
}

struct share
arbitration_vl_share(const struct arbitration *arbitration, unsigned vl)
{
	return share_of(arbitration, arbitration->tables[ARBITRATION_LOW].packets[vl],
			arbitration->tables[ARBITRATION_HIGH].packets[vl]);
}

struct brief
arbitration_format_share(struct share share)
{
	struct brief least = format_share(share.least), most = format_share(share.most), range;

	if (!strcmp(least.text, most.text))
		return most;
	least.text[strcspn(least.text, "%")] = '\0';
	snprintf(range.text, sizeof range.text, "%.8s-%.8s", least.text, most.text);
	return range;
}
