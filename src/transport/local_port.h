/* Choosing the local port. libibumad's own choice can fall on Ethernet or on a dead port. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

struct local_port {
	char device[32];
	int number;
	uint64_t guid;
	bool infiniband, omni_path, sm_disabled, is_virtual;
	enum fitness { FITNESS_NO_LINK, FITNESS_LINK_UP, FITNESS_ACTIVE } fitness;
	uint16_t pkeys[128];
};

/* A multi-plane adapter carries SMPs on one device and GMPs on another; else both are the same. */
struct attachment {
	struct local_port smps, gmps;
};

typedef VEC(struct attachment) attachment_list;

/*
 * Lists those worth trying, best first, and fails if there is none. `device` may be NULL and
 * `number` 0 or less, for any.
 */
bool local_port_choose(const char *device, int number, attachment_list *choices, struct error *err);

/* The same, with those that have no link too. */
bool local_port_list(const char *device, int number, attachment_list *choices, struct error *err);

bool local_port_reread_pkeys(struct local_port *port); /* returns whether they have changed */
/* The table index for `pkey`; for 0, that of the default partition, as a full member if possible.
 */
int local_port_pkey_index(const struct local_port *port, uint16_t pkey);
