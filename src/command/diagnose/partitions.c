/* `partitions`: their members by name, and whether two hosts can talk. */
#include "diagnose/partitions.h"

#include <string.h>

#include "base/parse.h"
#include "base/slice.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/read_nodes.h"
#include "live/blocks.h"

enum { LONGEST_LIST = 300 };

#define NO_KEYS_IN_FILE "this file holds no P_Key tables; a snapshot from `save` does"

struct membership {
	struct port *port;
	uint16_t key;
};

typedef VEC(struct membership) membership_list;

struct census {
	node_list adapters;
	struct node_progress progress;
	size_t counted; /* adapters */
	struct partitions partitions;
	VEC(const char *) names; /* of each partition's members */
	const struct job *job;
};

static void
free_census(void *state)
{
	struct census *census = state;

	vec_free(&census->adapters);
	vec_free(&census->names);
	partitions_free(&census->partitions);
	free(census);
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
	const struct census *census = table->context;
	const struct partition *partition = census->partitions.list.items[index];

	(void)err;
	out->title = arena_printf(&out->arena, "Partition 0x%04x", partition->base);
	add_members(out, partition);
	return true;
}

static void
fill_partition(const struct table *table, size_t index, struct row *row)
{
	const struct census *census = table->context;
	const struct partition *partition = census->partitions.list.items[index];

	row_pkey(row, partition->base);
	row_ends(row, &partition->full, is_for_people(census->job));
	row_show(row, "%s", format_count(partition->full.count).text);
	row_ends(row, &partition->limited, is_for_people(census->job));
	row_show(row, "%s", format_count(partition->limited.count).text);
	text_add(&row->detail, census->names.items[index]);
	row->id = partition->base;
}

static void
name_members(struct job *job, struct census *census, const struct partition *partition,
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
	vec_push(&census->names, arena_take(&job->arena, &names));
}

static void
want_keys(void *fabric, struct node *node, struct need *need)
{
	each_port (port, node)
		if (port->peer)
			blocks_want(fabric, port, &pkey_table, need);
}

static struct census *
census_of(struct job *job)
{
	if (job->state)
		return job->state;

	struct census *census = job_state(job, sizeof *census, free_census);

	census->job = job;
	fabric_list(job->fabric, false, &census->adapters);
	vec_keep(node, &census->adapters, in_scope(job->session, *node));
	return census;
}

static enum run
take_census(struct job *job, struct census *census)
{
	struct partitions *partitions = &census->partitions;
	size_t most_bytes = job_option(job, "all") ? SIZE_MAX / 2 : LONGEST_LIST;
	struct time_slice slice = slice_begin();
	enum run result = read_nodes(job, &census->progress, &census->adapters, want_keys,
				     job->fabric, "P_Keys");

	while (result == RUN_DONE && census->counted < census->adapters.count) {
		each_port (port, census->adapters.items[census->counted])
			if (port->peer)
				partitions_add(partitions, job->fabric, port);
		if (++census->counted == census->adapters.count)
			partitions_sort(partitions);
		result = slice_is_over(slice) ? RUN_BUSY : RUN_DONE;
	}
	while (result == RUN_DONE && census->names.count < partitions->list.count) {
		name_members(job, census, partitions->list.items[census->names.count], most_bytes);
		result = slice_is_over(slice) ? RUN_BUSY : RUN_DONE;
	}
	return result;
}

/* A `base` of 0 stands for all. */
static enum run
list_partitions(struct job *job, unsigned base)
{
	static const struct column columns[] = {
		{ "pkey", "P_Key", 0 },
		{ "full", "Full", COLUMN_RIGHT },
		{ "limited", "Limited", COLUMN_RIGHT },
	};
	struct census *census = census_of(job);
	const struct partitions *partitions = &census->partitions;
	enum run result = take_census(job, census);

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
							   .context = census,
							   .fill = fill_partition,
							   .open = open_partition });
	if (partitions->unread)
		report_partial(&job->report, "the P_Keys of %s port%s are not all known",
			       format_count(partitions->unread).text, plural(partitions->unread));
	job_report_gaps(job);
	return job_conclude(job);
}

struct party {
	struct port *port;
	pkey_list keys, allowed; /* its own, and those that its switch lets through */
	bool is_known, is_policed;
};

typedef VEC(struct party) party_list;

static enum run
read_parties(struct job *job, const char *word, party_list *parties, membership_list *memberships)
{
	port_list ports = { 0 };
	enum run result = job_end_ports(job, word, &ports);

	vec_each (port, &ports) {
		struct party party = { .port = *port };

		blocks_want(job->fabric, *port, &pkey_table, &job->need);
		party.is_known = port_pkeys(job->fabric, *port, &party.keys);
		if (is_policed(*port)) {
			blocks_want(job->fabric, (*port)->peer, &pkey_table, &job->need);
			party.is_policed = port_pkeys(job->fabric, (*port)->peer, &party.allowed);
		}
		vec_each (key, &party.keys)
			vec_push(memberships, (struct membership){ *port, *key });
		vec_push(parties, party);
	}
	vec_free(&ports);
	return result;
}

struct verdict {
	bool is_known, share_any;
	pkey_list usable;
	const struct port *blocker; /* a switch port that lacks a key which would do */
};

static void
compare_parties(struct verdict *verdict, const struct party *a, const struct party *b)
{
	verdict->is_known &= a->is_known && b->is_known;
	vec_each (key, &a->keys) {
		uint16_t base = *key & PKEY_BASE, other = pkey_for(&b->keys, base);

		verdict->share_any |= other != 0;
		if (!other || !((*key | other) & PKEY_FULL))
			continue;
		if (a->is_policed && !pkey_for(&a->allowed, base))
			verdict->blocker = a->port->peer;
		else if (b->is_policed && !pkey_for(&b->allowed, base))
			verdict->blocker = b->port->peer;
		else if (!pkey_for(&verdict->usable, base))
			vec_push(&verdict->usable, base);
	}
}

static void
fill_verdict(const struct table *table, size_t index, struct row *row)
{
	const struct verdict *verdict = table->context;
	char digits[8];

	(void)index;
	row_bool_if(row, verdict->usable.count || verdict->is_known, verdict->usable.count);
	row_list(row);
	vec_each (key, &verdict->usable) {
		snprintf(digits, sizeof digits, "0x%04x", *key);
		row_list_string(row, digits);
	}
}

static void
tell_verdict(struct job *job, const struct verdict *verdict)
{
	struct report *report = &job->report;
	struct text keys = { 0 };

	vec_each (key, &verdict->usable) {
		text_separate(&keys, ", ");
		text_printf(&keys, "0x%04x", *key);
	}
	if (keys.length)
		report_line(report, TONE_GOOD, "They can talk, in partition%s %s.",
			    plural(verdict->usable.count), keys.data);
	else if (!verdict->is_known)
		report_line(report, TONE_WARNING, "Whether they can talk is unknown.");
	else if (verdict->blocker)
		report_line(report, TONE_ERROR,
			    "They cannot talk: %s enforces partitions, and lacks their P_Key.",
			    port_phrase(verdict->blocker).text);
	else
		report_line(report, TONE_ERROR, "They cannot talk: %s.",
			    verdict->share_any ? "both are limited members of all that they share"
					       : "they share no partition");
	text_free(&keys);
}

static void
add_verdict(struct job *job, const party_list *sides)
{
	static const struct column columns[] = { { "can_talk", NULL, 0 }, { "shared", NULL, 0 } };
	struct verdict *verdict = arena_alloc(&job->report.arena, sizeof *verdict);

	verdict->is_known = true;
	vec_each (a, &sides[0])
		vec_each (b, &sides[1])
			compare_parties(verdict, a, b);
	verdict->usable.items = report_keep(&job->report, &verdict->usable);
	if (is_for_people(job))
		tell_verdict(job, verdict);
	else
		report_facts(&job->report, (struct table){ .key = "",
							   COLUMNS(columns),
							   .context = verdict,
							   .fill = fill_verdict });
}

static enum run
list_memberships(struct job *job)
{
	party_list sides[2] = { 0 };
	membership_list memberships = { 0 };
	enum run result = RUN_DONE;

	if (!job->need.since_us && job_is_renewed(job))
		job->need.since_us = fabric_now(job->fabric);
	for (size_t i = 0; result == RUN_DONE && job_argument(job, i); i++)
		result = read_parties(job, job_argument(job, i), &sides[i], &memberships);
	if (result == RUN_DONE && !fabric_can_ask(job->fabric) && !memberships.count)
		result = job_fail(job, ERROR_NOT_IN_FILE, NO_KEYS_IN_FILE);
	if (result == RUN_DONE && sides[1].count && !job->need.waiting)
		add_verdict(job, sides);
	add_memberships(&job->report, &memberships, "No P_Key is known.");
	for (size_t i = 0; i < COUNT(sides); i++) {
		vec_each (party, &sides[i]) {
			vec_free(&party->keys);
			vec_free(&party->allowed);
		}
		vec_free(&sides[i]);
	}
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
		   "whether they can talk. Write a LID in hex as lid:0x10.",
	.diags_command = "smpquery pkeys LID",
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL }, { COMPLETE_TARGET, NULL } },
	.options = all_option,
	.needs = NEEDS_TOPOLOGY,
	.run = run_partitions,
};
