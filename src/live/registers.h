/* Asking NVIDIA's devices for their registers, and why some cannot be asked or do not answer. */
#pragma once

#include "fabric/physical/registers.h"
#include "live/ask.h"

enum cable_detail {
	CABLE_IDENTITY, /* the module alone */
	CABLE_SUMMARY,	/* its lanes too, the error rates, and why the link fell */
	CABLE_WHOLE,	/* and the FEC histogram */
};

/* These ask in stages, so call them until nothing waits. They count only need->waiting. */
void cable_want(struct fabric *fabric, struct port *port, enum cable_detail detail,
		struct need *need);
void firmware_want(struct fabric *fabric, struct node *node, struct need *need);
/* The firmware and temperature, and with `whole` a switch's fans and serial number. */
void device_want(struct fabric *fabric, struct node *node, bool whole, struct need *need);

/* False for a switch's port 0, and for the link inside it to its aggregation node. */
bool takes_a_cable(const struct port *port);

struct register_trouble {
	const char *reason; /* a static sentence; NULL if there is no trouble */
	bool is_of_node;    /* rather than of this one register */
	bool is_partial;    /* the answer could have been had */
};

/* Why the latest try brought nothing, or none was made. */
struct register_trouble register_trouble(const struct fabric *fabric, const struct port *port,
					 const struct attribute *attribute);

struct register_trouble register_failure(const struct record *record); /* of one that failed */
