#include "fabric/qos/service_level.h"

#include "fabric/port.h"
#include "mad/field.h"

enum { VL_BITS = 4, ONLY_VL0 = 1 };

int
sl_only(uint16_t sls)
{
	return __builtin_popcount(sls) == 1 ? __builtin_ctz(sls) : -1;
}

int
sl_vl(const struct port *out, unsigned in, unsigned sl)
{
	return sl_vl_by_table(out, record_find(sl_table_query(out, in)), sl);
}

int
sl_vl_by_table(const struct port *out, const struct record *table, unsigned sl)
{
	int64_t capacity = port_field(out, PORT_INFO_VL_CAP);

	if (table)
		return (int)record_field(table, sl * VL_BITS, VL_BITS);
	/* A port that can have only one data VL needs no table. */
	return capacity >= 0 && capacity <= ONLY_VL0 && !is_base_port0(out) ? 0 : -1;
}

uint16_t
sl_mapped_to_drop(const struct port *out, unsigned in)
{
	uint16_t sls = 0;

	for (unsigned sl = 0; sl < SERVICE_LEVELS; sl++)
		if (sl_vl(out, in, sl) == DROPPING_VL)
			sls |= (uint16_t)(1 << sl);
	return sls;
}

struct sl_exit
sl_exit_on(const struct arbitration *arbitration, int vl)
{
	const struct arbitration_table *tables = arbitration->tables;

	if (vl < 0)
		return (struct sl_exit){ vl, SL_UNKNOWN, UNKNOWN_SHARE };
	if (vl == DROPPING_VL || (arbitration->vl_count > 0 && vl >= arbitration->vl_count))
		return (struct sl_exit){ vl, SL_DROPPED, { 0, 0 } };
	/* With one VL there is nothing to arbitrate. */
	if (arbitration->vl_count == 1)
		return (struct sl_exit){ vl, SL_SENT, { 1, 1 } };
	if (!arbitration->has_tables)
		return (struct sl_exit){ vl, arbitration->lacks_tables ? SL_SENT : SL_UNKNOWN,
					 UNKNOWN_SHARE };
	if (!tables[ARBITRATION_LOW].weights[vl] && !tables[ARBITRATION_HIGH].weights[vl])
		return (struct sl_exit){ vl, SL_STARVED, { 0, 0 } };
	return (struct sl_exit){ vl, SL_SENT, arbitration_vl_share(arbitration, (unsigned)vl) };
}

const char *
sl_fate_word(enum sl_fate fate)
{
	static const char *const words[] = {
		[SL_SENT] = "sent",
		[SL_STARVED] = "starved",
		[SL_DROPPED] = "dropped",
	};

	return words[fate];
}

void
sl_add_cause(struct text *out, struct sl_exit exit)
{
	text_printf(out, "VL %d, ", exit.vl);
	if (exit.fate == SL_STARVED)
		text_add(out, "which has no weight");
	else if (exit.vl == DROPPING_VL)
		text_add(out, "which discards data");
	else
		text_add(out, "which is not operational");
}

void
sl_add_set(struct text *out, uint16_t set)
{
	const uint8_t bytes[] = { (uint8_t)(set >> 8), (uint8_t)set };

	format_members(out, bytes, sizeof bytes, 0);
}
