#include "diagnose/diff/diff_scope.h"

#include "fabric/scope/scope.h"

static bool
has_end_in(const struct change *change, const struct fabric *fabric,
	   const struct fabric_scope *scope)
{
	for (const struct change_end *end = change->ends; end < change->ends + change->end_count;
	     end++) {
		const struct node *node = fabric_node(fabric, end->guid);

		if (node && end->port <= node->port_count &&
		    scope_has_port(scope, &node->ports[MAX(end->port, 0)]))
			return true;
	}
	return !change->end_count;
}

bool
changes_keep_in_scope(struct changes *changes, struct fabric *old, struct fabric *now,
		      const char *words, struct text *missing, struct error *err)
{
	if (!words)
		return true;

	struct filter *of_now = filter_new(now, words, err);
	struct filter *of_old = of_now ? filter_new(old, words, err) : NULL;
	bool ok = of_old;

	if (ok) {
		struct fabric_scope *in_old = scope_new(old, of_old),
				    *in_now = scope_new(now, of_now);

		vec_keep(change, &changes->list,
			 has_end_in(change, old, in_old) || has_end_in(change, now, in_now));
		map_free(&changes->by_place);
		filter_look_in(of_old, now);
		filter_add_missing(of_old, missing);
		scope_free(in_old);
		scope_free(in_now);
	}
	filter_free(of_old);
	filter_free(of_now);
	return ok;
}
