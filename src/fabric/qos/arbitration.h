/* How a port divides its link among its VLs, by its two arbitration tables and VLHighLimit. */
#pragma once

#include "base/units.h"
#include "fabric/record.h"

enum { DROPPING_VL = 15, UNLIMITED_HIGH_PRIORITY = 255, FIRST_HIGH_PART = 3 };

enum arbitration_priority { ARBITRATION_LOW, ARBITRATION_HIGH, ARBITRATION_PRIORITIES };

/*
 * A part of the link while every VL has full packets waiting. It is a range, since a device may
 * give the low table one packet at its turn, or one whole entry. Both are negative if unknown.
 */
struct share {
	double least, most;
};

#define UNKNOWN_SHARE ((struct share){ -1, -1 })

struct arbitration_table {
	unsigned weights[DROPPING_VL], packets[DROPPING_VL]; /* by VL, in one round of the table */
	unsigned all_weights, all_packets, turns;
};

struct arbitration {
	int vl_count;		      /* that are operational; -1 if unknown, as are the next two */
	int high_limit, packet_bytes; /* VLHighLimit and NeighborMTU */
	bool has_tables;	      /* false if the port has none, or they are not all read */
	bool lacks_tables;	      /* the port has none */
	struct arbitration_table tables[ARBITRATION_PRIORITIES];
};

/* How many data VLs are operational; -1 if unknown. */
int arbitration_vl_count(const struct port *port);
/* From what has been read. Sends nothing. */
struct arbitration arbitration_of(const struct port *port);
/* Whether an entry is ever served: it has a weight, and its VL is operational. */
bool arbitration_takes_turns(const struct arbitration *arbitration, int64_t vl, int64_t weight);
/* How many full packets the high table may send in a row; -1 if unknown or unlimited. */
int arbitration_high_packets(const struct arbitration *arbitration);
struct share arbitration_entry_share(const struct arbitration *arbitration,
				     enum arbitration_priority priority, unsigned weight);
struct share arbitration_vl_share(const struct arbitration *arbitration, unsigned vl);
struct brief arbitration_format_share(struct share share); /* "7-18%"; it must be known */
