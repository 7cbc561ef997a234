/* Finding the port that a plan means: by name, host word, label and director blade. */
#pragma once

#include "base/text_map.h"
#include "plan/plan.h"
#include "shape/shape.h"

struct matcher {
	struct fabric *fabric;
	struct shape *shape;  /* held, since rows are matched again whenever they are drawn */
	struct port ***peers; /* by node index and port number, as they were then; in the arena */
	const struct map *adapter_names; /* may be NULL */
	struct text_map by_name;
	struct arena arena;
	bool assumed_quantum_3; /* a label was read by a rule that is not confirmed */
};

enum match_result {
	MATCHED,
	NO_DEVICE,
	NO_ADAPTER, /* the host is there, without an adapter of that name */
	NO_CHIP,    /* the director is there, without that blade */
	NO_PORT,    /* the switch is there, and has no such port */
	AMBIGUOUS,
};

struct match {
	enum match_result result;
	struct node *node; /* one of the device's; NULL for NO_DEVICE and AMBIGUOUS */
	struct port *port; /* only if MATCHED; the one that stands for all planes */
};

/* It holds until the fabric changes. */
void matcher_open(struct matcher *matcher, struct fabric *fabric, const struct map *adapter_names);
void matcher_close(struct matcher *matcher);
struct match matcher_find(struct matcher *matcher, const struct plan_end *end);

/* The same for all chips of a box, and for all adapters of a host. */
const void *matcher_device(const struct matcher *matcher, const struct node *node);
/* The port that stands for the far end of the cable, as of matcher_open(); or NULL. */
struct port *matcher_far_end(const struct matcher *matcher, const struct port *port);
