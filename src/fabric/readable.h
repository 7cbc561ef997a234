/* One row for each attribute that can be read from a fabric. `show`, `save` and -f go by it. */
#pragma once

#include "fabric/record.h"

/* What has one of it. */
enum scope { SCOPE_NODE, SCOPE_SWITCH, SCOPE_END_PORT, SCOPE_PORT };

/* When `save` asks for it. A snapshot keeps whatever has been read. */
enum saved { SAVED_ALWAYS, SAVED_UNLESS_QUICK, SAVED_IF_READ };

struct readable {
	const struct attribute *attribute; /* gives the request's class and ID */
	const char *word, *alias;	   /* for `show`; each may be NULL */
	enum scope scope;
	enum saved saved;
	uint8_t show_order;		  /* within `show all`; 0 comes last */
	uint32_t first_index, last_index; /* with the class and ID, the key of its records */

	/* The guard: a test, or else a bit of CapabilityMask, and what to say of a port without. */
	bool (*is_absent)(const struct port *port);
	uint32_t capability;
	const char *why_absent;

	/* Adds a query for each block of a table. Returns NULL, or why there is no such table. */
	const char *(*list_blocks)(const struct port *port, struct query first, query_list *out);
	/* Sets the modifier and the payload. Without it, the modifier is the record's index. */
	void (*fill_request)(const struct record *record, struct question *question);

	bool needs_port_info;		 /* its blocks depend on the port's own PortInfo */
	bool is_optional;		 /* a vendor's, which devices may ignore */
	bool any_port_answers;		 /* so an adapter's port needs no cable of its own */
	const struct attribute *extends; /* `show --related` adds it to this one; may be NULL */
	const char *diags_command;	 /* which takes a directed route; may be NULL */
};

const struct readable *readable_at(size_t index); /* NULL past the last */
const struct readable *readable_of(const struct attribute *attribute);
/* The row of a saved record; NULL if this version has none. */
const struct readable *readable_with_key(unsigned class, unsigned id, uint32_t index);
/* The first block at this port; any port of a switch serves for the switch's own attributes. */
struct query readable_query(const struct readable *row, const struct port *port);
/* Adds a query for each block, by what has been read. Returns NULL, or why there are none. */
const char *readable_blocks(const struct readable *row, const struct port *port, query_list *out);
/* Whether the node can have such a record. The row is that of the query's attribute. */
bool readable_is_possible(const struct readable *row, const struct node *node, unsigned port,
			  uint32_t index);

static inline bool
readable_has_key(const struct readable *row, unsigned class, unsigned id, uint32_t index)
{
	return row->attribute->class == class && row->attribute->id == id &&
	       index >= row->first_index && index <= row->last_index;
}
