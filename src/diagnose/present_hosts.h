/* Tells a host that is off, which is a note, from one that has lost an adapter, which is a fault.
 */
#pragma once

#include "base/text_map.h"
#include "fabric/fabric.h"

struct present_hosts { /* all zeroes at first; it is filled when first asked */
	struct text_map by_name;
	bool is_filled;
};

/* Whether `gone`, a node that `fabric` lacks, was an adapter of a host that has no other there. */
bool is_host_off(struct present_hosts *hosts, const struct fabric *fabric, const struct node *gone);
void present_hosts_free(struct present_hosts *hosts);
