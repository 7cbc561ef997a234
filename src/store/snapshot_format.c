#include "store/snapshot_format.h"

#include "fabric/readable.h"
#include "mad/pma.h"

const struct attribute *
saved_attribute(uint64_t key, bool second_layout)
{
	uint16_t id = key >> 40 & UINT16_MAX;
	const struct readable *row = readable_with_key((unsigned)(key >> 56), id, (uint32_t)key);

	if (!row || row->attribute->class != CLASS_PMA)
		return row ? row->attribute : NULL;
	for (const struct attribute *const *each = pma_detail_attributes(); second_layout && *each;
	     each++)
		if ((*each)->id == id && *each != pma_attribute(id))
			return *each;
	return pma_attribute(id);
}

bool
saved_is_possible(struct query query)
{
	const struct readable *row = readable_of(query.attribute);

	if (query.port > (row->scope < SCOPE_END_PORT ? 0 : MAX(query.node->port_count, 1U)))
		return false;
	if (query.attribute == &multicast_forwarding_table)
		return !(query.index & ~row->last_index);
	return query.index >= row->first_index && query.index <= row->last_index;
}
