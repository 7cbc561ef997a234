/* The parts of the reader of ibdiagnet2.db_csv: its rows, and what each section's rows mean. */
#pragma once

#include "base/csv.h"
#include "store/import/import.h"

/* A column that holds one field of an attribute. A list of them ends with NULLs. */
struct db_column {
	const char *heading, *field;
};

enum { MOST_DB_LAYOUTS = 2 };

struct db_row {
	struct import *import;
	const struct db_section *section;
	struct csv_row headings, values;
	bool is_cut;			      /* the section lacks its last rows */
	struct draft drafts[MOST_DB_LAYOUTS]; /* filled from the section's layouts */
};

struct db_section {
	const char *name;
	void (*read)(struct db_row *row);
	struct db_layout {
		const struct attribute *attribute;
		const struct db_column *columns;
	} layouts[MOST_DB_LAYOUTS];
	void (*conclude)(struct import *import); /* if the section is whole; may be NULL */
};

/*
 * A file of sections defines a list of them, in the order in which they must be read, and ending
 * with a NULL name. db_csv.c has the table of these lists. Several may read one section.
 */
extern const struct db_section db_fabric_sections[], db_device_sections[], db_diagnosis_sections[];

const char *db_text(const struct db_row *row, const char *heading); /* NULL if absent or N/A */
/* False if it is absent or N/A, and also, with a complaint, if it is not a number up to `most`. */
bool db_number(struct db_row *row, const char *heading, uint64_t most, uint64_t *number);
/* The same, but complains whenever it fails: the row cannot do without it. */
bool db_key(struct db_row *row, const char *heading, uint64_t most, uint64_t *number);

/* What the row is about; NULL, with a complaint, if the fabric lacks it. */
struct node *db_node(struct db_row *row, const char *guid_heading);
struct port *db_port(struct db_row *row);
/* A `read` for the sections whose layouts say it all. */
void db_read_port_attributes(struct db_row *row);
