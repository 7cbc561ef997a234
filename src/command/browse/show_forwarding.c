/* A switch's forwarding tables, with a name for each destination and each out port. */
#include <string.h>

#include "command/browse/show.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/targets.h"

static void
add_destination(struct row *row, const struct job *job, unsigned lid)
{
	bool is_certain;
	const struct node *node = job_destination(job, lid, &is_certain);

	row_name(row, node);
	if (node)
		row->jump = (struct jump){ JUMP_LID, 0, .id = lid };
	else if (is_certain)
		row_show(row, "no known port has this LID");
}

static void
add_out_port(struct row *row, const struct node *node, unsigned number)
{
	const struct port *port = number <= node->port_count ? &node->ports[number] : NULL;

	row_number(row, number);
	row_name(row, port && port->peer ? port->peer->node : NULL);
	if (!number) {
		row_show(row, "this switch");
	} else if (!port || (!port_is_up(port) && port_state_name(port))) {
		row_show(row, port ? "the port is down" : "there is no such port");
		row_tone(row, TONE_ERROR);
	}
}

/* clang-format off */
#define ROUTE_COLUMNS \
	{ "name", "Destination", COLUMN_SHRINK }, { "port", "Port", COLUMN_RIGHT }, \
	{ "next", "Next hop", COLUMN_SHRINK }
/* clang-format on */

static void
keep_routes(const struct showing *showing, entry_list *entries, unsigned port_bit,
	    unsigned port_bits)
{
	size_t kept = 0;

	vec_each (entry, entries) {
		int64_t port = entry_field(entry, port_bit, port_bits);
		bool valid = showing->attribute != &random_forwarding_table ||
			     entry_field(entry, RFT_VALID) == 1;

		if (valid && port != NO_ROUTE &&
		    (!showing->port_was_chosen || port == showing->port->number))
			entries->items[kept++] = *entry;
	}
	entries->count = kept;
}

static const char *
no_routes(const struct showing *showing)
{
	return showing->port_was_chosen ? "No route leaves by this port."
					: "The table is empty: no subnet manager has set routes.";
}

static void
fill_linear(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	const struct entry *entry = &context->entries[index];

	row_number(row, entry->number);
	add_destination(row, context->job, entry->number);
	add_out_port(row, context->port->node, (unsigned)entry_field(entry, 0, 8));
	row_from_entry(row, entry);
}

void
show_lft(struct showing *showing)
{
	static const struct column columns[] = { { "lid", "LID", COLUMN_RIGHT }, ROUTE_COLUMNS };
	int top = lft_top(showing->port->node);
	int64_t claimed = switch_field(showing->port->node, SWITCH_INFO_LINEAR_TOP);
	entry_list entries = show_list_entries(showing, top < 0 ? -1 : top + 1);

	if (!showing->job->need.waiting)
		job_await_destinations(showing->job, showing->port->node);
	if (claimed > top)
		report_note(&showing->job->report,
			    "LinearFdbTop is %d, beyond what the table can hold; it is read up to "
			    "LID %d",
			    (int)claimed, top);
	keep_routes(showing, &entries, 0, 8);
	/* LID 0 is reserved, whatever the table says of it. */
	if (entries.count && !entries.items[0].number)
		memmove(entries.items, entries.items + 1, --entries.count * sizeof *entries.items);
	show_entries(showing, &entries,
		     (struct table){
			     .empty = no_routes(showing), COLUMNS(columns), .fill = fill_linear });
}

static void
fill_random(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	const struct entry *entry = &context->entries[index];

	row_known(row, entry_field(entry, RFT_LID));
	row_known(row, entry_field(entry, RFT_LMC));
	add_destination(row, context->job, (unsigned)entry_field(entry, RFT_LID));
	add_out_port(row, context->port->node, (unsigned)entry_field(entry, RFT_PORT));
	row_from_entry(row, entry);
}

void
show_rft(struct showing *showing)
{
	static const struct column columns[] = {
		{ "lid", "LID", COLUMN_RIGHT },
		{ "lmc", "LMC", COLUMN_RIGHT },
		ROUTE_COLUMNS,
	};
	entry_list entries = show_list_entries(
		showing, switch_field(showing->port->node, SWITCH_INFO_RANDOM_CAP));

	keep_routes(showing, &entries, RFT_PORT);
	if (entries.count)
		job_await_destinations(showing->job, NULL);
	show_entries(showing, &entries,
		     (struct table){
			     .empty = no_routes(showing), COLUMNS(columns), .fill = fill_random });
}

static void
fill_multicast(const struct table *table, size_t index, struct row *row)
{
	const struct entry_table *context = table->context;
	const struct entry *entry = &context->entries[index];
	struct node *node = context->port->node;
	unsigned mlid = FIRST_MULTICAST_LID + entry->number;

	row_number(row, mlid);
	row_show(row, "0x%04x", mlid);
	row_from_entry(row, entry);
	text_clear(&row->help);
	row_list(row);
	for (unsigned number = 0; number <= node->port_count; number++) {
		const struct port *peer = node->ports[number].peer;

		if (mft_has_port(node, mlid, number) != 1)
			continue;
		row_list_number(row, number);
		if (!peer)
			continue;
		text_add(&row->help, row->help.length ? ", " : "Copies go to ");
		text_add(&row->help, peer->node->brief_name);
	}
}

static int
compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct entry *)a)->number, ((const struct entry *)b)->number);
}

/* One row for each group, whose bytes are those of the first position that has a port of it. */
void
show_mft(struct showing *showing)
{
	static const struct column columns[] = {
		{ "mlid", "MLID", 0 },
		{ "ports", "Ports", COLUMN_SHRINK },
	};
	struct node *node = showing->port->node;
	bool *listed = xcalloc(PERMISSIVE_LID - FIRST_MULTICAST_LID + 1, sizeof *listed);
	entry_list groups = { 0 };

	vec_each (block, &showing->blocks) {
		const struct record *record = record_find(*block);

		for (unsigned at = 0; record && at < MLIDS_PER_BLOCK; at++) {
			struct entry entry = { record, at,
					       (block->index & 0x1ff) * MLIDS_PER_BLOCK + at };
			unsigned mlid = FIRST_MULTICAST_LID + entry.number;
			unsigned first = (block->index >> 28) * PORTS_PER_POSITION;
			bool wanted = false;

			if (listed[entry.number] || entry_field(&entry, 0, 16) <= 0)
				continue;
			for (unsigned port = first; port < first + PORTS_PER_POSITION; port++)
				wanted |= port <= node->port_count &&
					  mft_has_port(node, mlid, port) == 1 &&
					  (!showing->port_was_chosen ||
					   port == showing->port->number);
			if ((listed[entry.number] = wanted))
				vec_push(&groups, entry);
		}
	}
	free(listed);
	vec_sort(&groups, compare_entries);
	show_entries(showing, &groups,
		     (struct table){ .empty = showing->port_was_chosen
						      ? "No multicast group uses this port."
						      : "No multicast group crosses this switch.",
				     COLUMNS(columns),
				     .fill = fill_multicast });
}
