/* `multicast`: the groups, their members, and the tree of each. */
#include "diagnose/multicast.h"

#include <arpa/inet.h>

#include "base/parse.h"
#include "base/slice.h"
#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/read/read_nodes.h"
#include "live/blocks.h"
#include "live/sa.h"
#include "mad/bits.h"

enum { LONGEST_LIST = 200, MOST_GROUPS_SHOWN = 10 };

struct summary {
	const char *members;
	enum flaw flaw;
};

struct multicast {
	struct fabric *fabric;
	unsigned mlid; /* the one that was asked for, or 0 */
	node_list switches;
	struct node_progress progress;
	size_t counted; /* how many of the switches are in `groups` */
	size_t listed;	/* how many groups are in the scope; they come first */
	struct groups groups;
	VEC(struct summary) summaries; /* of each group */
	const struct sa_query *known_to_sa;
};

static void
free_multicast(void *state)
{
	struct multicast *multicast = state;

	vec_free(&multicast->switches);
	vec_free(&multicast->summaries);
	groups_free(&multicast->groups);
	free(multicast);
}

static void
row_flaw(struct row *row, enum flaw flaw, const char *if_none)
{
	row_string(row, flaw_words(flaw));
	if (flaw)
		row_tone(row, TONE_ERROR);
	else
		row_show(row, "%s", if_none);
}

static void
fill_branch(const struct table *table, size_t index, struct row *row)
{
	const struct branch *branch = (struct branch *)table->context + index;
	const struct port *port = branch->port, *far = port->number ? port->peer : port;
	int indent = 2 * (int)branch->depth;

	row_number(row, branch->depth);
	row_end(row, branch->depth ? port : NULL);
	row_end(row, far);
	if (!branch->depth)
		row_string(row, port->node->brief_name);
	else if (!port->number)
		row_printf(row, "%*sport 0: the switch itself", indent, "");
	else
		row_printf(row, "%*sport %u: %s", indent, "", port->number,
			   far ? far->node->brief_name : "?");
	row_flaw(row, branch->flaw, "");
	row->jump = branch->depth ? jump_to_port(port) : jump_to_node(port->node);
}

static void
add_tree(struct report *report, const struct group *group)
{
	static const struct column columns[] = {
		{ "depth", NULL, 0 },	     END_COLUMNS("from.", NULL, 0),
		END_COLUMNS("to.", NULL, 0), { NULL, "Tree", COLUMN_SHRINK },
		{ "flaw", "", 0 },
	};
	branch_list tree = { 0 };

	if (group)
		group_tree(group, &tree);
	report_table(report, (struct table){ .key = "tree",
					     .empty = "No switch forwards that MLID.",
					     COLUMNS(columns),
					     ROWS_KEPT(report, &tree),
					     .fill = fill_branch });
}

static bool
open_group(const struct table *table, size_t index, struct report *out, struct error *err)
{
	const struct group *group = ((struct multicast *)table->context)->groups.list.items[index];

	(void)err;
	out->title = arena_printf(&out->arena, "Multicast group 0x%04x", group->mlid);
	add_tree(out, group);
	return true;
}

/* Several groups may share an MLID; the first stands for them. */
static void
row_mgid(struct row *row, const struct sa_query *query, unsigned mlid)
{
	char address[INET6_ADDRSTRLEN];
	const uint8_t *record;

	for (size_t i = 0; (record = sa_record(query, i)); i++)
		if (bits_get(record, MEMBER_RECORD_MLID) == mlid)
			break;
	row_string(row, record ? inet_ntop(AF_INET6, record, address, sizeof address) : NULL);
}

static void
fill_group(const struct table *table, size_t index, struct row *row)
{
	const struct multicast *multicast = table->context;
	const struct group *group = multicast->groups.list.items[index];

	row_number(row, group->mlid);
	row_show(row, "0x%04x", group->mlid);
	row_mgid(row, multicast->known_to_sa, group->mlid);
	row_ends(row, &group->members);
	row_number(row, group->switches);
	row_flaw(row, multicast->summaries.items[index].flaw,
		 group->switches ? "whole" : "none: only the SA knows it");
	text_add(&row->detail, multicast->summaries.items[index].members);
	row->id = group->mlid;
}

static void
want_table(void *context, struct node *node, struct need *need)
{
	const struct multicast *multicast = context;
	unsigned block = (multicast->mlid - FIRST_MULTICAST_LID) / MLIDS_PER_BLOCK;
	query_list queries = { 0 };

	blocks_list(multicast->fabric, &node->ports[0], &multicast_forwarding_table, need,
		    &queries);
	vec_each (query, &queries)
		if (!multicast->mlid || (query->index & MFT_BLOCK_MASK) == block)
			record_want(multicast->fabric, *query, need);
	vec_free(&queries);
}

static void
summarise(struct job *job, struct multicast *multicast, struct group *group, size_t most_bytes)
{
	branch_list tree = { 0 };

	vec_sort(&group->members, compare_by_rank);
	vec_push(&multicast->summaries,
		 (struct summary){ host_list_in(&job->arena, &group->members, most_bytes),
				   group_tree(group, &tree) });
	vec_free(&tree);
}

/* A group without two members to join has no tree, and so is in no switch's table. */
static enum run
add_groups_of_sa(struct job *job, struct multicast *multicast)
{
	const uint8_t *record;

	multicast->known_to_sa = sa_want_groups(job->fabric, &job->need);
	if (job->need.waiting)
		return RUN_WAITING;
	for (size_t i = 0; (record = sa_record(multicast->known_to_sa, i)); i++)
		if (bits_get(record, MEMBER_RECORD_MLID) >= FIRST_MULTICAST_LID)
			groups_add(&multicast->groups,
				   (unsigned)bits_get(record, MEMBER_RECORD_MLID));
	groups_sort(&multicast->groups);
	return RUN_DONE;
}

/* Only the groups with a member in the scope are listed. Their trees are judged whole. */
static void
put_scope_first(struct job *job, struct multicast *multicast)
{
	const struct fabric_scope *scope = session_scope(job->session);
	struct group **groups = multicast->groups.list.items;

	multicast->listed = 0;
	for (size_t i = 0; i < multicast->groups.list.count; i++) {
		struct group *group = groups[i];
		bool is_listed = !scope;

		vec_each (member, &group->members)
			is_listed = is_listed || scope_has_port(scope, *member);
		if (!is_listed)
			continue;
		groups[i] = groups[multicast->listed];
		groups[multicast->listed++] = group;
	}
}

/* Reads the switches' tables, and gathers the groups that they forward. */
static enum run
read_groups(struct job *job, struct multicast *multicast)
{
	struct time_slice slice = slice_begin();
	enum run result = read_nodes(job, &multicast->progress, &multicast->switches, want_table,
				     multicast, "multicast tables");

	if (result != RUN_DONE)
		return result;
	while (multicast->counted < multicast->switches.count) {
		groups_add_switch(&multicast->groups,
				  multicast->switches.items[multicast->counted++]);
		if (slice_is_over(slice))
			return RUN_BUSY;
	}
	return RUN_DONE;
}

static enum run
summarise_groups(struct job *job, struct multicast *multicast)
{
	size_t most_bytes = job_option(job, "all") ? SIZE_MAX / 2 : LONGEST_LIST;
	struct time_slice slice = slice_begin();

	if (!multicast->summaries.count) {
		if (add_groups_of_sa(job, multicast) == RUN_WAITING)
			return RUN_WAITING;
		put_scope_first(job, multicast);
	}
	while (multicast->summaries.count < multicast->listed) {
		summarise(job, multicast, multicast->groups.list.items[multicast->summaries.count],
			  most_bytes);
		if (slice_is_over(slice))
			return RUN_BUSY;
	}
	return RUN_DONE;
}

/* A summary must not hide that some of the groups which it leaves out are broken. */
static const char *
name_folded_groups(struct arena *arena, const struct multicast *multicast)
{
	size_t flawed = 0;

	for (size_t i = MOST_GROUPS_SHOWN; i < multicast->listed; i++)
		if (multicast->summaries.items[i].flaw != FLAW_NONE)
			flawed++;
	return arena_printf(arena, "groups, %s of them with a flawed tree",
			    format_count(flawed).text);
}

static void
add_groups(struct job *job, struct multicast *multicast)
{
	static const struct column columns[] = {
		{ "mlid", "MLID", 0 },
		{ "mgid", "MGID", COLUMN_SHRINK },
		{ "members", "Members", COLUMN_RIGHT | COLUMN_ENDS },
		{ "switches", "Switches", COLUMN_RIGHT },
		{ "flaw", "Tree", 0 },
	};

	if (multicast->known_to_sa && !multicast->known_to_sa->pending &&
	    multicast->known_to_sa->outcome == OUTCOME_TIMED_OUT)
		report_partial(&job->report, "the SA does not answer, so the MGIDs are unknown%s",
			       sa_silence_hint(job->fabric));
	report_table(&job->report,
		     (struct table){ .key = "groups",
				     .empty = "There is no multicast group.",
				     COLUMNS(columns),
				     .row_count = multicast->listed,
				     .rows_in_summary = MOST_GROUPS_SHOWN,
				     .rows_are = name_folded_groups(&job->report.arena, multicast),
				     .context = multicast,
				     .fill = fill_group,
				     .open = open_group });
	if (multicast->listed) {
		report_line(&job->report, TONE_DIM, "`multicast MLID` shows a group's tree.");
		report_not_for(&job->report, FOR_PANE); /* where Enter does */
	}
}

static enum run
begin(struct job *job)
{
	const char *word = job_argument(job, 0);
	uint64_t mlid = 0;

	if (word && (!parse_number(word, PERMISSIVE_LID - 1, &mlid) || mlid < FIRST_MULTICAST_LID))
		return job_fail(job, ERROR_INPUT,
				"an MLID is a number from 0xc000 to 0xfffe, not \"%.40s\"", word);

	struct multicast *multicast = job_state(job, sizeof *multicast, free_multicast);

	multicast->fabric = job->fabric;
	multicast->mlid = (unsigned)mlid;

	fabric_list(job->fabric, true, &multicast->switches);
	return RUN_BUSY;
}

/* No blocks may also mean that the tables are empty, in which case the file says so. */
static bool
lacks_tables(const struct job *job, const struct multicast *multicast)
{
	return !fabric_can_ask(job->fabric) && !multicast->groups.blocks &&
	       multicast->switches.count &&
	       mft_has_port(multicast->switches.items[0], FIRST_MULTICAST_LID, 0) < 0;
}

static enum run
run_multicast(struct job *job)
{
	struct multicast *multicast = job->state;

	if (!multicast)
		return begin(job);

	enum run result = read_groups(job, multicast);

	if (result == RUN_DONE && !multicast->mlid)
		result = summarise_groups(job, multicast);
	if (result != RUN_DONE)
		return result;
	if (lacks_tables(job, multicast))
		return job_fail(job, ERROR_NOT_IN_FILE,
				"this file holds no multicast tables; a snapshot from `save` does");
	if (multicast->mlid)
		add_tree(&job->report, map_get(&multicast->groups.by_mlid, multicast->mlid));
	else
		add_groups(job, multicast);
	job_report_gaps(job);
	return job_conclude(job);
}

const struct command multicast_command = {
	.name = "multicast",
	.usage = "[MLID]",
	.summary = "groups and their members; one group's tree",
	.details = "Reads the switches' own multicast tables. The MGIDs, and the groups that no "
		   "switch forwards, come from the SA. A member that only sends is in no table, "
		   "and so is not listed.",
	.diags_command = "dump_fts -M; saquery -g",
	.most_arguments = 1,

	.needs = NEEDS_TOPOLOGY,
	.follows_scope = true,
	.run = run_multicast,
};
