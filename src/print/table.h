/* Tables whose rows are made on demand, so that only those in view are ever formatted. */
#pragma once

#include "base/memory.h"
#include "print/look.h"

struct field;
struct report;
struct tree;
struct tree_field;

enum { MOST_COLUMNS = 60, MOST_MEMBERS = 4, HEAT_LEVELS = 8 };

typedef uint64_t column_set;
#define COLUMN_BIT(column) ((column_set)1 << (column))

static inline int
first_column(column_set columns)
{
	return __builtin_ctzll(columns);
}

enum column_flags {
	COLUMN_RIGHT = 1 << 0,	  /* aligned to the right */
	COLUMN_SHRINK = 1 << 1,	  /* cut first on a narrow screen */
	COLUMN_EXTRA = 1 << 2,	  /* left out on a narrow screen, the last one first */
	COLUMN_LEAST = 1 << 3,	  /* an extra one that goes before the others */
	COLUMN_APPENDED = 1 << 4, /* newer than its neighbours, so CSV has it last */
	COLUMN_GLOSSED = 1 << 5,  /* it shows more than its value, and a narrow screen only that */
	COLUMN_CHART = 1 << 6,	  /* it is drawn, and has no value to sort by */
	COLUMN_PASSING = 1 << 7,  /* mostly empty, so a pane gives it room only while it is not */

	/*
	 * At most one type. It says what units and words --where takes for the column. A column
	 * without one holds plain numbers or text.
	 */
	COLUMN_SHARE = 1 << 8, /* from 0 to 1 */
	COLUMN_BIT_RATE = 1 << 9,
	COLUMN_BYTES = 1 << 10,
	COLUMN_SECONDS = 1 << 11,
	COLUMN_MICROSECONDS = 1 << 12,
	COLUMN_TIME = 1 << 13, /* seconds since 1970 */
	COLUMN_WIDTH = 1 << 14,
	COLUMN_SPEED = 1 << 15,
	COLUMN_SEVERITY = 1 << 16,
	COLUMN_ENDS = 1 << 17, /* a list of ENDs */

	COLUMN_EXACT = 1 << 18, /* in another case, its key is the name of a decoded field */

	COLUMN_UNITS = COLUMN_SHARE | COLUMN_BIT_RATE | COLUMN_BYTES | COLUMN_SECONDS |
		       COLUMN_MICROSECONDS,
	COLUMN_TYPES = COLUMN_UNITS | COLUMN_TIME | COLUMN_WIDTH | COLUMN_SPEED | COLUMN_SEVERITY |
		       COLUMN_ENDS,
};

struct column {
	const char *key;   /* in JSON and CSV; one dot nests it; NULL if only people see it */
	const char *title; /* for people; NULL if only machines see it */
	unsigned flags;
};

enum cell_type {
	CELL_UNKNOWN, /* null */
	CELL_ABSENT,  /* the key is left out */
	CELL_BOOL,
	CELL_NUMBER,
	CELL_REAL,
	CELL_STRING,
	CELL_LIST,
	CELL_SPARK, /* shown as bars; its text is a digit from 0 to 8 for each */
};

/* Why a cell shows only "?" or "-". */
enum blank { BLANK_NOT, BLANK_UNKNOWN, BLANK_NONE };

/* One element of a list: a lone value, or an object of a few members. */
struct element {
	struct member {
		const char *key;     /* NULL for a lone value */
		enum cell_type type; /* CELL_UNKNOWN, CELL_REAL for any number, or CELL_STRING */
		double number;
		size_t text_at; /* for member_text() */
	} members[MOST_MEMBERS];
	size_t count;
};

struct cell {
	enum cell_type type;
	enum tone tone;
	union {
		uint64_t number; /* and CELL_BOOL */
		double real;
		struct {
			uint32_t first, count; /* of the row's elements */
		} list;
	};
	enum blank blank;
	bool is_rate;  /* of the cable at the row's subject, or else where it jumps to */
	bool is_name;  /* a narrow column drops what it shares with its neighbours */
	bool has_code; /* a string that is the name of `number` */
	uint8_t heat; /* for the explorer's colour: from 1, harmless, to HEAT_LEVELS; 0 to go by the
			 tone */
	bool is_saturated; /* unknown because it may be any higher, so it counts as the largest */
	size_t value_at, shown_at; /* offsets of strings in the row's buffer */
};

/* All zeroes is an empty row. A table's fill() adds one cell for each column, in order. */
struct row {
	struct cell cells[MOST_COLUMNS];
	size_t count;
	struct text strings;
	VEC(struct element) elements; /* of all its lists */
	struct text member_strings;
	column_set
		unwanted; /* set by whoever reads the row; the text of these cells may be empty */
	bool is_data;	  /* the same: nothing of it will be shown to people */

	uint64_t id; /* keeps the selection on this row when rows move; by default its index */
	enum tone tone;
	struct jump jump;
	struct jump subject;  /* the port whose counters it shows, kept fresh while it is in view */
	unsigned later_ports; /* after `subject`, that the row stands for too */
	bool moves;	      /* its values change all the time, so a change is not worth a mark */
	bool spares_hosts;    /* --hostlist leaves out the hosts that it names */
	/* For --hostlist, the hosts that it is about and the fabric lacks; NULL for a maybe. */
	VEC(const char *) absent_hosts;
	struct text help;     /* shown by the explorer while the row is selected */
	struct text detail;   /* the same, and also printed under the row in plain text */
	const uint8_t *bytes; /* the attribute that the row came from, for the hex view, or NULL */
	size_t size;
	unsigned bit, bits;
	const struct field *field; /* if the row shows one field; else NULL */
};

enum page_step {
	PAGE_MORE,
	PAGE_LAST,
	PAGE_FAILED
}; /* a failed page is the last, and has its rows */

struct table {
	const char *key;     /* in JSON, where "forward.hops" nests; NULL if only people see it */
	const char *heading; /* may be NULL */
	const char *empty;   /* says why there are no rows; may be NULL */
	const struct column *columns;
	size_t column_count, row_count;
	size_t rows_in_summary; /* plain text folds those after them, unless this is 0 */
	const char *rows_are;	/* "cables", for the line that counts the folded ones */
	bool is_aside;		/* such as the checks that were not run, which no query may hide */
	bool is_log;	   /* its rows are printed as they happen: one line each, and no titles */
	uint64_t revision; /* if not 0: while it stays, rows stay too, though more may follow */
	void *context;
	void (*fill)(const struct table *table, size_t index, struct row *row);
	/*
	 * Optional, for rows that are read only as they are printed: puts the next ones in place of
	 * the present ones, or with `keeps_rows` after them, and sets row_count. Not for a pane.
	 */
	enum page_step (*read_page)(struct table *table, bool keeps_rows, struct error *err);
	/* Optional: the tree that a row stands for, until the next call. Queries take its fields.
	 */
	const struct tree *(*tree)(const struct table *table, size_t index);
	/* Optional, and quicker: only as much of it as has the field, or NULL if it cannot have it.
	 */
	const struct tree *(*tree_with)(const struct table *table, size_t index,
					const struct tree_field *field);
	/* With `tree`: calls `visit` with every field that one can have. */
	void (*each_tree_field)(void (*visit)(void *context, const char *group, const char *name),
				void *context);
	/* Optional: a row's id without filling it, for long tables whose rows move far. */
	uint64_t (*id)(const struct table *table, size_t index);
	/* Optional: the usual order, highest first. Without it, that is the order of the rows. */
	double (*rank)(const struct table *table, size_t index);
	/* Optional: what Enter opens, which must own its data. If empty, it follows the jump. */
	bool (*open)(const struct table *table, size_t index, struct report *out,
		     struct error *err);
};

#define COLUMNS(array) .columns = (array), .column_count = sizeof(array) / sizeof((array)[0])

uint64_t table_new_revision(void); /* one that no table has had */
void table_row(const struct table *table, size_t index, struct row *row); /* reuses `row` */
void row_free(struct row *row);
bool column_can_sort(const struct column *column);	   /* by a click on its heading */
column_set table_shown_columns(const struct table *table); /* those that people see */
column_set table_data_columns(const struct table *table);  /* those of JSON and CSV */

/* Whether the next cell will be read. A fill() may spare itself the work of one that is not. */
static inline bool
row_wants_next(const struct row *row)
{
	return !(row->unwanted & COLUMN_BIT(row->count));
}

void row_unknown(struct row *row); /* shown as "?" */
void row_none(struct row *row);	   /* null too, but shown as "-": there is nothing to know */
void row_absent(struct row *row);
void row_skip_to(struct row *row, size_t column); /* passes over cells that are not wanted */
void row_bool(struct row *row, bool value);
void row_number(struct row *row, uint64_t number);
void row_real(struct row *row, double real);
void row_real_spelled(struct row *row, double real, const char *digits);
/* A code by its name, or in hex if that is NULL. A query takes either the name or the number. */
void row_code(struct row *row, const char *name, uint64_t code, unsigned hex_digits);
void row_guid(struct row *row, uint64_t guid);
void row_string(struct row *row, const char *string); /* untrusted; NULL is unknown */
void row_printf(struct row *row, const char *format, ...) PRINTF_LIKE(2);
/* `count` values scaled against `most`; a negative one is a gap. */
void row_spark(struct row *row, const float *values, size_t count, double most);
/*
 * The same for a chart of load on each row of a table. Its bars stop short of the row above, and
 * each has the heat of its height.
 */
void row_load_spark(struct row *row, const float *values, size_t count, double most);
int load_heat(double share);
int load_spark_heat(char digit);

/* Starts a list, which the row_list_ functions then extend. */
void row_list(struct row *row);
void row_list_number(struct row *row, uint64_t number);
void row_list_real(struct row *row, double real); /* null for NAN */
void row_list_string(struct row *row, const char *string);
/* An END of the JSON interface. A negative port is null: the node as a whole. */
void row_list_end(struct row *row, uint64_t guid, int port, const char *name);
void row_list_change(struct row *row, const char *name, const char *from, const char *to);
void row_list_job(struct row *row, const char *job, const char *user);
void row_list_label(struct row *row, const char *label); /* of the latest END; may be NULL */
/* Its name in JSON, where the list's text has a shorter one. */
void row_list_full_name(struct row *row, const char *name);

bool row_shows_latest(const struct row *row); /* else row_show() would be wasted on it */
/* These change the latest cell: what people see in place of its value, and its tone. */
void row_show(struct row *row, const char *format, ...) PRINTF_LIKE(2);
void row_show_text(struct row *row, const char *text);
void row_tone(struct row *row, enum tone tone);
void row_heat(struct row *row, int level); /* from 0; it is kept within HEAT_LEVELS */

const struct element *cell_element(const struct row *row, const struct cell *cell, size_t index);
/* The element's lone value, whatever the key; else its member with that key, or NULL. */
const struct member *element_member(const struct element *element, const char *key);
const char *member_text(const struct row *row, const struct member *member); /* not yet escaped */

bool cell_is_null(const struct cell *cell);
bool cell_number(const struct cell *cell, long double *number); /* false if it holds none */

/* Adds the cells that people see, with `separator` between them. Not yet escaped. */
void row_add_shown(struct text *out, const struct table *table, const struct row *row,
		   const char *separator);
/* Not yet escaped either. */
const char *cell_shown(const struct row *row, size_t column);
const char *cell_value(const struct row *row, size_t column);
