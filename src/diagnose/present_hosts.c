#include "diagnose/present_hosts.h"

#include <string.h>

bool
is_host_off(struct present_hosts *hosts, const struct fabric *fabric, const struct node *gone)
{
	if (gone->type != NODE_CA)
		return false;
	if (!hosts->is_filled)
		each_node (node, fabric)
			if (node->host && !is_switch(node))
				text_map_put(&hosts->by_name, node->host, strlen(node->host), node);
	hosts->is_filled = true;
	return !gone->host || !text_map_get(&hosts->by_name, gone->host, strlen(gone->host));
}

void
present_hosts_free(struct present_hosts *hosts)
{
	text_map_free(&hosts->by_name);
}
