/* Who belongs to which partition, by the P_Key tables that have been read. */
#pragma once

#include "fabric/record.h"

typedef VEC(uint16_t) pkey_list;

/* Adds the port's valid P_Keys, one for each partition, in order. False if some are unread. */
bool port_pkeys(struct fabric *fabric, struct port *port, pkey_list *keys);
/* The key for that partition, with PKEY_FULL set for a full member; 0 if there is none. */
uint16_t pkey_for(const pkey_list *keys, unsigned base);
/* Whether the switch port at the far end of an adapter's cable filters by P_Key. */
bool is_policed(const struct port *port);

struct partition {
	uint16_t base;
	port_list full, limited;
};

struct partitions { /* all zeroes is empty */
	VEC(struct partition *) list;
	struct map by_base;
	size_t read, unread; /* ports */
};

void partitions_add(struct partitions *partitions, struct fabric *fabric, struct port *port);
void partitions_sort(struct partitions *partitions);
void partitions_free(struct partitions *partitions);
