/* The places where packets are lost or go round, each with all the LIDs that end there. */
#include "diagnose/finding_spots.h"
#include "diagnose/hosts.h"
#include "diagnose/routing/audit.h"
#include "fabric/names.h"

enum { MOST_LISTED = 4096, LONGEST_LIST = 100 };

struct lid_range {
	uint16_t first, count;
};

struct dead_end {
	struct node *at;
	int out;
	enum fate fate;
	size_t hosts, others, strangers; /* LIDs of hosts, of other ports, and of no port */
	bool loses_traffic, is_used;	 /* hosts' packets come here: for hosts, or for any port */
	unsigned first_lid;
	uint64_t lid_digest; /* of them all, which are too many for an acknowledgement to list */
	VEC(struct lid_range) owned_lids; /* some of them */
	size_t listed;
	port_list loop;
};

static void
list_loop(const struct forwarding *forwarding, const struct switch_table *member, port_list *loop)
{
	uint32_t first = (uint32_t)(member - forwarding->tables), at = first;

	do {
		vec_push(loop, forwarding_decision(forwarding, at).channel->port);
		at = forwarding->nexts[at];
	} while (at != first);
}

static struct dead_end *
dead_end_at(struct audit *audit, const struct decision *decision)
{
	enum fate fate = decision->fate == FATE_FORWARDED ? FATE_LOOP : decision->fate;
	uint64_t at = (uint64_t)(decision->table - audit->forwarding.tables);
	uint64_t key = at << 16 | fate << 8 | (uint8_t)decision->out;
	struct dead_end *end = map_get(&audit->by_place, key);

	if (end)
		return end;
	end = arena_alloc(&audit->findings.arena, sizeof *end);
	*end = (struct dead_end){ decision->table->node, decision->out, fate,
				  .first_lid = audit->forwarding.lid };
	map_put(&audit->by_place, key, end);
	vec_push(&audit->dead_ends, end);
	if (fate == FATE_LOOP)
		list_loop(&audit->forwarding, decision->table, &end->loop);
	return end;
}

static void
list_lid(struct dead_end *end, unsigned lid)
{
	struct lid_range *last = end->owned_lids.count ? vec_last(&end->owned_lids) : NULL;

	if (last && (unsigned)(last->first + last->count) == lid)
		last->count++;
	else
		vec_push(&end->owned_lids, (struct lid_range){ (uint16_t)lid, 1 });
	end->listed++;
}

void
audit_note_dead_end(struct audit *audit, const struct decision *decision, bool used)
{
	const struct forwarding *forwarding = &audit->forwarding;

	/* A LID that no port has is meant to go nowhere, unless its port has just been cut off. */
	if (!forwarding->owner && decision->fate != FATE_DOWN && decision->fate != FATE_FORWARDED)
		return;

	struct dead_end *end = dead_end_at(audit, decision);

	end->hosts += forwarding->to_host;
	if (forwarding->owner && !forwarding->to_host)
		end->others++;
	if (!forwarding->owner)
		end->strangers++;
	end->loses_traffic |= used && forwarding->to_host;
	end->is_used |= used;
	end->lid_digest += audit->lid_hash;
	if (forwarding->owner && is_fault(end->fate) &&
	    (audit->names_all || end->listed < MOST_LISTED))
		list_lid(end, forwarding->lid);
}

static void
explain_owners(struct audit *audit, struct finding *finding, struct dead_end *end)
{
	struct findings *findings = &audit->findings;
	struct text names = { 0 };
	port_list owners = { 0 };

	vec_each (range, &end->owned_lids)
		for (unsigned i = 0; i < range->count; i++)
			vec_push(&owners,
				 fabric_port_by_lid(audit->forwarding.fabric, range->first + i));
	vec_keep(owner, &owners, *owner);
	vec_sort(&owners, compare_by_rank);
	add_host_list(&names, &owners, audit->names_all ? SIZE_MAX / 2 : LONGEST_LIST);
	if (owners.count)
		finding_explain(findings, finding, "%s %s.",
				audit->names_all || owners.count < MOST_LISTED ? "They belong to"
									       : "Some belong to",
				names.data);
	if (end->strangers && !owners.count)
		finding_explain(findings, finding, "No port that can be reached has %s %u.",
				end->strangers == 1 ? "that LID," : "them; the first is",
				end->first_lid);
	if (!end->is_used)
		finding_explain(findings, finding, "No host's packets come this way now.");
	text_free(&names);
	vec_free(&owners);
}

static void
report_fault(struct audit *audit, struct dead_end *end)
{
	struct findings *findings = &audit->findings;
	size_t lids = end->hosts + end->others + end->strangers;
	struct text how = { 0 };

	if (end->fate != FATE_LOOP)
		fate_describe_at(&how, end->fate, end->at, end->out, "it");
	vec_each (port, &end->loop) {
		text_separate(&how, ", then ");
		text_add(&how, port_phrase(*port).text);
	}

	struct finding *finding = finding_add(
		findings, end->fate == FATE_LOOP ? FINDING_FORWARDING_LOOP : FINDING_BLACK_HOLE,
		end->loses_traffic ? SEVERITY_ERROR : SEVERITY_WARNING,
		"packets for %s LID%s %s %s", format_count(lids).text, plural(lids),
		end->fate == FATE_LOOP ? "are caught in a forwarding loop through"
				       : "are lost, since",
		text_string(&how));

	finding->place = end->at->brief_name;
	finding->weight = (double)lids;
	finding_add_part(finding, end->lid_digest);
	vec_each (port, &end->loop)
		finding_add_end(finding, *port);
	if (end->fate != FATE_LOOP && end->out <= end->at->port_count) {
		finding_add_end(finding, &end->at->ports[end->out]);
		if (end->at->ports[end->out].peer)
			finding_add_end(finding, end->at->ports[end->out].peer);
	} else if (end->fate != FATE_LOOP) {
		vec_push(&finding->ends, (struct target){ end->at, NULL });
	}
	explain_owners(audit, finding, end);
	text_free(&how);
}

static void
report_unknown(struct audit *audit, enum fate fate, const char *check)
{
	const struct dead_end *first = NULL;
	struct text reason = { 0 };
	size_t count = 0;

	vec_each (end, &audit->dead_ends)
		if ((*end)->fate == fate && !count++)
			first = *end;
	if (!first)
		return;
	fate_describe(&reason, fate, first->at, first->out);
	findings_skip(&audit->findings, check, true,
		      "At %s place%s, packets could not be followed; for one, %s.",
		      format_count(count).text, plural(count), reason.data);
	text_free(&reason);
}

void
audit_report_dead_ends(struct audit *audit)
{
	struct finding *gaps = NULL;

	vec_each (each, &audit->dead_ends) {
		struct dead_end *end = *each;

		/* Up/down routing leaves these empty on purpose, as from one spine to another. */
		if (end->fate == FATE_NO_ENTRY && !end->is_used) {
			if (!gaps)
				gaps = finding_add(&audit->findings, FINDING_UNUSED_GAPS,
						   SEVERITY_NOTE,
						   "gaps in the forwarding table, which no host's "
						   "packets meet");
			vec_push(&gaps->ends, (struct target){ end->at, NULL });
		} else if (is_fault(end->fate)) {
			report_fault(audit, end);
		}
	}
	if (gaps) {
		gaps->lists_ends = true;
		gaps->key = hash_string(finding_words[gaps->kind].name);
	}
	report_unknown(audit, FATE_UNREAD, "some tables");
	report_unknown(audit, FATE_UNSEEN, "some ports");
}

void
audit_free_dead_ends(struct audit *audit)
{
	vec_each (end, &audit->dead_ends) {
		vec_free(&(*end)->owned_lids);
		vec_free(&(*end)->loop);
	}
	vec_free(&audit->dead_ends);
	map_free(&audit->by_place);
}
