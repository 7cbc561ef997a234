/* An attribute as its fields. In the explorer, a port's stand beside those of the far end. */
#include <string.h>

#include "command/browse/show.h"
#include "fabric/meter.h"
#include "fabric/port.h"
#include "fabric/port_fields.h"
#include "mad/bits.h"

void
show_start_tree(struct job *job, struct tree *tree, const struct record *record)
{
	const struct attribute *attribute = record->attribute;

	tree->show_keys = job->session->settings.show_keys;
	tree->namer = &job->session->namer;
	tree_start(tree, record->bytes, attribute->size);
	if (!fabric_can_ask(job->fabric)) {
		uint8_t *known = arena_alloc(&tree->arena, attribute->size);

		if (record_mask(record))
			memcpy(known, record_mask(record), attribute->size);
		else
			memset(known, UINT8_MAX, attribute->size);
		/* No file's keys are kept, and the zeroes in their place are not the keys. */
		if (tree->show_keys)
			attribute_blank_keys(attribute, known);
		tree->known = known;
	}
	tree_add_group(tree, attribute->name, 0, attribute->size * 8U);
}

static void
add_link(struct tree *tree, const struct port *port)
{
	struct rate rate = port_rate(port);
	double capacity = rate_bits_a_second(rate);
	struct item *item;

	if (!port_is_up(port))
		item = tree_add_remark(tree, "Link", "%s",
				       port_field(port, PORT_INFO_PHYSICAL_STATE) < 0 ? "unknown"
										      : "down");
	else
		item = tree_add_remark(tree, "Link", "%s%s%s", format_rate(rate).text,
				       capacity > 0 ? ", " : "",
				       capacity > 0 ? format_bit_rate(capacity).text : "");
	item->help = "The true width, speed and data rate, worked out from all the speed fields.";
	if (port->peer)
		item->jump = jump_to_port(port->peer);
	item->names_itself = item->is_rate = true;
}

/* Dims the fields that mean nothing on this port. `hide` puts the reason in place of the value. */
static void
flag_meaningless(struct tree *tree, const struct port *port, bool hide)
{
	static const struct {
		const char *text, *help;
	} words[] = {
		[ONLY_ON_PORT_0] = { "see port 0",
				     "Means nothing on a switch's external port: see port 0." },
		[ONLY_WITH_A_LINK] = { "no link", "Means nothing while the port is down." },
		[ONLY_ON_A_SWITCH] = { "switches only",
				       "Means nothing on an adapter, which forwards no packets." },
		[NOT_ON_BASE_PORT_0] = { "no link",
					 "Means nothing on a base port 0, which has no link." },
	};

	vec_each (item, &tree->items) {
		enum meaning meaning = port_field_meaning(port, item->name);

		if (meaning == MEANINGFUL)
			continue;
		item->help = words[meaning].help;
		item->text = hide ? words[meaning].text : NULL;
		item->tone = TONE_DIM;
		if (meaning == ONLY_ON_PORT_0) {
			item->jump = jump_to_port(end_port(port));
			item->names_itself = true;
		}
	}
}

static void
note_meaningless(struct tree *tree, const struct port *port)
{
	if (port != end_port(port))
		tree_add_note(tree, "A switch's LID, capabilities, SM and M_Key fields count only "
				    "on its port 0.");
	if (port_field(port, PORT_INFO_STATE) == PORT_DOWN)
		tree_add_note(tree,
			      "The port is down, so its active width and speed mean nothing.");
}

static void
add_error_count(struct tree *tree, const struct port *port, enum counter counter)
{
	struct reading reading;
	bool is_read = port_reading(port, &reading);
	struct item *item =
		tree_add_text(tree, counter < COUNTER_COUNT ? counter_name(counter) : "Errors",
			      is_read ? "none" : "not read");

	item->help = "Only error counters that are not zero are listed. Enter shows them all.";
	item->jump = jump_to_port(port);
	item->jump.to_counters = item->names_itself = true;
	item->tone = TONE_DIM;
	if (!is_read || counter == COUNTER_COUNT)
		return;
	item->text = reading_flaw(&reading, counter);
	if (!item->text)
		item->text = arena_string(&tree->arena, format_count(reading.values[counter]).text);
	if (reading.values[counter] && COUNTER_BIT(counter) & PHYSICAL_ERRORS)
		item->tone = port_counter_rate(port, counter) > 0 ? TONE_ERROR : TONE_WARNING;
}

/* A line for each counter that either end has counted in, so that both get the same lines. */
static void
add_errors(struct job *job, struct tree *tree, const struct port *port)
{
	struct reading here = { 0 }, far = { 0 };
	bool is_read = port_reading(port, &here);
	size_t before = tree->items.count;

	is_read |= port->peer && port_reading(port->peer, &far);
	for (int physical = 1; physical >= 0; physical--)
		for (enum counter counter = COUNTER_SYMBOL_ERRORS; counter < COUNTER_COUNT;
		     counter++)
			if ((here.values[counter] || far.values[counter]) &&
			    ((COUNTER_BIT(counter) & PHYSICAL_ERRORS) != 0) == physical)
				add_error_count(tree, port, counter);
	if (tree->items.count == before && (is_read || fabric_can_ask(job->fabric)))
		add_error_count(tree, port, COUNTER_COUNT);
}

/* Every field in wire order, with its value, even where that means nothing. */
static void
fill_whole_tree(struct job *job, struct tree *tree, const struct record *record,
		const struct port *port)
{
	show_start_tree(job, tree, record);
	if (record->attribute == &port_info && port->number)
		add_link(tree, port);
	tree_add_layout(tree, &record->attribute->layout, 0);
	if (record->attribute == &port_info) {
		flag_meaningless(tree, port, false);
		note_meaningless(tree, port);
	}
}

/* One end's half of the side-by-side view. */
static void
fill_end_tree(struct job *job, struct tree *tree, const struct record *record,
	      const struct port *port)
{
	show_start_tree(job, tree, record);
	if (record->attribute == &port_info && port->number) {
		add_link(tree, port);
		if (!job->session->settings.wire_order)
			add_errors(job, tree, port);
	}
	tree_add_layout(tree, &record->attribute->layout, 0);
	if (record->attribute == &port_info)
		flag_meaningless(tree, port, true);
}

static void
mark_mismatches(struct tree *here, struct tree *far)
{
	for (size_t i = 0; i < MIN(here->items.count, far->items.count); i++) {
		struct item *item = &here->items.items[i], *other = &far->items.items[i];

		if (item->field && item->field->must_agree && item_is_known(here, item) &&
		    item_is_known(far, other) &&
		    bits_get(here->bytes, item->bit, item->bits) !=
			    bits_get(far->bytes, other->bit, other->bits))
			item->mismatch = other->mismatch = true;
	}
}

static void
add_far_end(struct showing *showing, struct section *section)
{
	struct job *job = showing->job;
	struct port *far = showing->port->peer;
	struct need need = { .since_us = job->need.since_us, .priority = job->need.priority };
	const struct record *record = NULL;

	if (!blocks_want(job->fabric, far, showing->attribute, &need))
		record = record_find(port_query(far, showing->attribute));
	job->need.waiting += need.waiting;
	if (!record)
		return;
	fill_end_tree(job, &section->far_tree, record, far);
	mark_mismatches(&section->tree, &section->far_tree);
}

/* What people look for comes first, and what means nothing here or is unknown goes.
 * Returns how many were unknown. */
static size_t
order_for_people(struct section *section, const struct port *port)
{
	/* clang-format off */
	static const char *const first[] = {
		"PortInfo", "LinkState", "PhysLinkState", "Link", "Errors", "Lid", "NeighborMTU",
		"MtuCap", "OperVLs", "VLCap", "LinkWidthActive", "LinkWidthEnabled",
		"LinkWidthSupported", "LinkSpeedExtActive", "LinkSpeedExtEnabled",
		"LinkSpeedExtSupported", "LinkSpeedActive", "LinkSpeedEnabled",
		"LinkSpeedSupported", "HoqLife", "SMLid", NULL,
	};
	/* clang-format on */
	struct tree *here = &section->tree, *far = &section->far_tree;
	struct tree ordered[2] = { 0 };
	size_t unknown = 0;

	for (size_t turn = 0; turn < COUNT(first); turn++) {
		for (size_t i = 0; i < here->items.count; i++) {
			const struct item *item = &here->items.items[i];
			const char *name =
				item->kind == ITEM_REMARK && !item->is_rate ? "Errors" : item->name;

			if (first[turn] ? strcmp(name, first[turn])
					: place_in_list(name, first) >= 0)
				continue;
			if (port_field_meaning(port, name))
				continue;
			if (i && !item_is_known(here, item) &&
			    !(far->items.count && far->items.items[i].field &&
			      item_is_known(far, &far->items.items[i]))) {
				unknown++;
				continue;
			}
			vec_push(&ordered[0].items, here->items.items[i]);
			if (far->items.count)
				vec_push(&ordered[1].items, far->items.items[i]);
		}
	}
	vec_free(&here->items);
	vec_free(&far->items);
	here->items = ordered[0].items;
	far->items = ordered[1].items;
	return unknown;
}

static void
add_side_by_side(struct showing *showing, const struct record *record)
{
	struct job *job = showing->job;
	struct section *section = report_tree(&job->report);

	report_only_for(&job->report, FOR_PANE);
	fill_end_tree(job, &section->tree, record, showing->port);
	/* A single reading asks only the port that was named. */
	if (showing->port->peer && job_is_watched(job))
		add_far_end(showing, section);
	if (showing->attribute != &port_info || job->session->settings.wire_order)
		return;

	size_t unknown = order_for_people(section, showing->port);

	report_line(&job->report, TONE_DIM, "%sPress s for every field, in wire order.",
		    unknown ? "The others are not in this file. " : "");
	report_only_for(&job->report, FOR_PANE);
}

static bool
describes_a_link(const struct attribute *attribute)
{
	return attribute == &port_info || attribute == &port_info_extended ||
	       attribute == &mellanox_port_info;
}

void
show_fields(struct showing *showing)
{
	struct job *job = showing->job;
	const struct record *record =
		showing->blocks.count ? record_find(showing->blocks.items[0]) : NULL;

	if (!record)
		return;
	fill_whole_tree(job, &report_tree(&job->report)->tree, record, showing->port);
	if (describes_a_link(showing->attribute)) {
		report_not_for(&job->report, FOR_PANE);
		add_side_by_side(showing, record);
	}
}
