#include "live/path_sl.h"

#include "fabric/port.h"
#include "live/backoff.h"
#include "live/sa.h"
#include "live/state.h"
#include "mad/bits.h"

#define REROUTING_US (10 * SECOND) /* how long the SM may take to follow a change */
#define SHORTEST_LIFE_US (60 * SECOND)
#define LONGEST_LIFE_US (600 * SECOND)

/* Paths are asked for singly up to a share of the nodes, within these bounds; then all at once. */
enum { FEWEST_SINGLE_QUERIES = 2, MOST_SINGLE_QUERIES = 16, NODES_A_SINGLE_QUERY = 4 };
enum { LIDS_A_BLOCK = 256 };

struct path_sl {
	int64_t learnt_us;	 /* when the SA last answered, even with no path; 0 if never */
	int64_t silent_since_us; /* 0 while the agents at this LID answer */
	uint16_t lid;
	uint8_t sl;
	bool is_awaited;
};

struct path_sls {
	struct path_sl *blocks[FIRST_MULTICAST_LID / LIDS_A_BLOCK];
	struct lane lane;
	unsigned queries;	 /* queued or in flight */
	unsigned single_queries; /* since the latest table */
	bool awaits_table;
	int64_t table_us; /* when the SA last answered for all paths; 0 if never */

	bool sa_is_slow;	    /* so nothing waits for it */
	int64_t pause_us, retry_us; /* after it has failed to answer */

	bool any_sl_is_set;  /* if not, the routing engine makes no use of SLs */
	uint64_t revision;   /* of the fabric, when last looked at */
	int64_t changed_us;  /* when that was seen to rise */
	int own_lid, sm_lid; /* when last looked at */
	int64_t moved_us;    /* when either was seen to change */
};

/* NULL until a GMP has been wanted. */
static struct path_sls *
paths_of(const struct fabric *fabric)
{
	return fabric->live ? fabric->live->path_sls : NULL;
}

static struct path_sl *
find(const struct fabric *fabric, unsigned lid)
{
	if (!paths_of(fabric) || !is_unicast_lid(lid))
		return NULL;

	struct path_sl *block = paths_of(fabric)->blocks[lid / LIDS_A_BLOCK];

	return block ? &block[lid % LIDS_A_BLOCK] : NULL;
}

static struct path_sl *
find_or_add(struct fabric *fabric, unsigned lid)
{
	struct path_sl **block = &paths_of(fabric)->blocks[lid / LIDS_A_BLOCK];

	if (!*block)
		*block = arena_alloc(&fabric->arena, LIDS_A_BLOCK * sizeof **block);

	struct path_sl *path = &(*block)[lid % LIDS_A_BLOCK];

	path->lid = (uint16_t)lid;
	return path;
}

uint8_t
path_sl_of(const struct fabric *fabric, unsigned lid)
{
	const struct path_sl *path = find(fabric, lid);

	return path ? path->sl : 0;
}

unsigned
path_sl_unawaited(const struct fabric *fabric)
{
	const struct path_sls *all = paths_of(fabric);

	return all && all->sa_is_slow ? all->queries : 0;
}

void
path_sl_follow(struct fabric *fabric, unsigned lid, const struct answer *answer)
{
	struct path_sl *path = find(fabric, lid);

	if (!path || answer->outcome == OUTCOME_UNSENT)
		return;
	if (answer->outcome != OUTCOME_TIMED_OUT)
		path->silent_since_us = 0;
	else if (!path->silent_since_us)
		path->silent_since_us = answer->at_us;
}

static void
store(struct fabric *fabric, const uint8_t *record, int64_t now_us)
{
	unsigned lid = (unsigned)bits_get(record, PATH_RECORD_DLID);
	uint8_t sl = (uint8_t)bits_get(record, PATH_RECORD_SL);

	if (!is_unicast_lid(lid) ||
	    (int)bits_get(record, PATH_RECORD_SLID) != paths_of(fabric)->own_lid)
		return;

	struct path_sl *path = find_or_add(fabric, lid);

	/* The old SL may be why the node was silent. */
	if (sl != path->sl && path->silent_since_us) {
		struct port *port = fabric_port_by_lid(fabric, lid);

		if (port)
			backoff_forget(port->node);
	}
	path->sl = sl;
	path->learnt_us = now_us;
	paths_of(fabric)->any_sl_is_set |= sl != 0;
}

static void
store_all(struct fabric *fabric, const struct question *question, const struct answer *answer)
{
	size_t stride = question->whole_table ? answer->record_size : answer->size;

	if (answer->outcome != OUTCOME_ANSWERED || stride < PATH_RECORD_SIZE)
		return;
	for (size_t at = 0; at + PATH_RECORD_SIZE <= answer->size; at += stride)
		store(fabric, answer->data + at, answer->at_us);
}

/* A port that the table leaves out has no path, and asking for it alone would give none. */
static void
note_table(struct fabric *fabric, int64_t now_us)
{
	paths_of(fabric)->table_us = now_us;
	paths_of(fabric)->single_queries = 0;
	each_node (node, fabric) {
		each_port (port, node) {
			if (is_unicast_lid(port_lid(port)))
				find_or_add(fabric, (unsigned)port_lid(port))->learnt_us = now_us;
		}
	}
}

static void
pause_asking(struct path_sls *all, int64_t now_us)
{
	all->sa_is_slow = true;
	if (now_us < all->retry_us)
		return;
	all->pause_us = MIN(MAX(2 * all->pause_us, REROUTING_US), LONGEST_LIFE_US);
	all->retry_us = now_us + all->pause_us;
}

/* In these, `path` is the one that was asked for, or NULL for the table of all. */
static void
end_query(struct fabric *fabric, struct path_sl *path)
{
	struct path_sls *all = paths_of(fabric);

	if (path)
		path->is_awaited = false;
	else
		all->awaits_table = false;
	all->queries--;
	if (!all->queries || all->sa_is_slow)
		ask_resume_held(fabric);
}

static bool
make_question(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	struct path_sl *path = subject;
	const struct path_sls *all = paths_of(fabric);

	if (fabric->clock() < all->retry_us || (path && all->awaits_table)) {
		end_query(fabric, path);
		return false;
	}
	*question = sa_own_paths_question(fabric, path ? path->lid : 0);
	return true;
}

static void
on_answer(void *owner, void *subject, const struct question *question, const struct answer *answer)
{
	struct fabric *fabric = owner;
	struct path_sl *path = subject;
	struct path_sls *all = paths_of(fabric);

	if (answer->outcome == OUTCOME_TIMED_OUT || answer->outcome == OUTCOME_UNSENT ||
	    answer->status & STATUS_BUSY) {
		pause_asking(all, answer->at_us);
	} else {
		all->sa_is_slow = false;
		all->pause_us = 0;
		store_all(fabric, question, answer);
		if (path)
			path->learnt_us = answer->at_us;
		else
			note_table(fabric, answer->at_us);
	}
	end_query(fabric, path);
}

static void
on_overdue(void *owner, void *subject)
{
	struct fabric *fabric = owner;

	(void)subject;
	paths_of(fabric)->sa_is_slow = true;
	ask_resume_held(fabric);
}

static void
start_query(struct fabric *fabric, struct path_sl *path)
{
	static const struct request_ops ops = { make_question, on_answer, on_overdue };
	struct path_sls *all = paths_of(fabric);

	if (path) {
		path->is_awaited = true;
		all->single_queries++;
	} else {
		all->awaits_table = true;
	}
	all->queries++;
	fabric->asked++;
	scheduler_submit(fabric->scheduler, &all->lane, PRIORITY_URGENT, &ops, fabric, path);
}

static void
follow_fabric(struct fabric *fabric, int64_t now_us)
{
	struct path_sls *all = paths_of(fabric);
	int own_lid = port_lid(fabric->local), sm_lid = port_sm_lid(fabric->local);

	if (all->own_lid && (own_lid != all->own_lid || sm_lid != all->sm_lid)) {
		all->moved_us = now_us;
		all->pause_us = all->retry_us = 0;
	}
	if (all->own_lid && fabric->revision != all->revision)
		all->changed_us = now_us;
	all->own_lid = own_lid;
	all->sm_lid = sm_lid;
	all->revision = fabric->revision;
}

/* Whether the SM may have routed anew, because of something at `event_us`, since it was asked. */
static bool
may_have_rerouted(int64_t event_us, int64_t learnt_us)
{
	return event_us && learnt_us < event_us + REROUTING_US;
}

static bool
is_outdated(const struct path_sls *all, int64_t learnt_us, int64_t now_us)
{
	if (learnt_us < all->moved_us || now_us - learnt_us >= LONGEST_LIFE_US)
		return true;
	return all->any_sl_is_set && may_have_rerouted(all->changed_us, learnt_us) &&
	       now_us - learnt_us >= SHORTEST_LIFE_US;
}

static bool
is_due(const struct path_sls *all, const struct path_sl *path, int64_t now_us)
{
	if (!path->learnt_us || is_outdated(all, path->learnt_us, now_us))
		return true;
	return may_have_rerouted(path->silent_since_us, path->learnt_us) &&
	       now_us - path->learnt_us >= REROUTING_US;
}

static bool
is_table_worthwhile(const struct fabric *fabric, int64_t now_us)
{
	const struct path_sls *all = paths_of(fabric);
	size_t share = fabric->nodes.count / NODES_A_SINGLE_QUERY;
	bool many_were_wanted =
		all->single_queries >= MIN(MAX(share, FEWEST_SINGLE_QUERIES), MOST_SINGLE_QUERIES);

	/* Without a discovery, the fabric may be a thousand times as large as the model. */
	if (!fabric->spreading)
		return false;
	if (!all->table_us)
		return many_were_wanted || fabric->live->is_watched;
	return is_outdated(all, all->table_us, now_us) ||
	       (many_were_wanted && now_us - all->table_us >= REROUTING_US);
}

bool
path_sl_want(struct fabric *fabric, const struct port *port)
{
	if (!sa_exists(fabric) || !is_unicast_lid(port_lid(fabric->local)) ||
	    !is_unicast_lid(port_lid(port)))
		return false;
	if (!paths_of(fabric)) {
		live_state(fabric)->path_sls =
			arena_alloc(&fabric->arena, sizeof *paths_of(fabric));
		paths_of(fabric)->lane.kind = LANE_GMP;
	}

	struct path_sls *all = paths_of(fabric);
	struct path_sl *path = find_or_add(fabric, (unsigned)port_lid(port));
	int64_t now_us = fabric->clock();

	follow_fabric(fabric, now_us);
	if (now_us < all->retry_us || !is_due(all, path, now_us))
		return false;
	if (!all->awaits_table && !path->is_awaited)
		start_query(fabric, is_table_worthwhile(fabric, now_us) ? NULL : path);
	return !path->learnt_us && !all->sa_is_slow;
}
