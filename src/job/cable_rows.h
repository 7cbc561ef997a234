/* `links` and `ports` give an XDR cable one row for all its planes, in every format. */
#pragma once

#include "job/command.h"
#include "shape/cables.h"

extern const struct command_option cable_rows_options[];

/* The columns that cable_rows_add_rate() and cable_rows_add_planes() fill are RATE_COLUMNS and: */
/* clang-format off */
#define PLANES_COLUMN { "planes", NULL, COLUMN_APPENDED }
/* clang-format on */

struct cable_row {
	struct port *port;
	bool joins_planes; /* it stands for the planes of its cable too */
};

typedef VEC(struct cable_row) cable_row_list;

/*
 * Adds a row for each port, but only one for the planes of a cable. They stay apart if --planes is
 * given, or if `ports` has only some of them, as when one chip of a switch is named.
 */
void cable_rows_make(struct job *job, const port_list *ports, cable_row_list *rows);
/* The planes that the row stands for. */
struct cable_end cable_rows_end(struct fabric *fabric, const struct cable_row *row);
/* Of those planes, the port whose link is in the earliest state. */
const struct port *cable_rows_least_ready(const struct cable_end *end, const struct port *port);
void cable_rows_add_rate(struct row *row, const struct cable_end *end, const struct port *port);
void cable_rows_add_planes(struct row *row, const struct cable_end *end);

/* Whether it could be one plane of an XDR cable, which only the shape can settle. */
bool port_may_be_plane(const struct port *port);
