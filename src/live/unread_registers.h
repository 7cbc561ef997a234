/* The registers that many ports could not give, counted by reason. */
#pragma once

#include "live/registers.h"

struct unread {
	struct register_trouble trouble;
	const struct attribute *attribute; /* NULL if the trouble is the whole node's */
	const struct port *first;
	const struct node *latest; /* each node counts once, if its ports come together */
	size_t nodes;
};

typedef VEC(struct unread) unread_list;

/* These look at what cable_want() and device_want() ask for. */
void unread_add_cable(unread_list *list, const struct fabric *fabric, const struct port *port,
		      enum cable_detail detail);
void unread_add_firmware(unread_list *list, const struct fabric *fabric, struct node *node);
void unread_add_device(unread_list *list, const struct fabric *fabric, struct node *node,
		       bool whole);

/* Adds "error rates (PPCNT group 0x16) from leaf01 and 3 more". */
void unread_describe(struct text *out, const struct unread *unread);
