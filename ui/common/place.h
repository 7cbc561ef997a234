/* A place in the Fabric view, to go to or to come back to. */
#pragma once

#include "fabric/fabric.h"

enum group_kind {
	GROUP_FABRIC,
	GROUP_POD,
	GROUP_TIER,
	GROUP_GONE,
	GROUP_HOSTS,
	GROUP_UNNAMED,
	GROUP_AGGREGATION,
	GROUP_ROUTERS
};

/* A heading of the tree. All zeroes is the whole fabric. */
struct tree_group {
	enum group_kind kind;
	unsigned tier, pod; /* 0 for none */
};

struct place {
	struct node *node;
	struct port *port;	 /* NULL for the node as a whole */
	struct tree_group group; /* if there is no node */
	bool opens_node;	 /* so that its ports are listed */
	bool has_page;		 /* else the page stays the one last chosen */
	size_t page;
	bool page_has_focus;
	size_t cursor; /* within the page */
};
