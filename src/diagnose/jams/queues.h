/* The ports that wait or are full, and which of them may be waiting for which. */
#pragma once

#include "shape/shape.h"

typedef VEC(struct queue *) queue_list;

struct queue {
	struct port *port;
	double ticks;	/* of PortXmitWait, a second */
	double stalled; /* the share of time; negative if unknown */
	double weight;	/* the same, or else a rough stand-in that is never shown or judged */
	bool is_full;	/* a switch port that is busy sending, so that it waits for nobody */

	uint64_t exits[4]; /* the ports of the next switch that its packets are routed to */
	bool is_routed;	   /* `exits` is known */
	bool is_entered;   /* some route was followed through it */

	/* For jams.c. */
	queue_list causes, victims;
	queue_list passed_over; /* full links that it may wait for, were its routes known */
	bool is_guessed;	/* it has no routes, and several ports to wait for */
	unsigned feeders;	/* the waiting ports that may send through it */
	bool is_root, has_root, is_suspect;
	double worst_stalled, worst_ticks; /* here, or at any port that it holds up */
	unsigned visit;			   /* the latest walk that came by */
};

struct queues { /* all zeroes is empty */
	struct fabric *fabric;
	queue_list all;
	struct map by_port, routed_switches;
	struct arena arena;
};

/* Whether it waits more than any busy port does. */
bool port_waits(const struct port *port);

/* Call each of these three for every node, before the next for any. */
void queues_measure(struct queues *queues, struct fabric *fabric, struct node *node);
void queues_route_from_hosts(struct queues *queues, struct node *node);
void queues_route_the_rest(struct queues *queues, struct node *node);

/* NULL if the port neither waits nor is full. */
struct queue *queue_at(const struct queues *queues, const struct port *port);
/* Whether the packets that wait in `queue` may leave the next switch by `exit`. */
bool queue_leads_to(const struct queue *queue, const struct port *exit, const struct shape *shape);
void queues_free(struct queues *queues);
