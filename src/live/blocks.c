#include "live/blocks.h"

#include "fabric/port.h"

/* Wants a record that gives a table's size. True once it is here, or is known not to come. */
static bool
await_prerequisite(struct fabric *fabric, struct query query, struct need *need)
{
	size_t waiting = need->waiting, unsaved = need->unsaved;
	const struct record *record = record_want(fabric, query, need);

	need->unsaved = unsaved;
	return record || need->waiting == waiting;
}

const char *
blocks_list(struct fabric *fabric, struct port *port, const struct attribute *attribute,
	    struct need *need, query_list *out)
{
	const struct readable *row = readable_of(attribute);
	struct node *node = port->node;
	bool is_external = row->scope == SCOPE_PORT && port != end_port(port), ready = true;

	if (row->scope == SCOPE_SWITCH && !is_switch(node))
		return "Only a switch has this.";
	if (!row->any_port_answers && !is_switch(node) && !port->peer && port != fabric->local)
		return "This port has no cable that we can reach it by, so only its PortInfo can "
		       "be read.";
	if (attribute == &mellanox_port_info && fabric->skip_mellanox_port_info)
		return "MLX_EPI in ibdiag.conf forbids asking for Mellanox's ExtendedPortInfo.";
	if (row->why_absent || row->list_blocks || is_external)
		ready = await_prerequisite(fabric, port_query(end_port(port), &port_info), need);
	if (is_switch(node) && row->list_blocks)
		ready &= await_prerequisite(fabric, node_query(node, &switch_info), need);
	if (ready && is_external && row->needs_port_info)
		ready = await_prerequisite(fabric, port_query(port, &port_info), need);
	return ready ? readable_blocks(row, port, out) : NULL;
}

const char *
blocks_want(struct fabric *fabric, struct port *port, const struct attribute *attribute,
	    struct need *need)
{
	query_list queries = { 0 };
	const char *why_not = blocks_list(fabric, port, attribute, need, &queries);

	vec_each (query, &queries)
		record_want(fabric, *query, need);
	vec_free(&queries);
	return why_not;
}
