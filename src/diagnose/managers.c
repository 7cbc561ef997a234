#include "diagnose/managers.h"

#include "fabric/port.h"

bool
managers_find(const struct fabric *fabric, port_list *ports)
{
	bool known = false;

	each_node (node, fabric) {
		unsigned last = is_switch(node) ? 0 : node->port_count;

		for (unsigned number = !is_switch(node); number <= last; number++) {
			struct port *port = &node->ports[number];

			if (number && !port->peer && port != fabric->local)
				continue;
			known |= port_field(port, PORT_INFO_CAPABILITIES) >= 0;
			if (port_capabilities(port) & CAP_IS_SM)
				vec_push(ports, port);
		}
	}
	return known;
}

void
managers_want(struct fabric *fabric, const port_list *ports, struct need *need)
{
	vec_each (port, ports)
		record_want(fabric, port_query(*port, &sm_info), need);
}

const char *
manager_failure(const struct port *port)
{
	return record_failure(record_attempt(port_query(port, &sm_info)));
}

int64_t
manager_field(const struct port *port, unsigned bit, unsigned width)
{
	if (manager_failure(port))
		return -1;
	return record_field(record_find(port_query(port, &sm_info)), bit, width);
}

bool
manager_has_stopped(const struct port *port)
{
	return port_field(port, PORT_INFO_CAPABILITIES) >= 0 &&
	       !(port_capabilities(port) & CAP_IS_SM);
}
