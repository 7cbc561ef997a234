#include "store/serial.h"

#include <string.h>
#include <zlib.h>

#include "fabric/port.h"
#include "fabric/readable.h"
#include "mad/pma.h"
#include "store/limits.h"

_Static_assert(GAP_PROBING == 1 && GAP_MUTE == 2 && GAP_TOO_FAR == 3 && GAP_NONSENSE == 4,
	       "files hold these numbers");
_Static_assert(OUTCOME_ANSWERED == 0 && OUTCOME_REFUSED == 1 && OUTCOME_TIMED_OUT == 2 &&
		       OUTCOME_GARBLED == 3 && OUTCOME_UNSENT == 4,
	       "files hold these numbers");

void
serial_put(struct text *out, unsigned size, uint64_t value)
{
	char *bytes = text_extend(out, size);

	for (; size; value >>= 8)
		bytes[--size] = (char)value;
}

void
serial_put_port(struct text *out, const struct port *port, const uint32_t *ids)
{
	if (!port) {
		serial_put(out, 5, 0);
		return;
	}

	uint32_t id = ids ? ids[port->node->index] : port->node->index;

	serial_put(out, 4, id + 1);
	serial_put(out, 1, port->number);
}

void
serial_put_cable(struct text *out, const struct port *port, const uint32_t *ids)
{
	serial_put_port(out, port->peer, ids);
	serial_put_port(out, port->last_peer, ids);
	serial_put(out, 1, port->gap == GAP_PROBING ? GAP_NONE : port->gap);
}

void
serial_put_label(struct text *out, const struct port *port)
{
	size_t length = port->label ? strnlen(port->label, LONGEST_LABEL) : 0;

	serial_put(out, 1, length);
	if (length)
		text_add_bytes(out, port->label, length);
}

void
serial_put_key(struct text *out, const struct record *record)
{
	serial_put(out, 1, record->attribute->class);
	serial_put(out, 2, record->attribute->id);
	serial_put(out, 1, record->port);
	serial_put(out, 4, record->index);
}

void
serial_put_bytes(struct text *out, const struct record *record)
{
	size_t size = record->attribute->size;

	attribute_blank_keys(record->attribute,
			     memcpy(text_extend(out, size), record->bytes, size));
}

void
serial_put_compressed(struct text *out, const struct text *plain)
{
	size_t start = out->length;
	uLongf size = compressBound(plain->length);
	Bytef *room = (Bytef *)text_extend(out, size);

	if (compress(room, &size, (const Bytef *)plain->data, plain->length) != Z_OK)
		out_of_memory();
	text_truncate(out, start + size);
}

struct port *
serial_take_port(struct serial_reader *reader)
{
	uint64_t ordinal = serial_take(reader, 4), number = serial_take(reader, 1);

	if (!ordinal || !serial_expect(reader, ordinal <= reader->fabric->nodes.count))
		return NULL;

	struct node *node = reader->fabric->nodes.items[ordinal - 1];

	if (!serial_expect(reader, number <= node->port_count && (number || is_switch(node))))
		return NULL;
	return &node->ports[number];
}

void
serial_take_cable(struct serial_reader *reader, struct port *port)
{
	port->peer = serial_take_port(reader);
	port->last_peer = serial_take_port(reader);

	uint64_t gap = serial_take(reader, 1);

	if (serial_expect(reader, gap <= GAP_NONSENSE))
		port->gap = (uint8_t)gap;
}

void
serial_take_label(struct serial_reader *reader, struct port *port)
{
	size_t length = serial_take(reader, 1);
	const char *label = (const char *)serial_take_bytes(reader, length);

	if (!serial_expect(reader, length <= LONGEST_LABEL))
		return;
	/* A recording gives the same label again at each move, and one copy will do. */
	if (!length)
		port->label = NULL;
	else if (!port->label || strlen(port->label) != length ||
		 memcmp(port->label, label, length))
		port->label =
			memcpy(arena_alloc(&reader->fabric->arena, length + 1), label, length);
}

/* Some PMA attribute IDs have two layouts. */
static const struct attribute *
attribute_of(const struct readable *row, uint16_t id, bool second_layout)
{
	if (row->attribute->class != CLASS_PMA)
		return row->attribute;
	if (second_layout)
		for (const struct attribute *const *each = pma_detail_attributes(); *each; each++)
			if ((*each)->id == id && *each != pma_attribute(id))
				return *each;
	return pma_attribute(id);
}

struct query
serial_query(struct serial_reader *reader, struct node *node, uint64_t key, bool second_layout)
{
	uint8_t class = (uint8_t)(key >> 56), port = (uint8_t)(key >> 32);
	uint16_t id = (uint16_t)(key >> 40);
	uint32_t index = (uint32_t)key;
	const struct readable *row = reader->latest_row;

	if (!row || !readable_has_key(row, class, id, index))
		row = reader->latest_row = readable_with_key(class, id, index);
	if (!row)
		return (struct query){ node, NULL, port, index };
	serial_expect(reader, readable_is_possible(row, node, port, index));
	return (struct query){ node, attribute_of(row, id, second_layout), port, index };
}

static bool
has_sound_cable(const struct port *port)
{
	const struct port *peer = port->peer;

	return peer->peer == port && port->number && peer->number && !port->node->lost &&
	       !peer->node->lost;
}

bool
serial_join_cables(struct fabric *fabric)
{
	bool agree = true;

	fabric->link_count = 0;
	vec_each (node, &fabric->nodes) {
		for (unsigned number = 0; number <= (*node)->port_count; number++) {
			struct port *port = &(*node)->ports[number];

			if (port->peer && !has_sound_cable(port)) {
				port->peer = NULL;
				agree = false;
			}
			if (is_first_end(port))
				fabric->link_count++;
		}
	}
	return agree;
}
