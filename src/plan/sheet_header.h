/* The header of a plan in CSV: which columns hold what, in each table that stands side by side. */
#pragma once

#include "base/csv.h"

enum role { DEVICE, PORT, RACK, HEIGHT, LOCATION, ADAPTER, ROLE_COUNT };
enum { NEEDED_COLUMNS = 4, MOST_TABLES = MOST_CSV_COLUMNS / NEEDED_COLUMNS };

struct sheet_table {		    /* a column is -1 if it is absent */
	int columns[2][ROLE_COUNT]; /* for each end of the cable */
	int guids[2], state;
	int first, last; /* of the needed columns: each end's device and port */
};

struct sheet_header {
	struct sheet_table tables[MOST_TABLES];
	size_t count;
	struct sheet_table partial; /* if there is no table, what was found of one */
	bool has_unread_table;	    /* a part of one more stands beside the tables */
};

void sheet_header_read(const struct csv_row *row, struct sheet_header *header);
size_t sheet_table_count_needed(const struct sheet_table *table);
