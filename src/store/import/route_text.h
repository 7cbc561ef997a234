/* What the readers of forwarding tables share: one switch's table, until it is whole. */
#pragma once

#include "fabric/tables.h"
#include "store/import/import.h"

enum {
	MOST_POSITIONS = MOST_PORTS / PORTS_PER_POSITION + 1,
	MLID_COUNT = PERMISSIVE_LID + 1 - FIRST_MULTICAST_LID,
};

struct listed_route {
	unsigned line_number; /* 0 if the LID has no row */
	uint8_t port;
	bool names_owner; /* the row names the port that has this LID */
	bool is_disputed; /* rows differ, and nothing tells which is right */
};

struct route_text {
	struct import *import;
	struct node *node; /* NULL outside a table, and in one that is passed over */
	bool passing_over, multicast;
	bool has_gaps; /* else a LID from `first` to `last` without a row has no route */
	unsigned heading_line, first, last;
	struct map tables; /* the switches that have had one */
	struct listed_route routes[PERMISSIVE_LID + 1];
	uint16_t masks[MLID_COUNT][MOST_POSITIONS];
};

struct route_text *route_text_new(struct import *import);
/* Passes over the table, with a complaint, if the fabric has no such switch. */
void route_text_start(struct route_text *text, uint64_t guid);
/* `owner` is the port GUID that the row gives for the LID, or 0. */
void route_text_add(struct route_text *text, unsigned lid, unsigned port, uint64_t owner);
void route_text_end(struct route_text *text);
/* Frees it. Refuses the file if none of its tables was of use. */
void route_text_finish(struct route_text *text);

/* The tools write a LID in hex after 0x, or in decimal. */
bool scan_route_lid(const char **at, unsigned *lid);
/* A number, or UNREACHABLE, which gives NO_ROUTE. */
bool scan_route_port(const char **at, unsigned *port);
