#include "store/export/prometheus.h"

#include <inttypes.h>

#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "print/escape.h"

/* clang-format off */
static const char *const metric_names[COUNTER_COUNT] = {
	[COUNTER_XMIT_DATA] = "transmit_bytes",
	[COUNTER_RCV_DATA] = "receive_bytes",
	[COUNTER_XMIT_PACKETS] = "transmit_packets",
	[COUNTER_RCV_PACKETS] = "receive_packets",
	[COUNTER_UNICAST_XMIT] = "unicast_transmit_packets",
	[COUNTER_UNICAST_RCV] = "unicast_receive_packets",
	[COUNTER_MULTICAST_XMIT] = "multicast_transmit_packets",
	[COUNTER_MULTICAST_RCV] = "multicast_receive_packets",
	[COUNTER_XMIT_WAIT] = "transmit_wait_ticks",
	[COUNTER_XMIT_DISCARDS] = "transmit_discards",
	[COUNTER_SYMBOL_ERRORS] = "symbol_errors",
	[COUNTER_LINK_RECOVERIES] = "link_error_recoveries",
	[COUNTER_LINK_DOWNED] = "link_downed",
	[COUNTER_RCV_ERRORS] = "receive_errors",
	[COUNTER_REMOTE_PHYSICAL_ERRORS] = "receive_remote_physical_errors",
	[COUNTER_RELAY_ERRORS] = "receive_switch_relay_errors",
	[COUNTER_XMIT_CONSTRAINT_ERRORS] = "transmit_constraint_errors",
	[COUNTER_RCV_CONSTRAINT_ERRORS] = "receive_constraint_errors",
	[COUNTER_LINK_INTEGRITY_ERRORS] = "local_link_integrity_errors",
	[COUNTER_BUFFER_OVERRUNS] = "excessive_buffer_overruns",
	[COUNTER_VL15_DROPPED] = "vl15_dropped",
	[COUNTER_QP1_DROPPED] = "qp1_dropped",
};
/* clang-format on */

struct series {
	const struct port *port;
	const char *labels;
	int own_labels; /* the length of those that are not about the peer */
	struct reading reading;
};

typedef VEC(struct series) series_list;

static void
add_label(struct text *out, const char *name, const char *value)
{
	struct text printable = { 0 };

	escape_text(&printable, value, CHARSET_FILE);
	text_printf(out, "%s%s=\"", out->length ? "," : "", name);
	for (const char *at = text_string(&printable); *at; at++) {
		if (*at == '"' || *at == '\\')
			text_add_char(out, '\\');
		text_add_char(out, *at);
	}
	text_add_char(out, '"');
	text_free(&printable);
}

/* Rather than only out of sight, behind a link that is. */
static bool
is_down(const struct port *port)
{
	const struct port *seen = port->node->lost ? port->last_peer : port;

	return seen && !seen->node->lost && !port_is_up(seen) &&
	       (seen->last_peer || port_state_name(seen));
}

/* A port that has gone down keeps the labels that it had, so that its series go on. */
static void
set_labels(struct series *series, struct arena *arena)
{
	const struct port *port = series->port;
	const struct port *peer = port->peer ? port->peer : port->last_peer;
	struct text labels = { 0 };

	text_printf(&labels, "guid=\"0x%016" PRIx64 "\",port=\"%u\",type=\"%s\"", port->node->guid,
		    port->number, node_type_word(port->node));
	add_label(&labels, "name", port->node->name);
	series->own_labels = (int)labels.length;
	if (peer)
		text_printf(&labels, ",peer_guid=\"0x%016" PRIx64 "\",peer_port=\"%u\"",
			    peer->node->guid, peer->number);
	else
		text_add(&labels, ",peer_guid=\"\",peer_port=\"\"");
	add_label(&labels, "peer_name", peer ? peer->node->name : "");
	series->labels = arena_take(arena, &labels);
}

/* A node that is out of reach last said Active, but the other end of its cable tells the truth. */
static int64_t
state_of(const struct port *port)
{
	if (!port->peer && port->node->lost)
		return is_down(port) ? PORT_DOWN : -1;
	return port_field(port, PORT_INFO_STATE);
}

static void
add_header(struct text *out, const char *name, const char *type, const char *help)
{
	text_printf(out, "# HELP ibscope_%s %s\n# TYPE ibscope_%s %s\n", name, help, name, type);
}

/* A saturated counter would graph as an idle one, so it is left out here and flagged apart. */
static void
add_counter(struct text *out, const series_list *all, enum counter counter, struct arena *arena)
{
	const char *name = arena_printf(arena, "port_%s_total", metric_names[counter]);
	bool is_data = counter <= COUNTER_RCV_DATA, started = false;

	vec_each (series, all) {
		uint64_t value = series->reading.values[counter];

		if (!(series->reading.present & ~series->reading.saturated & COUNTER_BIT(counter)))
			continue;
		if (!started)
			add_header(out, name, "counter",
				   is_data ? arena_printf(arena, "%s, in bytes.",
							  counter_name(counter))
					   : counter_wide(counter)->help);
		started = true;
		text_printf(out, "ibscope_%s{%s} ", name, series->labels);
		if (is_data && value > UINT64_MAX / OCTETS_PER_DATA_UNIT)
			text_printf(out, "%.0f\n", (double)value * OCTETS_PER_DATA_UNIT);
		else
			text_printf(out, "%" PRIu64 "\n",
				    is_data ? value * OCTETS_PER_DATA_UNIT : value);
	}
}

static void
add_gauges(struct text *out, struct fabric *fabric, const series_list *all)
{
	add_header(out, "port_saturated", "gauge",
		   "1 for each metric whose hardware register is full.");
	vec_each (series, all)
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
			if (series->reading.saturated & COUNTER_BIT(counter))
				text_printf(out, "ibscope_port_saturated{%s,counter=\"%s\"} 1\n",
					    series->labels, counter_name(counter));
	add_header(out, "port_rate_bytes_per_second", "gauge", "The link's data rate, each way.");
	vec_each (series, all)
		if (series->port->peer && rate_bits_a_second(port_rate(series->port)) > 0)
			text_printf(out, "ibscope_port_rate_bytes_per_second{%s} %.0f\n",
				    series->labels,
				    rate_bits_a_second(port_rate(series->port)) / 8);
	add_header(out, "port_state", "gauge", "1 is Down, 2 Initialize, 3 Armed and 4 Active.");
	vec_each (series, all)
		if (state_of(series->port) >= 0)
			text_printf(out, "ibscope_port_state{%s} %d\n", series->labels,
				    (int)state_of(series->port));
	add_header(out, "port_up", "gauge", "1 if the link is up. It has no labels of the peer.");
	vec_each (series, all)
		text_printf(out, "ibscope_port_up{%.*s} %d\n", series->own_labels, series->labels,
			    !is_down(series->port));

	size_t unread = 0, nodes = 0;

	vec_each (series, all)
		unread += series->port->peer && !series->reading.present;
	each_node (node, fabric)
		nodes++;
	add_header(out, "nodes", "gauge", "Nodes found.");
	text_printf(out, "ibscope_nodes %zu\n", nodes);
	add_header(out, "links", "gauge", "Cables found.");
	text_printf(out, "ibscope_links %zu\n", fabric->link_count);
	add_header(out, "unread_ports", "gauge", "Linked ports whose counters could not be read.");
	text_printf(out, "ibscope_unread_ports %zu\n", unread);
}

void
prometheus_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	struct node *const *sorted = fabric_sorted(fabric);
	struct arena arena = { 0 };
	series_list all = { 0 };

	for (size_t i = 0; i < fabric->nodes.count; i++) {
		each_port (port, sorted[i]) {
			if ((!port->peer && !is_down(port)) || !scope_has_port(scope, port))
				continue;
			vec_push(&all, (struct series){ .port = port });
			set_labels(vec_last(&all), &arena);
			port_reading(port, &vec_last(&all)->reading);
		}
	}
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		add_counter(out, &all, counter, &arena);
	add_gauges(out, fabric, &all);
	vec_free(&all);
	arena_free(&arena);
}
