#include "diagnose/checks/checks.h"
#include "diagnose/checks/falls.h"
#include "fabric/names.h"

/* The managers come first, since a missing one explains much else. The planes and causes go
 * over what the others have found. */
static const struct check *const checks[] = {
	&manager_check,	 &identity_check,   &link_check,   &rate_check,	  &error_check,
	&physical_check, &congestion_check, &uplink_check, &host_check,	  &rail_check,
	&plane_check,	 &absence_check,    &cause_check,  &outage_check, &coverage_check,
};

struct checkup *
checkup_new(struct fabric *fabric, const struct thresholds *thresholds, bool watching)
{
	struct checkup *checkup = xcalloc(1, sizeof *checkup);

	*checkup = (struct checkup){ fabric, thresholds, watching, .node_count = 0 };
	return checkup;
}

void
checkup_set_scope(struct checkup *checkup, const struct fabric_scope *scope)
{
	checkup->findings.scope = scope;
}

void
checkup_limit_to_cables(struct checkup *checkup)
{
	checkup->only_cables = true;
}

static void
drop_check_state(struct checkup *checkup)
{
	if (checkup->state && checks[checkup->check]->release)
		checks[checkup->check]->release(checkup->state);
	checkup->state = NULL;
}

static void
reset(struct checkup *checkup)
{
	const struct fabric_scope *scope = checkup->findings.scope;

	drop_check_state(checkup);
	findings_free(&checkup->findings);
	map_free(&checkup->falls_by_port);
	map_free(&checkup->starting_devices);
	arena_free(&checkup->scratch);
	shape_release(checkup->shape);
	*checkup = (struct checkup){ checkup->fabric,
				     checkup->thresholds,
				     checkup->watching,
				     .findings.scope = scope,
				     .only_cables = checkup->only_cables,
				     .node_count = checkup->fabric->nodes.count };
}

/* These find what is missing, which a partial file may only have left out. */
static const char *
name_if_needs_whole(const struct check *check)
{
	if (check == &uplink_check)
		return "missing uplinks";
	if (check == &absence_check)
		return "missing switches";
	if (check == &host_check)
		return "missing adapters";
	if (check == &rail_check)
		return "rails";
	return check == &plane_check ? "planes" : NULL;
}

static void
step(struct checkup *checkup)
{
	const struct check *check = checks[checkup->check];

	if (checkup->only_cables && check != &link_check && check != &rate_check &&
	    check != &error_check && check != &physical_check && check != &coverage_check) {
		checkup->check++;
		return;
	}
	if (fabric_may_lack_parts(checkup->fabric) && name_if_needs_whole(check)) {
		findings_skip(&checkup->findings, name_if_needs_whole(check), false,
			      checkup->fabric->partial ? "The file is partial."
						       : "The file may be cut short.");
		checkup->check++;
		return;
	}
	if (!checkup->state)
		checkup->state = arena_alloc(&checkup->scratch, MAX(check->state_size, 1));
	if (checkup->visit == MOST_VISITS || !check->visits[checkup->visit]) {
		if (check->conclude)
			check->conclude(checkup);
		drop_check_state(checkup);
		checkup->check++;
		checkup->visit = 0;
	} else if (checkup->node == checkup->node_count) {
		checkup->visit++;
		checkup->node = 0;
	} else if (!checkup->sorted[checkup->node++]->lost) {
		check->visits[checkup->visit](checkup, checkup->sorted[checkup->node - 1]);
	}
}

bool
checkup_advance(struct checkup *checkup, struct time_slice slice, struct findings *findings)
{
	if (!checkup->shape || checkup->node_count != checkup->fabric->nodes.count) {
		/* Only once, since a fabric that keeps changing would undo each part. */
		if (!checkup->gave_way && !shape_advance(checkup->fabric, slice)) {
			checkup->gave_way = true;
			return false;
		}
		reset(checkup);
		checkup->shape = shape_hold(checkup->fabric);
		/* A copy, since a renaming in mid-pass would sort the fabric's own again. */
		checkup->sorted = arena_copy(&checkup->scratch, fabric_sorted(checkup->fabric),
					     checkup->node_count * sizeof *checkup->sorted);
		falls_prepare(checkup);
	}
	while (checkup->check < COUNT(checks)) {
		step(checkup);
		if (slice_is_over(slice))
			return false;
	}
	*findings = checkup->findings;
	findings->scope = NULL;
	checkup->findings = (struct findings){ 0 };
	return true;
}

void
checkup_free(struct checkup *checkup)
{
	if (checkup)
		reset(checkup);
	free(checkup);
}

void *
checkup_per_node(struct checkup *checkup, void *array, size_t size)
{
	return array ? array : arena_alloc(&checkup->scratch, checkup->node_count * size);
}
