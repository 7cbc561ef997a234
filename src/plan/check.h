/* The fabric against a plan: what became of each cable, and what mends it. */
#pragma once

#include "fabric/scope/scope.h"
#include "plan/match.h"

enum cable_status { CABLE_OK, CABLE_MISSING, CABLE_WRONG, CABLE_UNPLANNED, CABLE_STATUS_COUNT };

/* A device that is absent or cannot be matched, which accounts for several cables. */
struct absence {
	VEC(const struct verdict *) cables;
	const struct plan_end *end; /* the first that names it */
	enum match_result result;
	const char *message;
};

struct verdict {
	enum cable_status status;
	bool in_scope, is_fault;
	bool is_certain; /* else something is plugged in, and its name does not tell what */
	bool has_remark; /* it is right, and the message says more than that */
	const struct planned_cable *planned; /* NULL if unplanned */
	const struct planned_cable *rival;   /* takes one of the same ports, or NULL */
	struct match ends[2];
	struct port *found;	 /* an end of the cable that is there for it, or NULL */
	size_t kept;		 /* if it is wrong: the end at which `found` is, as it should be */
	struct absence *absence; /* or NULL */
	const char *message;
};

struct plan_check {			   /* all zeroes is empty */
	VEC(struct verdict) verdicts;	   /* in the plan's order, and then the unplanned */
	contradiction_list contradictions; /* the plan's, and those that only the fabric shows */
	size_t beyond_plan; /* cables that are not listed, as the plan does not reach them */
	struct matcher matcher;
	struct map planned_at; /* a verdict, by its ports */
	struct map devices;    /* struct planned_device, by matcher_device() */
	VEC(struct absence *) absences;
	struct arena arena;
};

struct planned_device {
	const char *place;	   /* the first that the plan gives, or NULL */
	size_t planned, unplanned; /* of its cables */
};

struct plan_scope { /* NULLs for the whole fabric */
	const struct fabric_scope *members;
	const struct filter *filter; /* it also names devices that are absent */
};

/* The result holds until the fabric changes. */
void plan_check(struct plan_check *check, const struct plan *plan, struct fabric *fabric,
		struct plan_scope scope);
void plan_check_free(struct plan_check *check);

/* NULL if the plan has no cable in that port, or does not name that node's device. */
const struct verdict *check_planned_at(const struct plan_check *check, const struct port *port);
/* The other row, if two cables lie each where the other belongs; else NULL. */
const struct verdict *check_swap_partner(const struct plan_check *check,
					 const struct verdict *verdict);
struct planned_device *check_device(const struct plan_check *check, const struct node *node);
