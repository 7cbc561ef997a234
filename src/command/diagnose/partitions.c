/* `partitions`: their members by name, and whether two hosts can talk. */
#include "diagnose/partitions.h"

#include <string.h>

#include "base/parse.h"
#include "base/slice.h"
#include "command/diagnose/can_talk.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/gaps.h"
#include "job/read/read_nodes.h"
#include "live/blocks.h"

enum { LONGEST_LIST = 300 };

#define NO_KEYS_IN_FILE "this file holds no P_Key tables; a snapshot from `save` does"

struct membership {
	struct port *port;
	uint16_t key;
};

typedef VEC(struct membership) membership_list;

struct listing {
	node_list adapters;
	struct node_progress progress;
	size_t counted; /* how many of the adapters are in `partitions` */
	struct partitions partitions;
	VEC(const char *) names; /* of each partition's members */
};

static void
free_listing(void *state)
{
	struct listing *listing = state;

	vec_free(&listing->adapters);
	vec_free(&listing->names);
	partitions_free(&listing->partitions);
	free(listing);
}

static void
row_pkey(struct row *row, unsigned key)
{
	row_printf(row, "0x%04x", key & PKEY_BASE);
	if ((key & PKEY_BASE) == PKEY_BASE)
		row_show(row, "0x%04x (default)", PKEY_BASE);
}

static void
fill_membership(const struct table *table, size_t index, struct row *row)
{
	const struct membership *membership = (struct membership *)table->context + index;

	row_pkey(row, membership->key);
	row_end(row, membership->port);
	row_string(row, membership->key & PKEY_FULL ? "full" : "limited");
	row->jump = jump_to_port(membership->port);
}

static void
add_memberships(struct report *report, membership_list *memberships, const char *if_none)
{
	static const struct column columns[] = {
		{ "pkey", "P_Key", 0 },
		END_COLUMNS("", "Member", 0),
		{ "membership", "Membership", 0 },
	};

	report_table(report, (struct table){ .key = "members",
					     .empty = if_none,
					     COLUMNS(columns),
					     ROWS_KEPT(report, memberships),
					     .fill = fill_membership });
}

static void
add_members(struct report *report, const struct partition *partition)
{
	membership_list members = { 0 };

	if (partition) {
		vec_each (port, &partition->full)
			vec_push(&members,
				 (struct membership){ *port, partition->base | PKEY_FULL });
		vec_each (port, &partition->limited)
			vec_push(&members, (struct membership){ *port, partition->base });
	}
	add_memberships(report, &members, "No adapter has that P_Key.");
}

static bool
open_partition(const struct table *table, size_t index, struct report *out, struct error *err)
{
	const struct listing *listing = table->context;
	const struct partition *partition = listing->partitions.list.items[index];

	(void)err;
	out->title = arena_printf(&out->arena, "Partition 0x%04x", partition->base);
	add_members(out, partition);
	return true;
}

static void
fill_partition(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	const struct partition *partition = listing->partitions.list.items[index];

	row_pkey(row, partition->base);
	row_ends(row, &partition->full);
	row_ends(row, &partition->limited);
	text_add(&row->detail, listing->names.items[index]);
	row->id = partition->base;
}

static void
name_members(struct job *job, struct listing *listing, const struct partition *partition,
	     size_t most_bytes)
{
	struct text names = { 0 };

	if (partition->full.count)
		text_printf(&names, "Full: %s.",
			    host_list_in(&job->arena, &partition->full, most_bytes));
	else if (job->session->settings.scope)
		text_add(&names, "No adapter in the scope is a full member.");
	else
		text_add(&names, "No adapter is a full member, so none can talk to another.");
	if (partition->limited.count)
		text_printf(&names, " Limited: %s.",
			    host_list_in(&job->arena, &partition->limited, most_bytes));
	vec_push(&listing->names, arena_take(&job->arena, &names));
}

static void
want_keys(void *fabric, struct node *node, struct need *need)
{
	each_port (port, node)
		if (port->peer)
			blocks_want(fabric, port, &pkey_table, need);
}

static struct listing *
listing_of(struct job *job)
{
	if (job->state)
		return job->state;

	struct listing *listing = job_state(job, sizeof *listing, free_listing);

	fabric_list(job->fabric, false, &listing->adapters);
	vec_keep(node, &listing->adapters, in_scope(job->session, *node));
	return listing;
}

static enum run
read_partitions(struct job *job, struct listing *listing)
{
	struct partitions *partitions = &listing->partitions;
	size_t most_bytes = job_option(job, "all") ? SIZE_MAX / 2 : LONGEST_LIST;
	struct time_slice slice = slice_begin();
	enum run result = read_nodes(job, &listing->progress, &listing->adapters, want_keys,
				     job->fabric, "P_Keys");

	if (result != RUN_DONE)
		return result;
	while (listing->counted < listing->adapters.count) {
		each_port (port, listing->adapters.items[listing->counted])
			if (port->peer)
				partitions_add(partitions, job->fabric, port);
		if (++listing->counted == listing->adapters.count)
			partitions_sort(partitions);
		if (slice_is_over(slice))
			return RUN_BUSY;
	}
	while (listing->names.count < partitions->list.count) {
		name_members(job, listing, partitions->list.items[listing->names.count],
			     most_bytes);
		if (slice_is_over(slice))
			return RUN_BUSY;
	}
	return RUN_DONE;
}

/* A `base` of 0 stands for all. */
static enum run
list_partitions(struct job *job, unsigned base)
{
	static const struct column columns[] = {
		{ "pkey", "P_Key", 0 },
		{ "full", "Full", COLUMN_RIGHT | COLUMN_ENDS },
		{ "limited", "Limited", COLUMN_RIGHT | COLUMN_ENDS },
	};
	struct listing *listing = listing_of(job);
	const struct partitions *partitions = &listing->partitions;
	enum run result = read_partitions(job, listing);

	if (result != RUN_DONE)
		return result;
	if (!fabric_can_ask(job->fabric) && !partitions->read)
		return job_fail(job, ERROR_NOT_IN_FILE, NO_KEYS_IN_FILE);
	if (base)
		add_members(&job->report, map_get(&partitions->by_base, base));
	else
		report_table(&job->report, (struct table){ .key = "partitions",
							   .empty = "No adapter has a P_Key.",
							   COLUMNS(columns),
							   .row_count = partitions->list.count,
							   .context = listing,
							   .fill = fill_partition,
							   .open = open_partition });
	if (partitions->unread)
		report_partial(&job->report, "the P_Keys of %s port%s are not all known",
			       format_count(partitions->unread).text, plural(partitions->unread));
	job_report_gaps(job);
	return job_conclude(job);
}

static enum run
read_host(struct job *job, const char *word, port_keys_list *host, membership_list *memberships)
{
	port_list ports = { 0 };
	enum run result = job_end_ports(job, word, &ports);

	job->omits_scope_note = true;
	vec_each (port, &ports)
		port_keys_add(host, job->fabric, *port, &job->need);
	vec_each (keys, host)
		vec_each (key, &keys->own)
			vec_push(memberships, (struct membership){ keys->port, *key });
	vec_free(&ports);
	return result;
}

static enum run
list_memberships(struct job *job)
{
	port_keys_list hosts[2] = { 0 };
	membership_list memberships = { 0 };
	enum run result = RUN_DONE;

	if (!job->need.since_us && job_is_renewed(job))
		job->need.since_us = fabric_now(job->fabric);
	for (size_t i = 0; result == RUN_DONE && job_argument(job, i); i++)
		result = read_host(job, job_argument(job, i), &hosts[i], &memberships);
	if (result == RUN_DONE && !fabric_can_ask(job->fabric) && !memberships.count)
		result = job_fail(job, ERROR_NOT_IN_FILE, NO_KEYS_IN_FILE);
	if (result == RUN_DONE && hosts[1].count && !job->need.waiting)
		can_talk_report(job, &hosts[0], &hosts[1]);
	add_memberships(&job->report, &memberships, "No P_Key is known.");
	for (size_t i = 0; i < COUNT(hosts); i++)
		port_keys_free(&hosts[i]);
	return result == RUN_DONE ? job_conclude(job) : result;
}

static enum run
run_partitions(struct job *job)
{
	const char *word = job_argument(job, 0);
	uint64_t key;

	if (!word)
		return list_partitions(job, 0);
	if (job_argument(job, 1) || strncmp(word, "0x", 2) || !parse_number(word, UINT16_MAX, &key))
		return list_memberships(job);
	if (!(key & PKEY_BASE))
		return job_fail(job, ERROR_INPUT, "%s is no P_Key: it marks an unused entry", word);
	return list_partitions(job, key & PKEY_BASE);
}

const struct command partitions_command = {
	.name = "partitions",
	.usage = "[P_KEY | TARGET [TARGET]]",
	.summary = "who is in each; whether two hosts can talk",
	.details = "Reads the adapters' own P_Key tables, so it needs no subnet manager. A P_KEY, "
		   "such as 0x8010, lists its members; one TARGET lists its partitions; two tell "
		   "whether they can talk, by their P_Keys and by the route, SL and VLs between "
		   "them. Write a LID in hex as lid:0x10.",
	.diags_command = "smpquery pkeys LID",
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL }, { COMPLETE_TARGET, NULL } },

	.needs = NEEDS_TOPOLOGY,
	.follows_scope = true,
	.run = run_partitions,
};
