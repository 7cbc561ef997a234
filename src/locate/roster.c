#include "locate/roster.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "locate/node_record.h"
#include "mad/bits.h"

static struct node *
find_or_add_node(struct fabric *fabric, const uint8_t *record)
{
	const uint8_t *info = record + NODE_RECORD_INFO_AT;
	uint64_t guid = node_record_guid(record), type = bits_get(info, NODE_INFO_TYPE);
	unsigned port_count = (unsigned)bits_get(info, NODE_INFO_PORTS);
	struct node *node = fabric_node(fabric, guid);

	if (node)
		return node;
	if (!guid || type < NODE_CA || type > NODE_ROUTER || !port_count)
		return NULL;
	node = fabric_add_node(fabric, guid, (enum node_type)type, port_count);
	node_describe(fabric, node, record + NODE_RECORD_DESCRIPTION_AT);
	return node;
}

struct port *
roster_add(struct roster *roster, const struct name_map *names, const uint8_t *record)
{
	if (!roster->fabric)
		roster->fabric = fabric_new(SOURCE_FILE, "", NULL, system_clock, names);

	const uint8_t *info = record + NODE_RECORD_INFO_AT;
	uint64_t number = bits_get(info, NODE_INFO_LOCAL_PORT);
	uint16_t lid = (uint16_t)bits_get(record, NODE_RECORD_LID);
	struct node *node = find_or_add_node(roster->fabric, record);

	if (!node || number > node->port_count || (!number && !is_switch(node)))
		return NULL;

	struct port *end = end_port(&node->ports[number]);

	fabric_set_port_guid(roster->fabric, end, bits_get(info, NODE_INFO_PORT_GUID));
	if (is_unicast_lid(lid)) {
		map_put(&roster->by_lid, lid, end);
		map_put(&roster->lids, (uintptr_t)end,
			arena_copy(&roster->fabric->arena, &lid, sizeof lid));
	}
	return &node->ports[number];
}

struct node *
roster_node(const struct roster *roster, uint64_t guid)
{
	return roster->fabric ? fabric_node(roster->fabric, guid) : NULL;
}

struct port *
roster_port_by_lid(const struct roster *roster, unsigned lid)
{
	return map_get(&roster->by_lid, lid);
}

unsigned
roster_lid_of(const struct roster *roster, const struct port *port)
{
	const uint16_t *lid = map_get(&roster->lids, (uintptr_t)port);

	return lid ? *lid : 0;
}

void
roster_free(struct roster *roster)
{
	fabric_free(roster->fabric);
	map_free(&roster->by_lid);
	map_free(&roster->lids);
	roster->fabric = NULL;
}

bool
is_same_node(const struct node *a, const struct node *b)
{
	return a->guid == b->guid && a->description && b->description &&
	       !strcmp(a->description, b->description);
}
