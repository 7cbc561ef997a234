#include "diagnose/diff/traits.h"

#include <math.h>
#include <string.h>

#include "fabric/physical/device.h"
#include "fabric/physical/module.h"
#include "fabric/physical/signal.h"
#include "fabric/port.h"
#include "fabric/port_fields.h"
#include "fabric/qos/service_level.h"
#include "live/agents.h"
#include "live/blocks.h"
#include "live/registers.h"
#include "mad/bits.h"
#include "mad/registers/layouts.h"

enum { VLS = 16, SL_ENTRY_BITS = 4, ENTRY_BITS = 16 };

static struct trait *
add(struct traits *traits, uint64_t key, const char *name, const char *value)
{
	vec_push(&traits->list,
		 (struct trait){ key, name, .value = arena_string(traits->arena, value) });
	return vec_last(&traits->list);
}

static bool
is_individual(const struct field *field)
{
	static const char *const names[] = {
		"NodeDesc", "SystemGuid", "Lid", "LocalPort", "RoundTrip", "StateChange", NULL,
	};

	return field->show == SHOW_GUID || field->show == SHOW_COUNTER ||
	       place_in_list(field->name, names) >= 0;
}

static void
list_fields(struct traits *traits, const query_list *blocks)
{
	const struct record *record = record_find(blocks->items[0]);
	const struct layout *layout = &record->attribute->layout;
	struct text value = { 0 };

	for (const struct field *field = layout->fields; field < layout->fields + layout->count;
	     field++) {
		bool applies = record->attribute != &port_info ||
			       port_field_meaning(traits->port, field->name) == MEANINGFUL;

		if (field->secret || !applies || !record_knows(record, field->bit, field->bits))
			continue;
		text_clear(&value);
		field_format(&value, field, record->bytes, field->bit);

		struct trait *trait = add(traits, 1 + (uint64_t)(field - layout->fields),
					  field->name, text_string(&value));

		trait->is_individual = is_individual(field);
		trait->record = record;
		trait->field = field;
	}
	text_free(&value);
}

/* The true rate comes first, since no one field gives it. */
static void
list_port_info(struct traits *traits, const query_list *blocks)
{
	const struct port *port = traits->port;

	if (port->number && port_is_up(port) && port_rate(port).speed)
		add(traits, 0, "Link", format_rate(port_rate(port)).text);
	else if (port->number && !port_is_up(port) && port_state_name(port))
		add(traits, 0, "Link", "down");
	list_fields(traits, blocks);
}

/* What both ends of a cable agree on has been told of the near end. */
static void
list_far_port_info(struct traits *traits, const query_list *blocks)
{
	list_fields(traits, blocks);
	vec_keep(trait, &traits->list, !trait->field->must_agree);
}

static int
compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct trait *)a)->key, ((const struct trait *)b)->key);
}

/* Programs that name no partition use the first entry, so its place counts and no other's does. */
static void
list_partitions(struct traits *traits, const query_list *blocks)
{
	uint8_t *memberships = xcalloc(PKEY_BASE + 1, 1);
	enum { LIMITED = 1, FULL = 2 };

	vec_each (block, blocks) {
		for (unsigned at = 0; at < PKEYS_PER_BLOCK; at++) {
			int64_t number = (int64_t)block->index * PKEYS_PER_BLOCK + at;
			int64_t pkey =
				record_field(record_find(*block), at * ENTRY_BITS, ENTRY_BITS);

			if (pkey < 0 || number >= pkey_capacity(traits->port))
				continue;
			memberships[pkey & PKEY_BASE] |= pkey & PKEY_FULL ? FULL : LIMITED;
			if (!number)
				add(traits, 0, "at index 0",
				    arena_printf(traits->arena, "0x%04x", (unsigned)pkey));
		}
	}
	for (unsigned partition = 1; partition <= PKEY_BASE; partition++)
		if (memberships[partition])
			add(traits, partition, arena_printf(traits->arena, "0x%04x", partition),
			    memberships[partition] & FULL ? "full member" : "limited member");
	free(memberships);
}

/* A VL's entries are summed, since their order does not change its share. */
static void
list_weights(struct traits *traits, const query_list *blocks)
{
	unsigned weights[2][VLS] = { { 0 } };

	vec_each (block, blocks) {
		const uint8_t *bytes = record_find(*block)->bytes;
		bool is_high = block->index >= FIRST_HIGH_PART;
		unsigned entries = vl_arbitration_table.entries;
		unsigned first = (block->index - (is_high ? FIRST_HIGH_PART : 1)) * entries;
		int64_t capacity = is_high ? port_field(traits->port, PORT_INFO_VL_HIGH_CAP)
					   : port_field(traits->port, PORT_INFO_VL_LOW_CAP);

		for (unsigned at = 0; at < entries && first + at < capacity; at++) {
			const uint8_t *entry = bytes + at * ENTRY_BITS / 8;

			weights[is_high][bits_get(entry, VL_ARBITRATION_VL)] +=
				(unsigned)bits_get(entry, VL_ARBITRATION_WEIGHT);
		}
	}
	for (unsigned is_high = 0; is_high < 2; is_high++)
		for (unsigned vl = 0; vl < VLS; vl++)
			if (weights[is_high][vl])
				add(traits, is_high * VLS + vl,
				    arena_printf(traits->arena, "VL %u, %s", vl,
						 is_high ? "high" : "low"),
				    arena_printf(traits->arena, "weight %u", weights[is_high][vl]));
}

/* A switch has a table for each port by which a packet can come in, and they seldom differ. */
static uint16_t
vls_of(const query_list *blocks, unsigned sl)
{
	uint16_t vls = 0;

	vec_each (block, blocks)
		if (!is_switch(block->node) || block->index != block->port)
			vls |= (uint16_t)(1 << bits_get(record_find(*block)->bytes,
							sl * SL_ENTRY_BITS, SL_ENTRY_BITS));
	return vls;
}

static void
add_fate(struct text *value, struct sl_exit exit)
{
	if (exit.fate == SL_SENT && exit.share.least >= 0)
		text_printf(value, ", %s", arbitration_format_share(exit.share).text);
	else if (exit.fate != SL_UNKNOWN)
		text_printf(value, " (%s)", sl_fate_word(exit.fate));
}

/* With an `arbitration`, each VL has its share or its fate. */
static void
add_service_levels(struct traits *traits, const query_list *blocks,
		   const struct arbitration *arbitration)
{
	struct text value = { 0 };

	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++) {
		uint16_t vls = vls_of(blocks, sl);

		text_clear(&value);
		for (int vl = 0; vl < VLS; vl++) {
			if (!(vls >> vl & 1))
				continue;
			text_separate(&value, " or ");
			text_printf(&value, "VL %d", vl);
			if (arbitration)
				add_fate(&value, sl_exit_on(arbitration, vl));
			else if (vl == DROPPING_VL)
				text_add(&value, " (dropped)");
		}
		add(traits, sl, arena_printf(traits->arena, "SL %u", sl), text_string(&value));
	}
	text_free(&value);
}

static void
list_lanes(struct traits *traits, const query_list *blocks)
{
	add_service_levels(traits, blocks, NULL);
}

static void
list_shares(struct traits *traits, const query_list *blocks)
{
	struct arbitration arbitration = arbitration_of(traits->port);

	if (arbitration.has_tables || arbitration.lacks_tables)
		add_service_levels(traits, blocks, &arbitration);
	else
		traits->extent = EXTENT_NONE;
}

static void
list_guids(struct traits *traits, const query_list *blocks)
{
	vec_each (block, blocks) {
		for (unsigned at = 0; at < guid_info.entries; at++) {
			unsigned number = block->index * guid_info.entries + at;
			unsigned long long guid = bits_get(record_find(*block)->bytes, at * 64, 64);

			if (guid && number < port_field(end_port(traits->port), PORT_INFO_GUID_CAP))
				add(traits, number, arena_printf(traits->arena, "GUID %u", number),
				    arena_printf(traits->arena, "0x%016llx", guid))
					->is_individual = true;
		}
	}
}

static void
add_route(struct traits *traits, unsigned lid, int64_t port)
{
	if (port >= 0 && port != NO_ROUTE)
		add(traits, lid, arena_printf(traits->arena, "LID %u", lid),
		    arena_printf(traits->arena, "port %d", (int)port));
}

static void
list_linear_routes(struct traits *traits, const query_list *blocks)
{
	int top = lft_top(traits->port->node);

	vec_each (block, blocks)
		for (unsigned lid = MAX(block->index * LIDS_PER_BLOCK, 1);
		     lid < (block->index + 1) * LIDS_PER_BLOCK; lid++)
			add_route(traits, lid, lft_entry(record_find(*block), top, lid));
}

static void
list_random_routes(struct traits *traits, const query_list *blocks)
{
	unsigned size = random_forwarding_table.size / random_forwarding_table.entries;

	vec_each (block, blocks) {
		for (unsigned at = 0; at < random_forwarding_table.entries; at++) {
			const uint8_t *entry = record_find(*block)->bytes + (size_t)at * size;

			if (bits_get(entry, RFT_VALID))
				add_route(traits, (unsigned)bits_get(entry, RFT_LID),
					  (int64_t)bits_get(entry, RFT_PORT));
		}
	}
	vec_sort(&traits->list, compare_keys);
}

static void
list_multicast_routes(struct traits *traits, const query_list *blocks)
{
	struct node *node = traits->port->node;
	struct text ports = { 0 };

	(void)blocks;
	for (int i = 0; i < mlid_count(node); i++) {
		unsigned mlid = FIRST_MULTICAST_LID + (unsigned)i;

		text_clear(&ports);
		for (unsigned port = 0; port <= node->port_count; port++) {
			if (mft_has_port(node, mlid, port) != 1)
				continue;
			text_separate(&ports, ", ");
			text_add_decimal(&ports, port);
		}
		if (ports.length)
			add(traits, mlid, arena_printf(traits->arena, "MLID 0x%04x", mlid),
			    ports.data);
	}
	text_free(&ports);
}

/* Errors come before traffic. */
static void
read_counters(struct fabric *fabric, struct need *need, struct traits *traits)
{
	struct reading reading;

	if (is_base_port0(traits->port)) {
		traits->extent = EXTENT_ABSENT;
		return;
	}
	counters_want(fabric, traits->port, need);
	if (!port_reading(traits->port, &reading))
		return;
	each_counter (counter, reading.present) {
		bool is_error = counter >= COUNTER_XMIT_DISCARDS;
		double count = (double)reading.values[counter];
		struct brief shown =
			is_error ? format_count(reading.values[counter]) : format_scaled(count);
		const char *flaw = reading_flaw(&reading, counter);

		if (counter == COUNTER_XMIT_DATA || counter == COUNTER_RCV_DATA)
			shown = format_bytes(count * OCTETS_PER_DATA_UNIT);

		struct trait *trait = add(traits, is_error ? counter : COUNTER_COUNT + counter,
					  counter_name(counter), flaw ? flaw : shown.text);

		trait->is_individual = true;
		trait->counts_errors = is_error;
	}
	vec_sort(&traits->list, compare_keys);
}

/* A register's text is empty where the device does not say. */
static void
add_if_said(struct traits *traits, uint64_t key, const char *name, const char *value)
{
	if (value && *value)
		add(traits, key, name, value);
}

static void
read_device(struct fabric *fabric, struct need *need, struct traits *traits)
{
	struct node *node = traits->port->node;

	firmware_want(fabric, node, need);
	if (device_firmware(node).is_known)
		add(traits, 0, "Firmware", format_firmware(device_firmware(node)).text);
	add_if_said(traits, 1, "PSID", device_psid(node).text);
}

static void
read_cable(struct fabric *fabric, struct need *need, struct traits *traits)
{
	if (!takes_a_cable(traits->port)) {
		traits->extent = EXTENT_ABSENT;
		return;
	}
	cable_want(fabric, traits->port, CABLE_SUMMARY, need);

	struct module module = module_of(traits->port);
	uint64_t key = 0;

	add_if_said(traits, key++, "type",
		    module.is_unplugged ? "nothing is plugged in" : module_type(&module).text);
	add_if_said(traits, key++, "vendor", register_text(module.record, MODULE_VENDOR).text);
	add_if_said(traits, key++, "part", register_text(module.record, MODULE_PART).text);
	add_if_said(traits, key++, "revision", register_text(module.record, MODULE_REVISION).text);
	add_if_said(traits, key++, "firmware", module_firmware(&module).text);
	add_if_said(traits, key++, "length",
		    isnan(module.length_m) ? ""
					   : arena_printf(traits->arena, "%g m", module.length_m));
	add_if_said(traits, key++, "FEC", port_fec_name(traits->port));
	add_if_said(traits, key++, "status", port_link_status(traits->port).text);

	size_t first_measured = traits->list.count;
	double dbm = module_weakest_dbm(&module);

	add_if_said(traits, key++, "serial", register_text(module.record, MODULE_SERIAL).text);
	add_if_said(traits, key++, "last drop", port_last_drop(traits->port).text);
	add_if_said(traits, key++, "weakest light", isnan(dbm) ? "" : format_dbm(dbm).text);
	for (enum ber_kind kind = BER_RAW; kind <= BER_SYMBOL; kind++) {
		static const char *const names[] = { "raw BER", "effective BER", "symbol BER" };
		double ber = port_ber(traits->port, kind);

		add_if_said(traits, key++, names[kind], isnan(ber) ? "" : format_ber(ber).text);
	}
	for (size_t i = first_measured; i < traits->list.count; i++)
		traits->list.items[i].is_individual = true;
}

/* clang-format off */
static const struct trait_group groups[] = {
	{ "PortInfo", "portinfo", NULL, &port_info, .list = list_port_info },
	{ "PortInfoExtended", "portinfo", "Extended", &port_info_extended, .list = list_fields },
	{ "MlnxExtPortInfo", "portinfo", "Mlnx", &mellanox_port_info, .list = list_fields },
	{ "PKey", "pkeys", "PKey", &pkey_table, .list = list_partitions, .if_missing = "not a member" },
	{ "SL2VL", "sl2vl", NULL, &sl_to_vl_table, .list = list_lanes },
	{ "VLArb", "vlarb", NULL, &vl_arbitration_table, .list = list_weights, .if_missing = "no weight" },
	{ "NodeInfo", "nodeinfo", NULL, &node_info, .list = list_fields },
	{ "NodeDescription", "nodeinfo", NULL, &node_description, .list = list_fields },
	{ "Device", "nodeinfo", NULL, .read = read_device, .use = GROUP_WITH_REGISTERS },
	{ "SwitchInfo", "switchinfo", NULL, &switch_info, .list = list_fields },
	{ "Cable", "cable", "Cable", .read = read_cable, .use = GROUP_WITH_REGISTERS },
	{ "Counters", "counters", NULL, .read = read_counters, .is_evidence = true },
	{ "Far PortInfo", "far", "Far end", &port_info, .list = list_far_port_info, .at_far_end = true },
	{ "Far PKey", "far", "Far PKey", &pkey_table, .list = list_partitions, .if_missing = "not a member", .at_far_end = true },
	{ "Far SL2VL", "far", "Far end", &sl_to_vl_table, .list = list_lanes, .at_far_end = true },
	{ "Far VLArb", "far", "Far end", &vl_arbitration_table, .list = list_weights, .if_missing = "no weight", .at_far_end = true },
	{ "QoS", "qos", NULL, &sl_to_vl_table, .list = list_shares, .also_wants = &vl_arbitration_table, .use = GROUP_IF_NAMED },
	{ "GUIDs", "guids", NULL, &guid_info, .list = list_guids, .if_missing = "none", .use = GROUP_IF_NAMED },
	{ "LFT", "lft", NULL, &linear_forwarding_table, .list = list_linear_routes, .if_missing = "no route", .use = GROUP_IF_NAMED },
	{ "MFT", "mft", NULL, &multicast_forwarding_table, .list = list_multicast_routes, .if_missing = "no port", .use = GROUP_IF_NAMED },
	{ "RFT", "rft", NULL, &random_forwarding_table, .list = list_random_routes, .if_missing = "no route", .use = GROUP_IF_NAMED },
};
/* clang-format on */

const struct trait_group *
trait_group_at(size_t index)
{
	return index < COUNT(groups) ? &groups[index] : NULL;
}

static enum reading_extent
extent_of(const query_list *blocks)
{
	enum reading_extent extent = blocks->count ? EXTENT_WHOLE : EXTENT_NONE;

	vec_each (block, blocks) {
		const struct record *record = record_attempt(*block);

		if (record && record->outcome == OUTCOME_REFUSED && block == blocks->items)
			return EXTENT_ABSENT;
		if (!record || !record->has_bytes)
			return EXTENT_NONE;
		if (record_mask(record))
			extent = EXTENT_PART;
	}
	return extent;
}

static void
read_attribute(struct fabric *fabric, const struct trait_group *group, struct need *need,
	       struct traits *traits)
{
	query_list blocks = { 0 };
	size_t waiting = need->waiting;
	bool is_absent = (readable_of(group->attribute)->scope == SCOPE_SWITCH &&
			  !is_switch(traits->port->node)) ||
			 blocks_list(fabric, traits->port, group->attribute, need, &blocks);

	vec_each (block, &blocks)
		record_want(fabric, *block, need);
	if (group->also_wants)
		blocks_want(fabric, traits->port, group->also_wants, need);
	if (is_absent)
		traits->extent = EXTENT_ABSENT;
	else if (need->waiting == waiting)
		traits->extent = extent_of(&blocks);
	if (traits->extent == EXTENT_WHOLE || traits->extent == EXTENT_PART)
		group->list(traits, &blocks);
	vec_free(&blocks);
}

void
traits_read(struct fabric *fabric, const struct trait_group *group, struct need *need,
	    struct traits *traits)
{
	if (group->attribute) {
		read_attribute(fabric, group, need, traits);
		return;
	}
	group->read(fabric, need, traits);
	if (traits->list.count)
		traits->extent = EXTENT_WHOLE;
}
