/* What nodes and ports are called, and their order for people. */
#pragma once

#include "fabric/fabric.h"

/* Sets the description from up to 64 untrusted bytes, or NULL, and the name and host with it. */
void node_describe(struct fabric *fabric, struct node *node, const uint8_t *description);

/* Whether it is what the firmware or a fresh system says, rather than a name that someone gave. */
bool is_factory_description(const char *description);

/* One node, or adapters of one host, or chips of one switch. */
bool is_same_machine(const struct node *a, const struct node *b);

struct phrase {
	char text[320];
};

/* "leaf007 port 21", with the front-panel label if there is one. Lives to the statement's end. */
struct phrase port_phrase(const struct port *port);
/* Why a port that is up has no peer: "no reply from the node behind leaf002 port 3". */
struct phrase gap_phrase(const struct port *port);
const char *gap_word(const struct port *port); /* the same, for a narrow column */

/* For qsort, over arrays of pointers: by name, with numbers in their order, then by port. */
int compare_nodes(const void *a, const void *b);
int compare_ports(const void *a, const void *b);

/* All fabric->nodes.count nodes in that order, lost ones too. Valid until the fabric changes. */
struct node *const *fabric_sorted(struct fabric *fabric);

/* Adds the switches, or all the others, that are not lost, in that order. */
void fabric_list(struct fabric *fabric, bool switches, node_list *nodes);
/* Adds the ports of every adapter of the host, in that order. */
void host_ports(struct fabric *fabric, const char *host, port_list *ports);

/* Finds a place. `port` is NULL if the jump is to a whole node. False if there is none. */
bool fabric_locate(struct fabric *fabric, struct jump place, struct node **node,
		   struct port **port);
struct namer fabric_namer(struct fabric *fabric);
