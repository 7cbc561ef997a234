/* The parts of `show`: one function for each way of laying an attribute out. */
#pragma once

#include "fabric/qos/arbitration.h"
#include "job/command.h"
#include "live/blocks.h"

struct showing {
	struct job *job;
	struct port *port;
	bool port_was_chosen; /* then a forwarding table lists only what leaves by it */
	const struct attribute *attribute;
	query_list blocks;
	const char *key;       /* of a table, in JSON */
	const char *heading;   /* of a table, or NULL */
	const char *why_empty; /* or NULL */
};

void show_fields(struct showing *showing);
void show_lft(struct showing *showing);
void show_rft(struct showing *showing);
void show_mft(struct showing *showing);
void show_arbitration(struct showing *showing);
void show_sl_to_vl(struct showing *showing);
void show_pkeys(struct showing *showing);
void show_guids(struct showing *showing);
/* Returns NULL, or why there are none. */
const char *show_counters(struct showing *showing);

/* The page of `show qos`, which joins several attributes. */
void show_qos(struct job *job, struct port *port);
/* What governs the two arbitration tables: in a sentence for people, and as facts for JSON. */
void show_arbitration_rules(struct report *report, const struct port *port,
			    const struct arbitration *arbitration);
void show_arbitration_facts(struct report *report, const struct arbitration *arbitration);

/* Starts a tree over the record's bytes, under a heading. */
void show_start_tree(struct job *job, struct tree *tree, const struct record *record);

/* One entry of a table, in one block. */
struct entry {
	const struct record *record;
	unsigned at;	 /* within the block */
	unsigned number; /* within the table */
};

typedef VEC(struct entry) entry_list;

struct entry_table {
	const struct job *job;
	struct port *port;
	struct entry *entries;
};

/* The known entries of all blocks that have been read, up to `limit` (-1 for all). */
entry_list show_list_entries(const struct showing *showing, int64_t limit);
/* A field of the entry, by its place within the entry; -1 if unknown. */
int64_t entry_field(const struct entry *entry, unsigned bit, unsigned width);
/* Links the row to the entry's bytes. */
void row_from_entry(struct row *row, const struct entry *entry);
/* Adds `table`, with an entry_table as its context. Takes over the list. */
void show_entries(struct showing *showing, entry_list *entries, struct table table);
