#include "diagnose/routing/adaptive.h"

#include "base/units.h"
#include "fabric/port.h"

enum { SCOUTS = 2, ALL_SLS = 0xffff };

/* The first switches of a model are asked alone, so that one that ignores us costs only one wait.
 */
struct model {
	unsigned scouts;
	bool has_answered;
};

static const struct record *
capabilities_of(struct node *node)
{
	return record_attempt(node_query(node, &mellanox_capabilities));
}

static void
want_once(struct fabric *fabric, struct query query, struct need *need)
{
	const struct record *record = record_attempt(query);
	bool is_renewed =
		need->insists || (query.attribute == &ar_info && record && record->has_bytes);
	struct need own = { is_renewed ? need->since_us : 0, need->priority, .insists = true };

	record_want(fabric, query, &own);
	need->waiting += own.waiting;
}

void
adaptive_want(struct fabric *fabric, const node_list *switches, struct need *need)
{
	struct arena scratch = { 0 };
	struct map models = { 0 };

	if (!fabric_can_ask(fabric))
		return;
	vec_each (each, switches) {
		struct node *node = *each;
		uint64_t device = (uint64_t)node_field(node, NODE_INFO_DEVICE);
		struct model *model = map_get(&models, device);

		if (node->lost || node->mute ||
		    node_field(node, NODE_INFO_VENDOR) != MELLANOX_VENDOR)
			continue;
		if (!model)
			map_put(&models, device, model = arena_alloc(&scratch, sizeof *model));
		if (!model->has_answered && model->scouts++ >= SCOUTS)
			continue;
		want_once(fabric, node_query(node, &mellanox_capabilities), need);
		if (record_field(capabilities_of(node), MELLANOX_CAN_ADAPT) > 0)
			want_once(fabric, node_query(node, &ar_info), need);

		const struct record *info = record_attempt(node_query(node, &ar_info));

		model->has_answered |=
			record_field(capabilities_of(node), MELLANOX_CAN_ADAPT) == 0 ||
			(info && info->has_bytes);
	}
	map_free(&models);
	arena_free(&scratch);
}

void
adaptive_keep_sample(node_list *switches)
{
	struct map models = { 0 };

	vec_each (node, switches) {
		uint64_t device = (uint64_t)node_field(*node, NODE_INFO_DEVICE);

		if (!map_get(&models, device))
			map_put(&models, device, *node);
	}
	vec_keep(node, switches,
		 map_get(&models, (uint64_t)node_field(*node, NODE_INFO_DEVICE)) == *node);
	map_free(&models);
}

struct adaptive
adaptive_of(const node_list *switches)
{
	struct adaptive adaptive = { .switches = switches->count };

	vec_each (node, switches) {
		const struct record *info = record_find(node_query(*node, &ar_info));
		int64_t enabled = record_field(info, AR_INFO_ENABLED);
		bool is_by_sl = record_field(info, AR_INFO_BY_SL) > 0;
		int64_t mask = is_by_sl ? record_field(info, AR_INFO_SL_MASK) : ALL_SLS;
		bool spreads = enabled > 0 && mask;

		adaptive.spreads |= spreads;
		if (spreads)
			adaptive.sl_mask |= (uint16_t)mask;
		if (spreads || record_field(info, AR_INFO_FAULT_ROUTING) > 0)
			adaptive.on++;
		else if (enabled < 0 && record_field(capabilities_of(*node), MELLANOX_CAN_ADAPT))
			adaptive.unknown++;
	}
	if (adaptive.on)
		adaptive.state = ADAPTIVE_ON;
	else if (!adaptive.unknown)
		adaptive.state = ADAPTIVE_OFF;
	return adaptive;
}

void
adaptive_describe(struct text *out, const struct adaptive *adaptive)
{
	const uint8_t mask[] = { (uint8_t)(adaptive->sl_mask >> 8), (uint8_t)adaptive->sl_mask };

	if (adaptive->state == ADAPTIVE_OFF) {
		text_add(out, "Adaptive routing is off");
		return;
	}
	if (adaptive->state == ADAPTIVE_UNKNOWN)
		text_add(out, "Whether adaptive routing is on is unknown");
	else if (adaptive->spreads)
		text_add(out, "Adaptive routing is on");
	else
		text_add(out, "Adaptive routing around faults (SHIELD) is on");
	text_printf(out, " at %s%s of %s switch%s",
		    format_count(adaptive->on ? adaptive->on : adaptive->unknown).text,
		    adaptive->on && adaptive->unknown ? " or more" : "",
		    format_count(adaptive->switches).text, adaptive->switches == 1 ? "" : "es");
	if (adaptive->spreads && adaptive->sl_mask != ALL_SLS) {
		text_add(out, " for SL ");
		format_members(out, mask, sizeof mask, 0);
	}
}
