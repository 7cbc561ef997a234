#include "store/export/prometheus.h"

#include <inttypes.h>
#include <math.h>

#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/traffic.h"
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

/* The largest subnet has a gigabyte of lines, so little is kept of each port. */
struct series {
	const struct port *port;
	uint32_t present, saturated, above_zero; /* sets of COUNTER_BIT */
};

struct exporter {
	FILE *out;
	const struct fabric *fabric;
	VEC(struct series) all;
	const char **names; /* by node, as they stand in a label */
	struct text line;
	struct arena arena;
};

void
prometheus_add_label(struct text *out, const char *value)
{
	struct text printable = { 0 };

	escape_text(&printable, value, CHARSET_FILE);
	for (const char *at = text_string(&printable); *at; at++) {
		if (*at == '"' || *at == '\\')
			text_add_char(out, '\\');
		text_add_char(out, *at);
	}
	text_free(&printable);
}

static const char *
name_in_label(struct exporter *exporter, const struct node *node)
{
	struct text quoted = { 0 };

	if (exporter->names[node->index])
		return exporter->names[node->index];
	prometheus_add_label(&quoted, node->name);
	exporter->names[node->index] = arena_take(&exporter->arena, &quoted);
	return exporter->names[node->index];
}

/* Whether the link is known to be down. One that lies behind a link that is down is unknown. */
static bool
is_down(const struct port *port)
{
	const struct port *seen = port->node->lost ? port->last_peer : port;

	return seen && !seen->node->lost && !port_is_up(seen) &&
	       (seen->last_peer || port_state_name(seen));
}

/* The link is up, but what is at its far end has never answered. */
static bool
leads_to_silence(const struct port *port)
{
	return !port->node->lost && port->gap > GAP_PROBING;
}

/* Leaves the last label's quote open. */
static void
add_own_labels(struct exporter *exporter, const char *metric, const struct port *port)
{
	struct text *line = &exporter->line;

	text_clear(line);
	text_add(line, "ibscope_");
	text_add(line, metric);
	text_add(line, "{guid=\"0x");
	text_add_hex(line, port->node->guid, 16);
	text_add(line, "\",port=\"");
	text_add_decimal(line, port->number);
	text_add(line, "\",type=\"");
	text_add(line, node_type_word(port->node));
	text_add(line, "\",name=\"");
	text_add(line, name_in_label(exporter, port->node));
}

/* A port that has gone down keeps the labels that it had, so that its series go on. */
static void
add_labels(struct exporter *exporter, const char *metric, const struct port *port)
{
	const struct port *peer = port->peer ? port->peer : port->last_peer;
	struct text *line = &exporter->line;

	add_own_labels(exporter, metric, port);
	if (!peer) {
		text_add(line, "\",peer_guid=\"\",peer_port=\"\",peer_name=\"");
		return;
	}
	text_add(line, "\",peer_guid=\"0x");
	text_add_hex(line, peer->node->guid, 16);
	text_add(line, "\",peer_port=\"");
	text_add_decimal(line, peer->number);
	text_add(line, "\",peer_name=\"");
	text_add(line, name_in_label(exporter, peer->node));
}

static void
end_line(struct exporter *exporter, uint64_t value, unsigned factor)
{
	struct text *line = &exporter->line;

	text_add(line, "\"} ");
	if (value > UINT64_MAX / factor)
		text_printf(line, "%.0f", (double)value * factor);
	else
		text_add_decimal(line, value * factor);
	text_add_char(line, '\n');
	fwrite(line->data, 1, line->length, exporter->out);
}

static bool
lacks_adapter(const struct fabric *fabric)
{
	return fabric_can_ask(fabric) && scheduler_status(fabric->scheduler)->broken;
}

/* What the node last said may no longer hold. */
static bool
is_unheard(const struct fabric *fabric, const struct node *node)
{
	return node->lost || node->mute || lacks_adapter(fabric);
}

/* The end of the port's cable that can still tell its state; NULL if neither can. */
static const struct port *
witness_of(const struct fabric *fabric, const struct port *port)
{
	const struct port *far = port->peer ? port->peer : port->last_peer;

	if (!is_unheard(fabric, port->node))
		return port;
	return far && !is_unheard(fabric, far->node) ? far : NULL;
}

void
prometheus_add_header(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP ibscope_%s %s\n# TYPE ibscope_%s %s\n", name, help, name, type);
}

/* A saturated counter would graph as an idle one, so it is left out here and flagged apart. */
static void
add_counter(struct exporter *exporter, enum counter counter)
{
	struct arena *arena = &exporter->arena;
	const char *name = arena_printf(arena, "port_%s_total", metric_names[counter]);
	bool is_data = counter <= COUNTER_RCV_DATA, started = false;
	const char *help = counter_wide(counter)->help;
	struct reading reading;

	if (is_data)
		help = arena_printf(arena, "%s, in bytes.", counter_name(counter));
	vec_each (series, &exporter->all) {
		if (!(series->present & ~series->saturated & COUNTER_BIT(counter)))
			continue;
		if (ferror(exporter->out))
			return;
		if (!started)
			prometheus_add_header(exporter->out, name, "counter", help);
		started = true;
		reading.values[counter] = 0;
		if (series->above_zero & COUNTER_BIT(counter))
			port_reading(series->port, &reading);
		add_labels(exporter, name, series->port);
		end_line(exporter, reading.values[counter], is_data ? OCTETS_PER_DATA_UNIT : 1);
	}
}

static void
add_saturations(struct exporter *exporter)
{
	prometheus_add_header(exporter->out, "port_saturated", "gauge",
			      "1 for each metric whose hardware register is full.");
	vec_each (series, &exporter->all) {
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
			if (!(series->saturated & COUNTER_BIT(counter)))
				continue;
			add_labels(exporter, "port_saturated", series->port);
			text_printf(&exporter->line, "\",counter=\"%s", counter_name(counter));
			end_line(exporter, 1, 1);
		}
	}
}

static void
add_link_gauges(struct exporter *exporter)
{
	FILE *out = exporter->out;

	prometheus_add_header(out, "port_rate_bytes_per_second", "gauge",
			      "The link's data rate, each way.");
	vec_each (series, &exporter->all) {
		double rate = series->port->peer ? rate_bits_a_second(port_rate(series->port)) : 0;

		if (rate <= 0)
			continue;
		add_labels(exporter, "port_rate_bytes_per_second", series->port);
		end_line(exporter, (uint64_t)llround(rate / 8), 1);
	}
	prometheus_add_header(out, "port_state", "gauge",
			      "1 is Down, 2 Initialize, 3 Armed and 4 Active.");
	vec_each (series, &exporter->all) {
		const struct port *witness = witness_of(exporter->fabric, series->port);
		int64_t state = witness ? port_field(witness, PORT_INFO_STATE) : -1;

		if (state < 0)
			continue;
		add_labels(exporter, "port_state", series->port);
		end_line(exporter, (uint64_t)state, 1);
	}
	prometheus_add_header(out, "port_up", "gauge",
			      "1 if the link is up. It has no labels of the peer.");
	vec_each (series, &exporter->all) {
		if (!witness_of(exporter->fabric, series->port))
			continue;
		add_own_labels(exporter, "port_up", series->port);
		end_line(exporter, is_down(series->port) ? 0 : 1, 1);
	}
}

static void
add_stalls(struct exporter *exporter)
{
	prometheus_add_header(exporter->out, "port_stalled_ratio", "gauge",
			      "The share of time stalled, between the last two readings.");
	vec_each (series, &exporter->all) {
		double share =
			series->present && series->port->peer ? port_stalled(series->port) : -1;

		if (share < 0)
			continue;
		add_labels(exporter, "port_stalled_ratio", series->port);
		fprintf(exporter->out, "%s\"} %.4f\n", exporter->line.data, share);
	}
}

/* A lost node keeps its series, so that an alert on its ports can still name the host. */
static void
add_nodes(struct exporter *exporter)
{
	struct text *line = &exporter->line;
	const struct node *latest = NULL;

	prometheus_add_header(exporter->out, "node_info", "gauge",
			      "1 for each node, to give its host.");
	vec_each (series, &exporter->all) {
		const struct node *node = series->port->node;

		if (node == latest)
			continue;
		latest = node;
		text_clear(line);
		text_printf(line,
			    "ibscope_node_info{guid=\"0x%016" PRIx64
			    "\",type=\"%s\",name=\"%s\",host=\"",
			    node->guid, node_type_word(node), name_in_label(exporter, node));
		prometheus_add_label(line, node->host ? node->host : "");
		end_line(exporter, 1, 1);
	}
}

/* With our own port down, every cable that we knew is out of sight. */
static size_t
count_cut_off(const struct fabric *fabric, const struct fabric_scope *scope)
{
	size_t count = 0;

	if (!fabric->local || !fabric->local->number || !is_down(fabric->local))
		return 0;
	vec_each (node, &fabric->nodes)
		each_port (port, *node)
			if ((*node)->lost && port->last_peer && scope_has_port(scope, port))
				count++;
	return count;
}

static bool
is_unread(const struct series *series)
{
	if (series->port->peer)
		return !series->present;
	return leads_to_silence(series->port);
}

static void
add_totals(const struct exporter *exporter, const struct fabric_scope *scope, int64_t read_us)
{
	const struct fabric *fabric = exporter->fabric;
	FILE *out = exporter->out;
	size_t unread = count_cut_off(fabric, scope), nodes = 0;

	vec_each (series, &exporter->all)
		if (is_unread(series))
			unread++;
	each_node (node, fabric)
		nodes++;
	prometheus_add_header(out, "nodes", "gauge", "Nodes found.");
	fprintf(out, "ibscope_nodes %zu\n", nodes);
	prometheus_add_header(out, "links", "gauge", "Cables found.");
	fprintf(out, "ibscope_links %zu\n", fabric->link_count);
	prometheus_add_header(out, "unread_ports", "gauge",
			      "Linked ports whose counters could not be read.");
	fprintf(out, "ibscope_unread_ports %zu\n", unread);
	if (!read_us)
		return;
	prometheus_add_header(out, "last_round_timestamp_seconds", "gauge",
			      "When the fabric was last read, in seconds since 1970.");
	fprintf(out, "ibscope_last_round_timestamp_seconds %" PRId64 ".%03d\n", read_us / SECOND,
		(int)(read_us % SECOND / MILLISECOND));
}

/* Counters that are no longer renewed would graph as an idle, healthy port. */
static bool
has_current_reading(const struct fabric *fabric, const struct port *port)
{
	if (is_unheard(fabric, port->node))
		return false;
	/* Nothing passes a port that is down, so its last counts stand, even after a lost reply. */
	if (is_down(port))
		return true;
	return !port_agent_is_silent(port) && !port_reading_is_out_of_date(fabric, port);
}

static struct series
series_of(const struct fabric *fabric, const struct port *port)
{
	struct reading reading = { 0 };
	uint32_t above_zero = 0;

	if (has_current_reading(fabric, port))
		port_reading(port, &reading);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (reading.values[counter])
			above_zero |= COUNTER_BIT(counter);
	return (struct series){ port, reading.present, reading.saturated, above_zero };
}

void
prometheus_write(struct fabric *fabric, const struct fabric_scope *scope, int64_t read_us,
		 FILE *out)
{
	struct node *const *sorted = fabric_sorted(fabric);
	struct exporter exporter = { out, fabric,
				     .names = xcalloc(fabric->nodes.count, sizeof(char *)) };

	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if ((port->peer || is_down(port) || leads_to_silence(port)) &&
			    scope_has_port(scope, port))
				vec_push(&exporter.all, series_of(fabric, port));
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		add_counter(&exporter, counter);
	if (!ferror(out)) {
		add_saturations(&exporter);
		add_link_gauges(&exporter);
		add_stalls(&exporter);
		add_nodes(&exporter);
	}
	add_totals(&exporter, scope, read_us);
	vec_free(&exporter.all);
	free(exporter.names);
	text_free(&exporter.line);
	arena_free(&exporter.arena);
}
