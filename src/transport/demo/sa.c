/* The demo's subnet administrator, which knows paths between LIDs and one multicast group. */
#include <infiniband/mad.h>
#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/header.h"
#include "transport/demo/world.h"

enum { PATH_RECORD_SIZE = 64, MEMBER_RECORD_SIZE = 56, EXACTLY = 0x80, MTU_4096 = 5 };

static unsigned
rate_code(double bits_a_second)
{
	return bits_a_second >= 200e9	? 17
	       : bits_a_second >= 100e9 ? 16
					: 20; /* 200, 100, 50 Gb/s */
}

static void
set_gid(uint8_t *gid, const struct demo_node *node)
{
	bits_set(gid, 0, 16, 0xfe80);
	bits_set(gid, 64, 64, node->guid + !demo_is_switch(node));
}

static void
write_path(struct demo_node *from, struct demo_node *to, uint8_t *record)
{
	double slowest = 200e9;

	for (struct demo_port *hop = demo_next_port(from, to); hop;
	     hop = demo_next_port(hop->peer->node, to))
		slowest = MIN(slowest, rate_bits_a_second(hop->rate));
	set_gid(record + 8, to);
	set_gid(record + 24, from);
	/* From byte 49: reversible, P_Key, SL, MTU, rate and lifetime. */
	memcpy(record + 49,
	       (uint8_t[]){ 0x80, 0xff, 0xff, 0, 0, EXACTLY | MTU_4096,
			    EXACTLY | rate_code(slowest), EXACTLY | 18 },
	       8);
}

/* In a table, a LID that is not given stands for every other. */
static size_t
find_paths(struct demo_world *world, bool is_table, uint8_t *records)
{
	uint32_t to_lid = mad_get_field(records, 0, IB_SA_PR_DLID_F);
	uint32_t from_lid = mad_get_field(records, 0, IB_SA_PR_SLID_F);
	size_t count = to_lid && from_lid ? 1 : world->count;

	if ((!to_lid && !from_lid) || MAX(to_lid, from_lid) > world->count ||
	    (count > 1 && !is_table))
		return 0;
	for (uint32_t i = 0; i < count; i++) {
		uint8_t *record = records + (size_t)i * PATH_RECORD_SIZE;
		uint32_t from = from_lid ? from_lid : i + 1, to = to_lid ? to_lid : i + 1;

		memset(record, 0, PATH_RECORD_SIZE);
		mad_set_field(record, 0, IB_SA_PR_SLID_F, from);
		mad_set_field(record, 0, IB_SA_PR_DLID_F, to);
		write_path(&world->nodes[from - 1], &world->nodes[to - 1], record);
	}
	return count * PATH_RECORD_SIZE;
}

static size_t
list_members(const struct demo_world *world, uint8_t *records)
{
	uint8_t *record = records;

	for (const struct demo_node *node = world->nodes; node < world->nodes + world->count;
	     node++) {
		if (node->role < ROLE_CPU)
			continue;
		memset(record, 0, MEMBER_RECORD_SIZE);
		bits_set(record, 0, 64, UINT64_C(0xff12401bffff0000)); /* IPoIB's broadcast group */
		bits_set(record, 64, 64, UINT32_MAX);
		set_gid(record + 16, node);
		mad_set_field(record, 0, IB_SA_MCM_MLID_F, DEMO_MLID);
		mad_set_field(record, 0, IB_SA_MCM_MTU_F, MTU_4096);
		mad_set_field(record, 0, IB_SA_MCM_RATE_F, rate_code(100e9));
		mad_set_field(record, 0, IB_SA_MCM_PKEY_F, PKEY_FULL | PKEY_BASE);
		mad_set_field(record, 0, IB_SA_MCM_JOIN_STATE_F, 1);
		record += MEMBER_RECORD_SIZE;
	}
	return (size_t)(record - records);
}

uint16_t
demo_answer_sa(struct demo_world *world, uint8_t *mad, size_t *size)
{
	uint64_t attribute = bits_get(mad, MAD_ATTRIBUTE);
	bool is_table = bits_get(mad, MAD_METHOD) == METHOD_GET_TABLE;
	bool is_path = attribute == IB_SA_ATTR_PATHRECORD;

	if (!is_path && !(attribute == IB_SA_ATTR_MCRECORD && is_table))
		return STATUS_UNSUPPORTED;

	size_t found = is_path ? find_paths(world, is_table, mad + SA_DATA_AT)
			       : list_members(world, mad + SA_DATA_AT);

	bits_set(mad, SA_ATTRIBUTE_OFFSET, (is_path ? PATH_RECORD_SIZE : MEMBER_RECORD_SIZE) / 8);
	*size = is_table ? SA_DATA_AT + found : MAD_SIZE;
	return found || is_table ? 0 : STATUS_SA_NO_RECORDS;
}
