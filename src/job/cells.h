/* Cells and columns that many commands' tables share. */
#pragma once

#include "fabric/meter.h"
#include "job/session.h"
#include "print/table.h"

/* The columns of an END, under `prefix` such as "a." or "". People see the name and port. */
/* clang-format off */
#define END_COLUMNS(prefix, title, flags) \
	{ prefix "guid", NULL, 0 }, { prefix "name", (title), COLUMN_SHRINK | (flags) }, \
	{ prefix "port", "Port", COLUMN_RIGHT | COLUMN_GLOSSED | (flags) }, { prefix "label", NULL, COLUMN_APPENDED }
/* clang-format on */
enum { END_COLUMN_COUNT = 4 };
/* The whole name for scripts, and the short one for people. NULL is unknown. */
void row_name(struct row *row, const struct node *node);
void row_end(struct row *row, const struct port *port); /* NULL fills them with nothing */
/* On a page whose title names the host, an adapter goes by the rest of its name. */
void row_end_within(struct row *row, const struct port *port, bool within_host);
bool ports_are_of_host(const port_list *ports, const char *word); /* `word` may be NULL */

/* Three columns: width and speed for machines, and both together for people. */
/* clang-format off */
#define RATE_COLUMNS(flags) { "width", NULL, COLUMN_WIDTH }, { "speed", NULL, COLUMN_SPEED }, { NULL, "Link", (flags) }
/* clang-format on */
void row_rate(struct row *row, const struct port *port);

void row_state(struct row *row, const struct port *port);
void row_bool_if(struct row *row, bool known, bool value);
void row_known(struct row *row, int64_t number); /* unknown if negative */
/* The same, for an amount that people see as "171 Gb/s", "86%" or "12.3k". */
void row_amount(struct row *row, double amount, struct brief (*format)(double amount));
#define row_bit_rate(row, bits_a_second) row_amount((row), (bits_a_second), format_bit_rate)
#define row_load(row, share) row_amount((row), (share), format_share)
#define row_scaled(row, amount) row_amount((row), (amount), format_scaled)
/* The share of time stalled. Where that is unknown, people see the ticks of PortXmitWait. */
void row_stalled(struct row *row, double share, double ticks);
#define STALLED_COLUMN(flags) \
	{ \
		"stalled", "Stalled", COLUMN_RIGHT | COLUMN_SHARE | COLUMN_APPENDED | (flags) \
	}

/* "12 s old" for a reading that should have been replaced by now; else nothing. */
#define AGE_COLUMN \
	{ \
		NULL, "", COLUMN_PASSING \
	}
void row_age(struct row *row, const struct session *session, int64_t read_at_us);

/* The error counters that are not zero, by name, for people. */
void row_errors(struct row *row, const struct port *port, const struct reading *reading);
/* The same, into an empty text. Returns its tone. */
enum tone describe_errors(struct text *list, const struct port *port,
			  const struct reading *reading);

/* Extends a list with an END. `port` is NULL for the node as a whole. */
void row_list_place(struct row *row, const struct node *node, const struct port *port);
/* A list of ENDs, of which people see only the length. */
void row_ends(struct row *row, const port_list *ports);
/* As add_host_list(). */
const char *host_list_in(struct arena *arena, const port_list *ports, size_t most_bytes);

/* Stable for the life of the fabric. */
static inline uint64_t
port_row_id(const struct port *port)
{
	return (uint64_t)port->node->index << 8 | port->number;
}
