#include "store/import/import.h"

#include <string.h>

#include "fabric/made_up.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "mad/bits.h"

enum { MOST_COMPLAINTS = 100 };

char *
import_line(struct import *import)
{
	if (import->refused || import->next >= import->contents->length)
		return NULL;

	const char *start = import->contents->data + import->next;
	size_t left = import->contents->length - import->next;
	const char *newline = memchr(start, '\n', left);
	size_t length = newline ? (size_t)(newline - start) : left;

	import->next += length + 1;
	import->line_number++;
	text_clear(&import->line);

	char *line = memcpy(text_extend(&import->line, length), start, length);

	for (char *nul = line; (nul = memchr(nul, '\0', length - (size_t)(nul - line)));)
		*nul = ' ';
	/* Mail adds quote marks. */
	return line + strspn(line, " \t>");
}

void
import_seek(struct import *import, size_t offset, unsigned lines_before)
{
	import->next = offset;
	import->line_number = lines_before;
}

void
import_complain(struct import *import, unsigned line_number, const char *format, ...)
{
	struct text what = { 0 };

	if (import->quiet || import->complaints++ >= MOST_COMPLAINTS)
		return;
	text_add_arguments(&what, format);
	fabric_note(import->fabric, "%s, line %u: %s", import->name, line_number, what.data);
	text_free(&what);
}

void
import_partial(struct import *import, const char *format, ...)
{
	struct fabric *fabric = import->fabric;

	if (!fabric->partial)
		fabric->partial = arena_printf(&fabric->arena, "%s is partial: %s", import->name,
					       arena_arguments(&fabric->arena, format));
}

void
import_refuse(struct import *import, const char *format, ...)
{
	struct text why = { 0 };

	if (import->refused)
		return;
	import->refused = true;
	text_add_arguments(&why, format);
	error_set(import->err, ERROR_INPUT, "%s", why.data);
	text_free(&why);
}

bool
import_within(struct import *import, size_t count, size_t most, const char *things)
{
	if (count > most)
		import_refuse(import, "%s holds more than the limit of %s %s", import->name,
			      format_count(most).text, things);
	return !import->refused;
}

bool
import_finish(struct import *import)
{
	if (import->complaints > MOST_COMPLAINTS)
		fabric_note(import->fabric, "%s: %s more lines have faults", import->name,
			    format_count(import->complaints - MOST_COMPLAINTS).text);
	text_free(&import->line);
	return !import->refused;
}

struct node *
import_node(struct import *import, uint64_t guid, enum node_type type, unsigned port_count)
{
	import->ports += port_count;
	if (!import_within(import, import->fabric->nodes.count + 1, MOST_FILE_NODES, "nodes") ||
	    !import_within(import, import->ports, MOST_FILE_PORTS, "ports"))
		return NULL;
	return fabric_add_node(import->fabric, guid, type, port_count);
}

void
import_description(struct import *import, struct node *node, struct slice description)
{
	uint8_t bytes[SMP_DATA_SIZE] = { 0 };

	if (!description.start)
		return;
	memcpy(bytes, description.start, MIN(description.length, sizeof bytes));
	record_store(import->fabric, node_query(node, &node_description),
		     &(struct answer){ .data = bytes, .at_us = import->fabric->taken_us });
}

void
import_label(struct import *import, struct port *port, struct slice label)
{
	const char *rest = label.start;
	unsigned number;

	if (!label.length || (port->label && !port->label_is_by_rule))
		return;
	/* One that only repeats the port's number adds nothing. */
	if (scan_decimal(&rest, MOST_PORTS, &number) && rest == label.start + label.length &&
	    number == port->number)
		return;
	port->label_is_by_rule = false;
	port->label =
		arena_prefix(&import->fabric->arena, label.start, MIN(label.length, LONGEST_LABEL));
}

void
import_cable(struct import *import, unsigned line_number, struct port *a, struct port *b)
{
	const struct port *taken = a->peer ? a : b;

	if (!taken->peer)
		fabric_link(import->fabric, a, b);
	else if (a->peer != b)
		import_complain(import, line_number,
				"this cable is left out, since an earlier line joins %s to %s",
				port_phrase(taken).text, port_phrase(taken->peer).text);
}

struct port *
import_find_port(struct import *import, uint64_t guid, int lid, unsigned number)
{
	struct port *end = guid ? fabric_port_by_guid(import->fabric, guid) : NULL;
	struct node *node = end ? end->node : fabric_node(import->fabric, guid);

	if (!node && lid > 0) {
		end = fabric_port_by_lid(import->fabric, (unsigned)lid);
		/* Where both sides know a GUID and they differ, the LID has changed hands. */
		if (end && (!end->guid || !guid || is_made_up_guid(guid)))
			node = end->node;
	}
	if (!node || number > node->port_count || (!number && !is_switch(node)))
		return NULL;
	return &node->ports[number];
}

void
draft_set_text(struct draft *draft, unsigned bit, unsigned width, const char *text)
{
	memset(draft->bytes + bit / 8, 0, width / 8);
	memcpy(draft->bytes + bit / 8, text, strnlen(text, width / 8));
	memset(draft->known + bit / 8, UINT8_MAX, width / 8);
}

/* It goes by the whole length of a draft, which the compiler then does many bytes at a time. */
static void
lay_over(struct draft *restrict both, const struct draft *restrict draft, const struct record *old)
{
	*both = (struct draft){ 0 };
	memcpy(both->bytes, old->bytes, old->attribute->size);
	if (record_mask(old))
		memcpy(both->known, record_mask(old), old->attribute->size);
	else
		memset(both->known, UINT8_MAX, old->attribute->size);
	for (size_t i = 0; i < sizeof both->bytes; i++) {
		both->bytes[i] = (both->bytes[i] & ~draft->known[i]) | draft->bytes[i];
		both->known[i] |= draft->known[i];
	}
}

void
import_record(struct import *import, struct query query, const struct draft *draft)
{
	const struct record *old = record_find(query);
	struct draft both;

	if (!old && !import_within(import, ++import->records, MOST_FILE_RECORDS, "attributes"))
		return;
	if (old) {
		lay_over(&both, draft, old);
		draft = &both;
	}
	record_store(import->fabric, query,
		     &(struct answer){ .data = draft->bytes,
				       .known = draft->known,
				       .at_us = import->fabric->taken_us });
}
