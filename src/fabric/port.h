/* What the records say about a port or a node. Numbers are -1 where nothing says. */
#pragma once

#include "fabric/record.h"

/* The port that holds the LID and the capabilities: port 0 on a switch, else the port itself. */
static inline struct port *
end_port(const struct port *port)
{
	return &port->node->ports[is_switch(port->node) ? 0 : port->number];
}

/* A switch's port 0; else the first port with a cable; else the first that was read, or port 1. */
struct port *node_main_port(const struct node *node);

/* A field of the port's own PortInfo: port_field(port, PORT_INFO_STATE). */
static inline int64_t
port_field(const struct port *port, unsigned bit, unsigned width)
{
	return record_field(port->info, bit, width);
}

/* A field of NodeInfo, and of SwitchInfo, of up to 63 bits. */
int64_t node_field(const struct node *node, unsigned bit, unsigned width);
int64_t switch_field(const struct node *node, unsigned bit, unsigned width);
uint64_t node_system_guid(const struct node *node); /* 0 if unknown */

/* These five read the end port. */
int port_lid(const struct port *port); /* 0 if it has been given none, -1 if unread */
int port_sm_lid(const struct port *port);
unsigned port_lid_count(const struct port *port);
uint32_t port_capabilities(const struct port *port);  /* 0 if unknown */
uint32_t port_capabilities2(const struct port *port); /* 0 if unknown or not valid */

static inline bool
is_unicast_lid(int64_t lid)
{
	return lid > 0 && lid < FIRST_MULTICAST_LID;
}

bool is_base_port0(const struct port *port); /* it has no link fields and no counters */
bool port_is_up(const struct port *port);    /* physically, or it has a cable */
/* "Active", "Initialize", "Polling", "Disabled" and so on; NULL if unknown. */
const char *port_state_name(const struct port *port);
/* Of the cable, from the far end if this end does not say. Zeroes if down or unknown. */
struct rate port_rate(const struct port *port);
/* Sets as in mad/link.h; 0 if unknown. */
unsigned port_speeds(const struct port *port, enum link_aspect aspect);
unsigned port_widths(const struct port *port, enum link_aspect aspect);

/* A cable that has gone down still belongs where it was. NULL if the port never had one. */
static inline struct port *
port_far_end(const struct port *port)
{
	return port->peer ? port->peer : port->last_peer;
}

/* The same, or else the far end that the port had in `old`, a fabric that may be NULL. */
struct port *port_far_end_since(const struct port *port, const struct fabric *old);

/* True for exactly one end of each cable: the switch, if only one end is a switch. */
bool is_first_end(const struct port *port);
/* A switch's built-in SHARP engine, which looks like an adapter on its last port. */
bool is_aggregation_node(const struct node *node);
bool is_aggregation_link(const struct port *port);   /* at either end of the link to one */
const char *node_type_word(const struct node *node); /* "switch", "ca" or "router" */
/* Whether an SM has been at work on our switch, whatever the state of our own port. */
bool has_active_link_nearby(const struct fabric *fabric);
/* Where our port, or else our switch, says that the master SM is; or NULL. */
struct port *master_sm_port(struct fabric *fabric);

/* The end that is further from Active, which speaks for the cable. */
const struct port *lesser_end(const struct port *port);
/* Whether either end is known to be short of Active, so that the cable carries no data. */
bool cable_is_inactive(const struct port *port);
