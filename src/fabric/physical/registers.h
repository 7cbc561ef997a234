/* NVIDIA's registers as records: finding them, addressing them, and which are not worth asking for.
 */
#pragma once

#include "fabric/record.h"
#include "mad/registers/allowed.h"

/* GeneralInfo or a register, of this port or of its node. */
struct query register_query(const struct port *port, const struct attribute *attribute);
/* PLIB of a local port, or MFSM of a tachometer. */
struct query register_query_at(struct node *node, const struct attribute *attribute,
			       unsigned number);

static inline const struct record *
register_find(const struct port *port, const struct attribute *attribute)
{
	return record_find(register_query(port, attribute));
}

/* Whether any was ever asked of the node. It is cheap, as records are sorted by class. */
static inline bool
register_any(const struct node *node)
{
	return node->records.count &&
	       (*vec_last(&node->records))->attribute->class >= CLASS_MELLANOX;
}

/* These read a register's fields. `record` may be NULL. */
struct register_text {
	char text[REGISTER_SIZE]; /* untrusted, without its padding; empty if unknown */
};
struct register_text register_text(const struct record *record, unsigned bit, unsigned width);
double register_count(const struct record *record, unsigned bit, unsigned width);  /* or NAN */
double register_signed(const struct record *record, unsigned bit, unsigned width); /* or NAN */

/* 1 or 0 as PCAM says, or -1 if it does not. */
int register_feature(const struct node *node, enum pcam_feature feature);

/* How many local ports PLIB is asked about; 0 for a switch whose count is not published. */
unsigned register_local_ports(const struct node *node);
unsigned register_local_port(const struct port *port); /* 0 if unknown */

/* For the readable table. */
void register_fill_request(const struct record *record, struct question *question);

/* Why a register is not asked for, by what the device is and what it has answered so far. */
enum register_bar {
	BAR_NONE,
	BAR_OTHER_MAKER,
	BAR_NO_GENERAL_INFO, /* not yet, or it failed */
	BAR_NO_CAPABILITY,
	BAR_NO_FEATURE,
	BAR_UNSUPPORTED, /* it has refused this register as such */
	BAR_IGNORED,	 /* it has lately ignored this register */
	BAR_KEY,	 /* it has ignored every register */
};

enum register_bar register_bar(const struct fabric *fabric, const struct node *node,
			       const struct attribute *attribute);
