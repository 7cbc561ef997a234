/* An attribute as its fields. In the explorer, a port's stand beside those of the far end. */
#include <string.h>

#include "command/browse/show.h"
#include "fabric/port.h"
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

		if (record->known)
			memcpy(known, record->known, attribute->size);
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
	item->jump = port->peer ? jump_to_port(port->peer) : item->jump;
	item->names_itself = true;
}

static bool
is_listed(const char *name, const char *const *list)
{
	while (*list && strcmp(name, *list))
		list++;
	return *list;
}

/* Devices fill these in all the same. Scripts get the values, under a note; the explorer hides
 * them. */
static void
flag_meaningless(struct tree *tree, const struct port *port, bool hide)
{
	static const char *const of_port0[] = {
		"Mkey",
		"GidPrefix",
		"Lid",
		"SMLid",
		"CapMask",
		"MkeyLeasePeriod",
		"ProtectBits",
		"LMC",
		"SMSL",
		"MkeyViolations",
		"PkeyViolations",
		"QkeyViolations",
		"GuidCap",
		"SubnetTimeout",
		"RespTimeVal",
		"CapabilityMask2",
		NULL,
	};
	static const char *const of_a_link[] = {
		"LinkWidthActive",
		"LinkSpeedActive",
		"LinkSpeedExtActive",
		"LinkSpeedExtActive2",
		NULL,
	};

	static const char *const of_a_forwarder[] = { "VLStallCount", "HoqLife", NULL };

	vec_each (item, &tree->items) {
		if (port != end_port(port) && is_listed(item->name, of_port0)) {
			item->help = "Means nothing on a switch's external port: see port 0.";
			item->jump = jump_to_port(end_port(port));
			item->names_itself = true;
			item->text = hide ? "see port 0" : NULL;
		} else if (port_field(port, PORT_INFO_STATE) == PORT_DOWN &&
			   is_listed(item->name, of_a_link)) {
			item->help = "Means nothing while the port is down.";
			item->text = hide ? "no link" : NULL;
		} else if (port->node->type == NODE_CA && is_listed(item->name, of_a_forwarder)) {
			item->help = "Means nothing on an adapter, which forwards no packets.";
			item->text = hide ? "switches only" : NULL;
		} else {
			continue;
		}
		item->tone = TONE_DIM;
	}
	if (!hide && port != end_port(port))
		tree_add_note(tree, "A switch's LID, capabilities, SM and M_Key fields count only "
				    "on its port 0.");
	if (!hide && port_field(port, PORT_INFO_STATE) == PORT_DOWN)
		tree_add_note(tree,
			      "The port is down, so its active width and speed mean nothing.");
}

static void
fill_tree(struct job *job, struct tree *tree, const struct record *record, const struct port *port)
{
	show_start_tree(job, tree, record);
	if (record->attribute == &port_info && port->number)
		add_link(tree, port);
	tree_add_layout(tree, &record->attribute->layout, 0);
	if (record->attribute == &port_info)
		flag_meaningless(tree, port, job->on_screen);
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
	fill_tree(job, &section->far_tree, record, far);
	mark_mismatches(&section->tree, &section->far_tree);
}

void
show_fields(struct showing *showing)
{
	const struct attribute *attribute = showing->attribute;
	const struct record *record =
		showing->blocks.count ? record_find(showing->blocks.items[0]) : NULL;

	if (!record)
		return;

	struct section *section = report_tree(&showing->job->report);

	fill_tree(showing->job, &section->tree, record, showing->port);
	if (showing->job->on_screen && showing->port->peer &&
	    (attribute == &port_info || attribute == &port_info_extended ||
	     attribute == &mellanox_port_info))
		add_far_end(showing, section);
}
