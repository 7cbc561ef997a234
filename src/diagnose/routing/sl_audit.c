/*
 * Every table at hand is judged. Reading them all would take several times the MADs of a discovery,
 * and an SM sets them by the kind of port. So a large fabric is asked for one port of each kind.
 */
#include "diagnose/routing/sl_audit.h"

#include "fabric/port.h"

enum { MOST_PORTS_READ = 1024, MOST_PORT_PAIRS_READ = 2048, PARTITIONS_NAMED = 3 };
enum { DEFAULT_SL = 1 << 0, PKEY_BITS = 16 };

static bool
is_sending(const struct port *port)
{
	return port->peer && cable_fate(port) == FATE_FORWARDED && !is_aggregation_link(port);
}

void
sl_audit_begin(struct sl_audit *audit, struct fabric *fabric)
{
	size_t pairs = 0;

	audit->fabric = fabric;
	each_node (node, fabric) {
		size_t links = 0;

		each_port (port, node)
			if (is_sending(port))
				links++;
		audit->ports += links;
		pairs += links * links;
	}
	audit->reads_every_port = audit->ports <= MOST_PORTS_READ;
	audit->reads_every_input = pairs <= MOST_PORT_PAIRS_READ;
}

static void
forget_blockages(struct sl_audit *audit)
{
	audit->checked = 0;
	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++) {
		vec_free(&audit->starved[sl].ports);
		vec_free(&audit->dropped[sl].ports);
		audit->starved[sl].is_at_host = audit->dropped[sl].is_at_host = false;
	}
}

void
sl_audit_free(struct sl_audit *audit)
{
	forget_blockages(audit);
	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++)
		vec_free(&audit->partitions_of[sl]);
	vec_free(&audit->dropped_partitions);
	map_free(&audit->used_by_port);
	arena_free(&audit->arena);
	partitions_free(&audit->partitions);
}

/* The adapter's end of the cable; NULL between switches. */
static const struct port *
adapter_end(const struct port *port)
{
	if (!is_switch(port->node))
		return port;
	return is_switch(port->peer->node) ? NULL : port->peer;
}

/* A host's cable carries only the SLs of that host's partitions. */
static uint16_t
sls_on_cable(const struct sl_audit *audit, const struct port *port)
{
	const struct port *adapter = adapter_end(port);

	if (!audit->knows_sls)
		return EVERY_SL;
	if (!adapter)
		return audit->in_use;

	const uint16_t *own = map_get(&audit->used_by_port, (uintptr_t)adapter);

	return audit->used_by_all | (own ? *own : 0);
}

/* All that may make an SM give two ports different tables, or give them different traffic. */
static uint64_t
kind_of(const struct sl_audit *audit, const struct port *port)
{
	const int64_t traits[] = {
		port->peer->node->type,
		node_field(port->peer->node, NODE_INFO_DEVICE),
		sls_on_cable(audit, port),
		port_field(port, PORT_INFO_OPERATIONAL_VLS),
		port_field(port, PORT_INFO_VL_HIGH_LIMIT),
	};

	return hash_bytes(0, traits, sizeof traits);
}

static void
want_switch_port(const struct sl_audit *audit, struct port *out, struct need *need)
{
	each_port (in, out->node) {
		if (in == out || !is_sending(in))
			continue;
		path_qos_want_port(audit->fabric, out, in->number, need);
		if (!audit->reads_every_input)
			return;
	}
}

void
sl_audit_want_tables(void *context, struct node *node, struct need *need)
{
	const struct sl_audit *audit = context;
	struct map kinds = { 0 };

	if (!fabric_can_ask(audit->fabric))
		return;
	each_port (port, node) {
		if (!is_sending(port))
			continue;
		/* An adapter on a switch is read with that switch. */
		if (!is_switch(node)) {
			if (!is_switch(port->peer->node))
				path_qos_want_port(audit->fabric, port, 0, need);
			continue;
		}
		if (!audit->reads_every_port && map_get(&kinds, kind_of(audit, port)))
			continue;
		map_put(&kinds, kind_of(audit, port), port);
		want_switch_port(audit, port, need);
		if (adapter_end(port))
			path_qos_want_port(audit->fabric, port->peer, 0, need);
	}
	map_free(&kinds);
}

static void
note_blockage(struct sl_audit *audit, struct port *port, unsigned sl, struct sl_exit exit)
{
	struct sl_blockage *blockage =
		exit.fate == SL_STARVED ? &audit->starved[sl] : &audit->dropped[sl];

	if (!blockage->ports.count)
		blockage->at_first = exit;
	if (!blockage->ports.count || *vec_last(&blockage->ports) != port)
		vec_push(&blockage->ports, port);
	blockage->is_at_host |= adapter_end(port) != NULL;
	/*
	 * An SM that sets the tables keeps to the operational VLs. So a VL beyond those is the
	 * device's default, which SMs leave alone while they give no path such an SL.
	 */
	audit->sm_blocks_some_sl |= exit.fate == SL_STARVED || exit.vl == DROPPING_VL;
}

/* Returns whether the fate of each of the SLs is known. */
static bool
judge_table(struct sl_audit *audit, struct port *out, const struct record *table, uint16_t sls,
	    const struct arbitration *arbitration)
{
	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++) {
		if (!(sls >> sl & 1))
			continue;

		struct sl_exit exit = sl_exit_on(arbitration, sl_vl_by_table(out, table, sl));

		if (exit.fate == SL_UNKNOWN)
			return false;
		if (sl_is_blocked(exit.fate))
			note_blockage(audit, out, sl, exit);
	}
	return true;
}

/* The ports by which packets enter a node, each with the SLs that they may have. */
struct inputs {
	uint16_t sls[UINT8_MAX + 1]; /* by port; a working cable has at least SL 0 */
	bool has_tables;
};

static bool
judge_inputs(struct sl_audit *audit, struct port *out, const struct inputs *inputs,
	     const struct arbitration *arbitration)
{
	uint16_t without_table = 0; /* such inputs are all alike, so they are judged together */
	bool is_checked = false;

	for (unsigned in = 1; in <= out->node->port_count; in++) {
		uint16_t sls = inputs->sls[in] & inputs->sls[out->number];

		if (in == out->number || !sls)
			continue;

		const struct record *table =
			inputs->has_tables ? record_find(sl_table_query(out, in)) : NULL;

		if (table)
			is_checked |= judge_table(audit, out, table, sls, arbitration);
		else
			without_table |= sls;
	}
	if (without_table)
		is_checked |= judge_table(audit, out, NULL, without_table, arbitration);
	return is_checked;
}

static bool
judge_port(struct sl_audit *audit, struct port *out, const struct inputs *inputs)
{
	struct arbitration arbitration = arbitration_of(out);

	if (!arbitration.has_tables && !arbitration.lacks_tables && arbitration.vl_count != 1)
		return false;
	if (is_switch(out->node))
		return judge_inputs(audit, out, inputs, &arbitration);
	return judge_table(audit, out, record_find(sl_table_query(out, 0)),
			   inputs->sls[out->number], &arbitration);
}

void
sl_audit_judge(void *context, struct node *node, struct need *need)
{
	struct sl_audit *audit = context;
	struct inputs inputs = { .has_tables = record_has_any(node, &sl_to_vl_table) };

	(void)need;
	each_port (port, node)
		if (is_sending(port))
			inputs.sls[port->number] = sls_on_cable(audit, port);
	each_port (port, node)
		if (inputs.sls[port->number] && judge_port(audit, port, &inputs))
			audit->checked++;
}

bool
sl_audit_has_blockage(const struct sl_audit *audit)
{
	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++)
		if (audit->starved[sl].ports.count || audit->dropped[sl].ports.count)
			return true;
	return false;
}

/* An SM fills a table from its start, so the first block is nearly always all that it holds. */
void
sl_audit_want_keys(void *context, struct node *node, struct need *need)
{
	struct fabric *fabric = ((struct sl_audit *)context)->fabric;

	each_port (port, node) {
		if (is_switch(node) || !is_sending(port))
			continue;

		const struct record *first =
			record_want(fabric, port_query(port, &pkey_table), need);

		if (record_field(first, (PKEYS_PER_BLOCK - 1) * PKEY_BITS + 1, PKEY_BITS - 1) > 0)
			blocks_want(fabric, port, &pkey_table, need);
	}
}

void
sl_audit_add_keys(void *context, struct node *node, struct need *need)
{
	struct sl_audit *audit = context;

	(void)need;
	each_port (port, node)
		if (!is_switch(node) && is_sending(port) && is_unicast_lid(port_lid(port)))
			partitions_add(&audit->partitions, audit->fabric, port);
}

/* The path from a full member to another stands for all. */
static struct path_qos
follow_partition(struct forwarding *forwarding, const struct partition *partition,
		 struct need *need)
{
	const port_list *others = partition->limited.count ? &partition->limited : &partition->full;
	struct path path = { partition->full.items[0], *vec_last(others),
			     .lid = port_lid(*vec_last(others)) };

	forwarding_trace(forwarding, &path, NULL);

	struct path_qos qos =
		path_qos_of(forwarding->fabric, &path, port_lid(path.from), partition->base, need);

	vec_free(&path.hops);
	return qos;
}

static bool
has_traffic(const struct partition *partition)
{
	return partition->full.count && partition->full.count + partition->limited.count > 1;
}

static void
add_users(struct sl_audit *audit, const port_list *ports, unsigned sl)
{
	vec_each (port, ports) {
		uint16_t *sls = map_get(&audit->used_by_port, (uintptr_t)*port);

		if (!sls) {
			sls = arena_alloc(&audit->arena, sizeof *sls);
			map_put(&audit->used_by_port, (uintptr_t)*port, sls);
		}
		*sls |= (uint16_t)(1 << sl);
	}
}

static void
add_partition(struct sl_audit *audit, const struct partition *partition, struct path_qos qos)
{
	if (qos.sl >= 0) {
		audit->in_use |= qos.sls;
		vec_push(&audit->partitions_of[qos.sl], partition->base);
		add_users(audit, &partition->full, (unsigned)qos.sl);
		add_users(audit, &partition->limited, (unsigned)qos.sl);
	} else if (qos.blocker) {
		vec_push(&audit->dropped_partitions, (struct dropped_partition){ partition, qos });
	} else {
		audit->unknown_partitions++;
		audit->sa_is_silent |= sa_path_is_unanswered(qos.asked);
	}
}

void
sl_audit_learn(struct sl_audit *audit, struct forwarding *forwarding, uint16_t path_sls,
	       struct need *need)
{
	vec_each (partition, &audit->partitions.list)
		if (has_traffic(*partition))
			follow_partition(forwarding, *partition, need);
	if (need->waiting)
		return;
	audit->in_use = audit->used_by_all = DEFAULT_SL | path_sls;
	vec_each (partition, &audit->partitions.list)
		if (has_traffic(*partition))
			add_partition(audit, *partition,
				      follow_partition(forwarding, *partition, need));
	audit->knows_sls = true;
	forget_blockages(audit);
}

static void
add_partitions(struct text *out, const pkey_list *partitions)
{
	if (!partitions->count)
		return;
	text_printf(out, ", of partition%s ", plural(partitions->count));
	for (size_t i = 0; i < MIN(partitions->count, (size_t)PARTITIONS_NAMED); i++)
		text_printf(out, "%s0x%04x", i ? ", " : "", partitions->items[i]);
	if (partitions->count > PARTITIONS_NAMED)
		text_printf(out, " and %zu more", partitions->count - PARTITIONS_NAMED);
	text_add_char(out, ',');
}

static void
report_blockage(const struct sl_audit *audit, struct findings *findings, unsigned sl,
		const struct sl_blockage *blockage)
{
	enum sl_fate fate = blockage->at_first.fate;
	struct text what = { 0 };

	if (!blockage->ports.count)
		return;
	text_printf(&what, "SL %u", sl);
	add_partitions(&what, &audit->partitions_of[sl]);
	text_printf(&what, " is %s: it maps to ", sl_fate_word(fate));
	sl_add_cause(&what, blockage->at_first);

	struct finding *finding = finding_add(
		findings, fate == SL_STARVED ? FINDING_STARVED_SL : FINDING_DROPPED_SL,
		blockage->is_at_host ? SEVERITY_ERROR : SEVERITY_WARNING, "%s", what.data);

	finding_at_ports(finding, &blockage->ports);
	finding->key += sl;
	if (audit->checked < audit->ports)
		finding_explain(findings, finding,
				"Not every port was read, so there may be more.");
	text_free(&what);
}

static void
report_partition(struct findings *findings, const struct dropped_partition *dropped)
{
	struct text cause = { 0 };

	path_qos_add_cause(&cause, &dropped->qos);

	struct finding *finding = finding_add(findings, FINDING_DROPPED_SL, SEVERITY_ERROR,
					      "the packets of partition 0x%04x are dropped: %s",
					      dropped->partition->base, cause.data);

	finding_at_ports(finding, &dropped->partition->full);
	finding->key += SERVICE_LEVELS + dropped->partition->base;
	text_free(&cause);
}

bool
sl_audit_may_miss_sls(const struct sl_audit *audit)
{
	return audit->knows_sls && (audit->unknown_partitions || !audit->partitions.list.count);
}

void
sl_audit_report(const struct sl_audit *audit, struct findings *findings)
{
	bool is_live = fabric_can_ask(audit->fabric);

	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++) {
		report_blockage(audit, findings, sl, &audit->starved[sl]);
		report_blockage(audit, findings, sl, &audit->dropped[sl]);
	}
	vec_each (dropped, &audit->dropped_partitions)
		report_partition(findings, dropped);
	if (audit->ports && !audit->checked)
		findings_skip(findings, "service levels", false, "%s",
			      is_live ? "No port gave its SL2VL and VLArb tables."
				      : "This file holds no SL2VL and VLArb tables.");
	else if (sl_audit_may_miss_sls(audit))
		findings_skip(findings, "the partitions' service levels",
			      audit->sa_is_silent && audit->sm_blocks_some_sl,
			      "Some SLs are starved or dropped, and %s whether they are in use.",
			      is_live ? "the SA did not say" : "this file does not say");
}
