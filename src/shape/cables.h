/* Which links are cables. An XDR cable is four links, and a link inside a box is none. */
#pragma once

#include "shape/shape.h"

enum { DEVICE_QUANTUM_3 = 0xd2f4, FIRST_FNM_PORT = 145 };

/* One end of a cable, which on XDR is an aggregated port. */
struct cable_end {
	unsigned plane_count; /* 1 for an ordinary port */
	unsigned linked;      /* how many of the planes have a link */
	/* By plane, with or without a link; NULL where the plane's chip is absent. */
	struct port *planes[MOST_PLANES];
	struct port *first; /* the first with a link, which stands for them all; or NULL */
};

/* The end that the port is part of. */
struct cable_end cable_end_of(const struct shape *shape, const struct port *port);
/* The same, but it works out the shape only for an XDR switch's cable, and not during discovery. */
struct cable_end cable_end_in(struct fabric *fabric, const struct port *port);
bool is_plane_chip(const struct node *node); /* of an XDR switch */
/* Whether it is such a chip, but not the one that stands for its switch. */
bool is_later_plane(struct fabric *fabric, const struct node *node);
/* Whether the port has a cable, and is the `first` of its end. */
bool stands_for_cable(const struct shape *shape, const struct port *port);
/* True for exactly one port of each cable. */
bool is_cable_start(const struct shape *shape, const struct port *port);
/* With the lanes of all its planes: 4X XDR. */
struct rate cable_rate(const struct shape *shape, const struct port *port);

/* "4X XDR", or "3 of 4 planes". It must have a link. */
struct brief format_cable_end(const struct cable_end *end);

/* A link between the chips of a box, or to a switch's aggregation node or built-in router. */
bool is_inner_link(const struct shape *shape, const struct port *port);
/* A management port of an XDR switch, with or without a link. They join its chips in a ring. */
bool is_fnm_port(const struct shape *shape, const struct port *port);

/* A cabled port of an adapter or a router, other than a switch's aggregation node. */
bool is_host_port(const struct port *port);
bool leads_to_switch(const struct port *port);
