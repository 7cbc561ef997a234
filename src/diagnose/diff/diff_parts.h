/* The parts of a comparison: the nodes are matched, then their cables, then their contents. */
#pragma once

#include "diagnose/diff/diff.h"

/* One of the two fabrics. The arrays go by node->index. */
struct side {
	struct fabric *fabric;
	struct side *other;
	struct node **match; /* the same node in the other fabric, or its replacement; or NULL */
	bool *replaced;
	bool *told; /* a sentence on its cable has said that the other fabric lacks it */
};

struct comparison {
	struct side old, now;
	struct changes *changes;
};

/* The change stays valid until the next is added. */
struct change *change_add(struct comparison *comparison, enum change_kind kind, enum tone tone,
			  const char *format, ...) PRINTF_LIKE(4);
/* Words the latest change a second time, without its place: see `what` in struct change. */
void change_set_what(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2);
/* These add an end from either side, under the name that the newer fabric has for it, if any. */
struct change_end *change_add_port(struct comparison *comparison, const struct side *side,
				   const struct port *port);
void change_add_node(struct comparison *comparison, const struct side *side,
		     const struct node *node);

/* The node of `fabric` that has this one's GUID, or NULL. */
struct node *same_node(const struct fabric *fabric, const struct node *node);
/* The same port in the other fabric, or NULL. */
struct port *counterpart(const struct side *side, const struct port *port);
/* Whether its fabric knows where the port leads, or that it leads nowhere. */
bool is_cabling_known(const struct port *port);
const char *type_noun(const struct node *node); /* "adapter", "switch" or "router" */

void match_nodes(struct comparison *comparison);
void compare_cables(struct comparison *comparison);
void compare_presence(struct comparison *comparison); /* after compare_cables() */
void compare_identity(struct comparison *comparison, const struct node *old);
void compare_contents(struct comparison *comparison, struct node *old);
void compare_hardware(struct comparison *comparison, const struct node *old);
