#include "live/unread_registers.h"

#include "fabric/physical/device.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"

static void
count(unread_list *list, const struct port *port, const struct attribute *attribute,
      struct register_trouble trouble)
{
	if (!trouble.reason)
		return;
	if (trouble.is_of_node)
		attribute = NULL;
	vec_each (unread, list) {
		if (unread->attribute == attribute && unread->trouble.reason == trouble.reason) {
			if (unread->latest != port->node)
				unread->nodes++;
			unread->latest = port->node;
			return;
		}
	}
	vec_push(list, (struct unread){ trouble, attribute, port, port->node, 1 });
}

static void
add(unread_list *list, const struct fabric *fabric, const struct port *port,
    const struct attribute *attribute)
{
	count(list, port, attribute, register_trouble(fabric, port, attribute));
}

/* For those that only refine what others say, and so are not missed where they were not tried. */
static void
add_if_failed(unread_list *list, const struct fabric *fabric, const struct port *port,
	      struct query query)
{
	const struct record *record = record_attempt(query);

	if (record_failure(record) && register_bar(fabric, port->node, query.attribute) != BAR_KEY)
		count(list, port, query.attribute, register_failure(record));
}

static void
add_lane_map(unread_list *list, const struct fabric *fabric, const struct port *port)
{
	if (!module_of(port).lane_count)
		return;
	add_if_failed(list, fabric, port, register_query(port, &pmlp));
	if (!register_local_port(port))
		add_if_failed(list, fabric, port, register_query_at(port->node, &plib, 1));
}

void
unread_add_cable(unread_list *list, const struct fabric *fabric, const struct port *port,
		 enum cable_detail detail)
{
	bool is_up = port_is_up(port), is_whole = detail == CABLE_WHOLE;

	if (!takes_a_cable(port))
		return;
	add(list, fabric, port, &pddr_module);
	if (detail == CABLE_IDENTITY)
		return;
	if (is_up) {
		add(list, fabric, port, &ppcnt_error_rates);
		add(list, fabric, port, &pddr_operation);
	}
	if (is_whole || !is_up)
		add(list, fabric, port, &pddr_status);
	add(list, fabric, port, &pddr_link_down);
	if (is_whole && is_up) {
		add(list, fabric, port, &ppcnt_histogram);
		add(list, fabric, port, &pphcr);
	}
	add_if_failed(list, fabric, port, register_query(port, &pcam));
	add_lane_map(list, fabric, port);
}

void
unread_add_firmware(unread_list *list, const struct fabric *fabric, struct node *node)
{
	add(list, fabric, node_main_port(node), &general_info);
}

void
unread_add_device(unread_list *list, const struct fabric *fabric, struct node *node, bool whole)
{
	const struct port *port = node_main_port(node);

	if (is_aggregation_node(node))
		return;
	unread_add_firmware(list, fabric, node);
	add(list, fabric, port, &mtmp);
	if (!whole || !is_switch(node))
		return;

	struct fans fans = device_fans(node);

	add(list, fabric, port, &msgi);
	add(list, fabric, port, &mfcr);
	add_if_failed(list, fabric, port, register_query(port, &fore));
	for (unsigned i = 0; i < fans.count; i++)
		add_if_failed(list, fabric, port,
			      register_query_at(node, &mfsm, fans.list[i].tachometer));
}

void
unread_describe(struct text *out, const struct unread *unread)
{
	if (unread->attribute == &general_info)
		text_add(out, "firmware (GeneralInfo)");
	else if (unread->attribute)
		text_printf(out, "%s (%s)", allowed_register_of(unread->attribute)->contents,
			    unread->attribute->name);
	else
		text_add(out, "registers");
	text_printf(out, " from %s", unread->first->node->brief_name);
	if (unread->nodes > 1)
		text_printf(out, " and %s more", format_count(unread->nodes - 1).text);
}
