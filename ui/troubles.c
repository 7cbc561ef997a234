/* The findings of `problems`, as a count for the header and marks for the tree. */
#include "ui/page.h"

void
troubles_update(struct explorer *explorer)
{
	(void)explorer;
}

const struct trouble *
trouble_at(const struct explorer *explorer, const void *port_or_node)
{
	return map_get(&explorer->troubles, (uintptr_t)port_or_node);
}

void
troubles_free(struct explorer *explorer)
{
	map_free(&explorer->troubles);
}
