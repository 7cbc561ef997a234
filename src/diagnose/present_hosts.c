#include "diagnose/present_hosts.h"

bool
is_host_off(struct present_hosts *hosts, const struct fabric *fabric, const struct node *gone)
{
	if (gone->type != NODE_CA)
		return false;
	if (!hosts->is_filled)
		each_node (node, fabric)
			if (node->host && !is_switch(node))
				map_put(&hosts->by_name, hash_string(node->host), node);
	hosts->is_filled = true;
	return !gone->host || !map_get(&hosts->by_name, hash_string(gone->host));
}

void
present_hosts_free(struct present_hosts *hosts)
{
	map_free(&hosts->by_name);
}
