#include "command/mads/decode_list.h"

#include "base/units.h"

struct tree
session_tree(const struct session *session)
{
	return (struct tree){ .show_keys = session->settings.show_keys,
			      .namer = session->fabric ? &session->namer : NULL };
}

void
report_mad(struct report *report, const struct session *session, const struct found *found)
{
	struct tree *tree = &report_tree(report)->tree;

	*tree = session_tree(session);
	decode_found(tree, found);
	report->title = "MAD";
}

void
mad_list_add(struct mad_list *list, const struct found *found, uint64_t request)
{
	struct listed_mad listed = { *found, request };

	/* A paste's bytes stay where they are, but a capture's are gone with the next packet. */
	if (found->packet) {
		listed.found.bytes = arena_copy(&list->arena, found->bytes, found->size);
		if (found->skipped)
			listed.found.skipped =
				arena_copy(&list->arena, found->skipped, found->frame.at);
	}
	vec_push(&list->mads, listed);
	if (request && !list->mads.items[request - 1].partner)
		list->mads.items[request - 1].partner = list->mads.count;
}

/* In a capture it is the packet's number, as in Wireshark. */
static uint64_t
number_of(const struct mad_list *list, size_t index)
{
	uint64_t packet = list->mads.items[index].found.packet;

	return packet ? packet : index + 1;
}

static void
row_endpoint(struct row *row, const struct tree *tree, const struct endpoint *end)
{
	struct text address = { 0 };
	const char *name =
		tree->namer ? tree->namer->short_name(tree->namer->context, endpoint_jump(end))
			    : NULL;

	endpoint_format(&address, end);
	if (address.length)
		row_string(row, address.data);
	else
		row_none(row);
	if (name)
		row_show(row, "%s", name);
	text_free(&address);
}

static void
row_partner(struct row *row, const struct mad_list *list, const struct listed_mad *mad)
{
	enum role role = role_of(&mad->found);

	if (mad->partner) {
		uint64_t number = number_of(list, mad->partner - 1);

		row_number(row, number);
		row_show(row, "%s %llu", role == ROLE_REPLY ? "answers" : "reply is",
			 (unsigned long long)number);
		return;
	}
	row_none(row);
	if (role == ROLE_REQUEST) {
		row_show(row, "no reply");
		row_tone(row, TONE_WARNING);
	}
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	struct mad_list *list = table->context;
	const struct listed_mad *mad = &list->mads.items[index];
	const struct found *found = &mad->found;
	struct tree *tree = &list->tree;

	tree->namer = session_tree(list->session).namer;
	decode_found(tree, found);
	row_number(row, number_of(list, index));
	row_show(row, "%llu", (unsigned long long)number_of(list, index));
	if (found->packet) {
		row_real(row, (double)found->at_us / SECOND);
		row_show(row, "%.6f", (double)found->at_us / SECOND);
	} else {
		row_none(row);
	}
	row_endpoint(row, tree, &found->frame.from);
	row_endpoint(row, tree, &found->frame.to);
	row_partner(row, list, mad);
	row_round_trip(row, found->request_packet ? found->round_trip_us : -1);
	row_summary(row, tree);
	vec_each (note, &tree->notes)
		text_printf(&row->help, " - %s", *note);
}

void
row_round_trip(struct row *row, int64_t us)
{
	if (us < 0) {
		row_none(row);
		return;
	}
	row_number(row, (uint64_t)us);
	row_show(row, "%s", format_seconds((double)us / SECOND).text);
}

void
row_summary(struct row *row, const struct tree *tree)
{
	row_string(row, tree->summary);
	if (tree->is_mad && mad_status(tree->bytes))
		row_tone(row, TONE_ERROR);
	text_add(&row->help, tree->summary);
}

static bool
open_mad(const struct table *table, size_t index, struct report *out, struct error *err)
{
	const struct mad_list *list = table->context;

	(void)err;
	report_mad(out, list->session, &list->mads.items[index].found);
	return true;
}

struct table
mad_list_table(struct mad_list *list)
{
	static const struct column columns[] = {
		{ "number", "No.", COLUMN_RIGHT },
		{ "time", "Time", COLUMN_SECONDS | COLUMN_RIGHT | COLUMN_EXTRA },
		{ "from", "From", COLUMN_EXTRA },
		{ "to", "To", COLUMN_EXTRA },
		{ "pair", "Pair", 0 },
		{ "round_trip_us", "Took", COLUMN_MICROSECONDS | COLUMN_RIGHT | COLUMN_EXTRA },
		{ "summary", "MAD", COLUMN_SHRINK },
	};

	return (struct table){ .key = "list",
			       COLUMNS(columns),
			       .row_count = list->mads.count,
			       .context = list,
			       .fill = fill,
			       .open = open_mad };
}

void
mad_list_free(struct mad_list *list)
{
	vec_free(&list->mads);
	arena_free(&list->arena);
	tree_free(&list->tree);
}
