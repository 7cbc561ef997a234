#include "diagnose/survey_field.h"

#include <limits.h>
#include <strings.h>

#include "base/parse.h"
#include "fabric/port.h"
#include "fabric/port_fields.h"
#include "live/agents.h"
#include "live/blocks.h"
#include "live/registers.h"
#include "mad/catalog.h"

#define LINK_WORD "Link"
#define FIRMWARE_WORD "Firmware"

enum { MOST_ATTRIBUTES = 96 };

/* Which of two layouts such an attribute has depends on the link, so its values do not compare. */
static bool
shares_its_id(const struct attribute *attribute)
{
	for (const struct attribute *const *other = pma_detail_attributes(); *other; other++)
		if (*other != attribute && (*other)->id == attribute->id)
			return true;
	return false;
}

/* All that are not tables, ending with NULL. The first to have a field's name gets the bare name.
 */
static void
list_attributes(const struct attribute *list[MOST_ATTRIBUTES])
{
	const struct readable *row;
	size_t count = 0;

	list[count++] = &port_info;
	for (size_t i = 0; (row = readable_at(i)) && count < MOST_ATTRIBUTES - 2; i++)
		if (row->word && !row->list_blocks && row->attribute != &port_info)
			list[count++] = row->attribute;
	list[count++] = &port_counters_extended;
	for (const struct attribute *const *each = pma_detail_attributes(); *each; each++)
		if (!shares_its_id(*each) && count < MOST_ATTRIBUTES - 1)
			list[count++] = *each;
	list[count] = NULL;
}

static bool
is_called(const struct attribute *attribute, const char *word, size_t length)
{
	const struct readable *row = readable_of(attribute);
	const char *names[] = { attribute->name, row->attribute == attribute ? row->word : NULL,
				row->attribute == attribute ? row->alias : NULL };

	for (size_t i = 0; i < COUNT(names); i++)
		if (names[i] && !strncasecmp(names[i], word, length) && !names[i][length])
			return true;
	return false;
}

bool
surveyed_find(const char *word, struct surveyed *out, struct error *err)
{
	const struct attribute *attributes[MOST_ATTRIBUTES];
	const char *dot = strchr(word, '.'), *name = dot ? dot + 1 : word, *nearest = NULL;
	unsigned least = UINT_MAX;

	bool is_firmware = !strcasecmp(word, FIRMWARE_WORD);

	*out = (struct surveyed){ is_firmware ? &general_info : &port_info, NULL, is_firmware };
	if (is_firmware || !strcasecmp(word, LINK_WORD))
		return true;
	if (!strcasecmp(name, "MTU"))
		name = "NeighborMTU";
	list_attributes(attributes);
	for (const struct attribute **each = attributes; *each; each++) {
		const struct layout *layout = &(*each)->layout;

		if (dot && !is_called(*each, word, (size_t)(dot - word)))
			continue;
		for (const struct field *field = layout->fields;
		     field < layout->fields + layout->count; field++) {
			*out = (struct surveyed){ *each, field, false };
			if (!strcasecmp(name, field->name))
				return true;
			if (edit_distance(name, field->name) < least) {
				least = edit_distance(name, field->name);
				nearest = field->name;
			}
		}
	}
	if (!nearest)
		return fail(err, ERROR_INPUT,
			    "\"%.*s\" is no attribute that can be surveyed: write a field's name, "
			    "or one such as switchinfo.LifeTime",
			    (int)MIN(strcspn(word, "."), 60), word);
	return fail(err, ERROR_INPUT,
		    "there is no field \"%.60s\"; the nearest is %s, and `show all` lists them",
		    word, nearest);
}

const char *
surveyed_word(size_t index)
{
	static const char *const own_words[] = { SETTINGS_WORD, LINK_WORD, FIRMWARE_WORD };
	const struct attribute *attributes[MOST_ATTRIBUTES];

	if (index < COUNT(own_words))
		return own_words[index];
	index -= COUNT(own_words);
	list_attributes(attributes);
	for (const struct attribute **each = attributes; *each; each++) {
		if (index < (*each)->layout.count)
			return (*each)->layout.fields[index].name;
		index -= (*each)->layout.count;
	}
	return NULL;
}

const char *
surveyed_name(const struct surveyed *surveyed)
{
	if (surveyed->field)
		return surveyed->field->name;
	return surveyed->is_firmware ? FIRMWARE_WORD : LINK_WORD;
}

bool
surveyed_add_word(struct text *out, const struct field *field)
{
	const struct attribute *attributes[MOST_ATTRIBUTES];
	struct surveyed bare;
	struct error unused;

	list_attributes(attributes);
	for (const struct attribute **each = attributes; *each; each++) {
		if (layout_find(&(*each)->layout, field->name) != field)
			continue;
		if (!surveyed_find(field->name, &bare, &unused) || bare.field != field)
			text_printf(out, "%s.", (*each)->name);
		text_add(out, field->name);
		return true;
	}
	return false;
}

bool
surveyed_is_of_node(const struct surveyed *surveyed)
{
	if (surveyed->is_firmware)
		return true;

	enum scope scope = readable_of(surveyed->attribute)->scope;

	if (surveyed->field && surveyed->attribute == &node_info)
		return place_in_list(surveyed->field->name,
				     (const char *const[]){ "PortGuid", "LocalPort", NULL }) < 0;
	return scope == SCOPE_NODE || scope == SCOPE_SWITCH;
}

void
surveyed_places(const struct surveyed *surveyed, struct node *node, port_list *ports)
{
	/* The SM sets up only ports with a link, so the others would all look odd. */
	static const char *const of_empty_ports_too[] = { "LinkState", "PhysLinkState", NULL };

	if (surveyed->is_firmware) {
		/* An aggregation node is a part of its switch. */
		if (!is_aggregation_node(node))
			vec_push(ports, node_main_port(node));
		return;
	}

	const char *name =
		surveyed->attribute == &port_info && surveyed->field ? surveyed->field->name : "";
	enum scope scope = readable_of(surveyed->attribute)->scope;

	if (scope == SCOPE_SWITCH && !is_switch(node))
		return;
	if (surveyed_is_of_node(surveyed) ||
	    (is_switch(node) && (scope == SCOPE_END_PORT || is_field_of_port0(name)))) {
		vec_push(ports, node_main_port(node));
		return;
	}
	each_port (port, node)
		if ((port->peer || (port->info && place_in_list(name, of_empty_ports_too) >= 0)) &&
		    port_field_meaning(port, name) == MEANINGFUL)
			vec_push(ports, port);
}

static struct query
query_for(const struct surveyed *surveyed, const struct port *port)
{
	struct query query = readable_query(readable_of(surveyed->attribute), port);

	query.attribute = surveyed->attribute;
	return query;
}

bool
surveyed_want(const struct surveyed *surveyed, struct fabric *fabric, struct port *port,
	      struct need *need)
{
	const struct attribute *attribute = surveyed->attribute;

	if (surveyed->is_firmware)
		firmware_want(fabric, port->node, need);
	else if (attribute == &port_counters || attribute == &port_counters_extended)
		counters_want(fabric, port, need);
	else if (attribute->class != CLASS_PMA)
		return !blocks_want(fabric, port, attribute, need);
	else if (!counters_obstacle(fabric, port))
		record_want(fabric, query_for(surveyed, port), need);
	return true;
}

const struct record *
surveyed_record(const struct surveyed *surveyed, const struct port *port)
{
	const struct record *record = record_find(query_for(surveyed, port));
	unsigned bit = surveyed->field->bit, bits = surveyed->field->bits;

	if (record && record->attribute != surveyed->attribute)
		return NULL;
	for (unsigned at = 0; at < bits; at += 64)
		if (!record_knows(record, bit + at, MIN(bits - at, 64)))
			return NULL;
	return record;
}

const struct record *
surveyed_attempt(const struct surveyed *surveyed, const struct port *port)
{
	return record_attempt(query_for(surveyed, port));
}
