#include "traffic/node_records.h"

#include "mad/bits.h"

enum { NODE_RECORD = 0x11, INFO_AT = 4, DESCRIPTION_AT = 44, RECORD_SIZE = 108 };

static bool
starts_with_record(const struct listed_mad *mad)
{
	const uint8_t *bytes = mad->bytes;

	if (mad->role != ROLE_REPLY || bytes[0] != BASE_INFINIBAND || bytes[1] != CLASS_SA ||
	    mad->size < SA_DATA_AT || mad_status(bytes) ||
	    bits_get(bytes, MAD_ATTRIBUTE) != NODE_RECORD)
		return false;

	bool is_segment = bits_get(bytes, RMPP_FLAGS) & RMPP_ACTIVE && !mad->segments;

	return !is_segment || bits_get(bytes, RMPP_SEGMENT) <= 1;
}

void
node_records_each(const struct listed_mad *mad,
		  void (*visit)(void *context, const struct node_record *record), void *context)
{
	if (!starts_with_record(mad))
		return;

	size_t step = MAX(8 * bits_get(mad->bytes, SA_ATTRIBUTE_OFFSET), RECORD_SIZE);

	for (size_t at = SA_DATA_AT; at + RECORD_SIZE <= mad->size; at += step) {
		const uint8_t *bytes = mad->bytes + at;

		if (listed_mad_has(mad, at, RECORD_SIZE))
			visit(context,
			      &(struct node_record){ (uint16_t)bits_get(bytes, 0, 16),
						     bytes + INFO_AT, bytes + DESCRIPTION_AT });
	}
}
