/*
 * The model: nodes, their ports, and the cables between them. It is the same for a live fabric, a
 * saved one and the demo. Nodes, ports and records stay in place until the fabric is freed.
 */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "fabric/event.h"
#include "fabric/name_map.h"
#include "mad/link.h"
#include "mad/smp.h"
#include "print/look.h"
#include "transport/scheduler.h"

/* Why a port that is up has no peer. */
enum gap {
	GAP_NONE,
	GAP_PROBING,
	GAP_MUTE,
	GAP_TOO_FAR,  /* more than 63 hops away */
	GAP_NONSENSE, /* the reply cannot be true */
};

struct port {
	struct node *node;
	struct port *peer;	/* the far end of the cable, or NULL */
	struct port *last_peer; /* where the cable led before it went down, or NULL */
	struct record *info;	/* PortInfo, perhaps not yet read; or NULL */
	struct meter *meter;	/* NULL until its counters have been read twice */
	const char *label;	/* on the front panel, or NULL */
	uint64_t guid;		/* of an end port; 0 if unknown */
	uint16_t flaps;		/* times that we saw it go down */
	uint8_t number;
	uint8_t gap; /* enum gap */

	/* What discovery and watching keep for themselves. */
	struct rate last_rate;	/* before it went down */
	uint8_t silences;	/* probes in a row that got no reply */
	uint8_t contradictions; /* times that the far end called itself down, yet answered */
	uint8_t falls_told;	/* by the far end's LinkDownedCounter, since this end's was read */
	bool awaits_agent[PRIORITY_COUNT];
	bool probing : 1, was_down : 1, awaits_link_downed : 1;
	bool fall_counted : 1;	/* by LinkDownedCounter, and PortInfo has not been read since */
	bool needs_recheck : 1; /* its cable may have moved; see live/recheck.h */

	bool label_is_by_rule : 1; /* so a label from a file replaces it */
};

/* How long an agent has been silent to one attribute; see live/backoff.h. */
struct backoff {
	const struct attribute *attribute;
	int64_t silent_us, due_us;
	uint8_t port, silences;
	bool is_forbidden, was_told;
};

/* Kept by short_name.c: the forms of `stem` that the node has laid claim to. */
struct name_claims {
	const char *stem; /* NULL if it claims none */
	uint8_t first, last;
};

struct node_lanes {
	struct lane smps, probes, gmps, registers;
};

struct node {
	uint64_t guid;
	enum node_type type;
	uint8_t port_count;
	uint8_t hops;
	bool mute;	   /* it answered once, and no longer does */
	bool lost;	   /* no cable leads to it any more */
	bool absent;	   /* lost, and no part of the fabric at this moment of a recording */
	bool twin;	   /* another node has its GUID; nothing behind it is explored */
	bool suspect;	   /* it, or the way to it, has just failed to answer */
	bool retried;	   /* what it failed to answer has been asked again, by the present route */
	bool spot_checked; /* a cable that the far end found has been probed from here too */
	bool is_full_member;   /* it has answered us while we were a limited member */
	bool has_failed;       /* some request to it has, at some time */
	bool partly_listed;    /* its file may have left out some of its cables */
	bool says_aggregation; /* its description is that of a SHARP aggregation node */
	uint32_t index;	       /* in fabric->nodes */
	uint32_t rank;	       /* by name, as of the latest fabric_sorted() */
	const char *name;      /* mapped name, else description, else GUID; untrusted; never NULL */
	const char *brief_name; /* what people see: short, unique in the fabric, and a TARGET */
	struct name_claims name_claims;
	const char *description; /* as sent; NULL if unknown */
	const char *host;	 /* the word that the adapters of one host share, or NULL */
	struct port *ports;	 /* from 0, which only a switch uses, to port_count */
	struct port *via; /* a switch is reached by leaving through this port of another node */
	VEC(struct record *) records; /* sorted by class, attribute, port and index */
	/* Where the latest searches ended, by the attribute's ID. They are only hints. */
	uint16_t latest_records[8];
	struct node_lanes *lanes; /* NULL unless the fabric can be asked */
	VEC(struct backoff) backoffs;
	int64_t looked_around_us; /* when a fall last had its other links read; see live/aftermath.h
				   */
};

enum source { SOURCE_LIVE, SOURCE_DEMO, SOURCE_FILE, SOURCE_RECORDING };

typedef VEC(struct node *) node_list;

struct fabric {
	enum source source;
	const char *origin;   /* "mlx5_0/1", or the name of the file */
	int64_t taken_us;     /* when a file was made; 0 if unknown */
	const char *partial;  /* a sentence on why the file holds only part of a fabric; or NULL */
	bool may_be_cut;      /* the file would look the same if its last cables were cut off */
	bool saved_from_demo; /* the file is a snapshot of the made-up fabric */
	const char *mad_file; /* a capture, or a log of MADs, that -f gave; or NULL */
	const char *piped_mads; /* its contents, if they cannot be read again; else NULL */
	size_t piped_size;
	struct scheduler *scheduler; /* NULL for a file */
	struct past *past;	     /* NULL unless it is a recording */
	clock_fn *clock;
	const struct name_map *names; /* may be NULL */
	bool skip_mellanox_port_info;

	node_list nodes;    /* in the order found, lost ones included */
	struct port *local; /* where we are, or were, attached; NULL if unknown */
	size_t link_count;
	uint64_t revision; /* rises when nodes, cables, names, LIDs or port states change */
	struct events events;
	int64_t round_us; /* from one reading of a port to the next; 0 unless watched or recorded */
	int64_t baseline_us;	 /* when the counters' baseline was last set; 0 if never */
	VEC(const char *) notes; /* about the source, such as lines that could not be read */
	struct arena arena;

	struct map by_guid, by_port_guid;
	struct map name_claims, rule_labels;
	VEC(struct sa_path *) sa_paths; /* in the arena, in the order asked */
	struct map sa_paths_by_question;
	struct port **by_lid;
	struct shared_bytes *shared_bytes; /* private to record.c; NULL until that needs it */
	VEC(struct node *) sorted;
	bool lids_stale, order_stale;
	struct shape *shape; /* the latest that shape_of() worked out, or NULL */
	void (*release_shape)(struct shape *shape);

	bool spreading;	       /* discovery follows every cable that it meets */
	bool probes_both_ends; /* of every cable between switches, to find every duplicate GUID */
	bool discovered;       /* the first discovery has ended */
	size_t pending_for_discovery;
	uint64_t asked;		     /* requests ever queued */
	struct key_files *key_files; /* may be NULL; the session owns them */
	bool uses_keys;		     /* an M_Key has been given, or found in those files */
	struct live_state *live;     /* private to src/live; NULL until that needs it */
	void (*release_live)(struct live_state *live);
};

/* The fabric takes over the scheduler, which is NULL for a file. */
struct fabric *fabric_new(enum source source, const char *origin, struct scheduler *scheduler,
			  clock_fn *clock, const struct name_map *names);
void fabric_free(struct fabric *fabric);

/* A second node with one GUID becomes a twin. */
struct node *fabric_add_node(struct fabric *fabric, uint64_t guid, enum node_type type,
			     unsigned port_count);
void fabric_set_port_guid(struct fabric *fabric, struct port *port, uint64_t guid);
/* Any cable that either port had before is removed. A port may be its own peer. */
void fabric_link(struct fabric *fabric, struct port *a, struct port *b);
void fabric_unlink(struct fabric *fabric, struct port *port);
void fabric_note(struct fabric *fabric, const char *format, ...) PRINTF_LIKE(2);

/* These return NULL if there is none. A switch's LID and port GUID belong to its port 0. */
struct node *fabric_node(const struct fabric *fabric, uint64_t guid);
struct port *fabric_port_by_guid(const struct fabric *fabric, uint64_t port_guid);
struct port *fabric_port_by_lid(struct fabric *fabric, unsigned lid); /* honours LMC */

/* Every node that is not lost. `break` would leave only the inner of two loops: avoid it. */
#define each_node(node_, fabric) \
	for (size_t node_##_at = 0; node_##_at < (fabric)->nodes.count; node_##_at++) \
		for (struct node * (node_) = (fabric)->nodes.items[node_##_at]; \
		     (node_) && !(node_)->lost; (node_) = NULL)

/* Ports 1 and up. */
#define each_port(port_, owner) \
	for (struct port * (port_) = (owner)->ports + 1; \
	     (port_) <= (owner)->ports + (owner)->port_count; (port_)++)

/* What the source can do: take requests, and change over time, so that counters have rates. */
static inline bool
fabric_can_ask(const struct fabric *fabric)
{
	return fabric->scheduler;
}

static inline bool
fabric_has_rates(const struct fabric *fabric)
{
	return fabric->source != SOURCE_FILE;
}

/* Whether its requests leave by a real port, whose name is `origin`. */
static inline bool
fabric_has_adapter(const struct fabric *fabric)
{
	return fabric->source == SOURCE_LIVE;
}

/* Whether what the fabric lacks may only be missing from its file. */
static inline bool
fabric_may_lack_parts(const struct fabric *fabric)
{
	return fabric->partial || fabric->may_be_cut;
}

/* Whether it is the demo, or a snapshot or a recording of that. */
static inline bool
fabric_is_made_up(const struct fabric *fabric)
{
	return fabric->source == SOURCE_DEMO || fabric->saved_from_demo;
}

/* The moment that the model shows; 0 for a file that does not say. */
static inline int64_t
fabric_now(const struct fabric *fabric)
{
	return fabric_can_ask(fabric) ? fabric->clock() : fabric->taken_us;
}

static inline bool
is_switch(const struct node *node)
{
	return node->type == NODE_SWITCH;
}

static inline struct jump
jump_to_node(const struct node *node)
{
	return (struct jump){ JUMP_NODE, 0, .id = node->guid };
}

static inline struct jump
jump_to_port(const struct port *port)
{
	return (struct jump){ JUMP_PORT, port->number, .id = port->node->guid };
}

typedef VEC(struct port *) port_list;
