/* What tools say in words about a MAD: OpenSM's headers, and the attribute of a bare payload. */
#pragma once

#include "decode/paste/hex_row.h"
#include "decode/paste/log_stamps.h"

/* A MAD whose header OpenSM wrote as lines of "name.....value". */
struct logged_mad {
	unsigned line; /* where it starts; 0 if there is none */
	uint8_t bytes[MAD_SIZE], known[MAD_SIZE];
	struct stamp stamp;
};

struct log_clock {	     /* all zeroes has read no stamp */
	struct stamp latest; /* that no MAD has taken yet */
	struct calendar calendar;
	log_stamp first; /* 0 until one has been read */
};

/* Reads the line if it is one like "Jan 01 22:06:47 074117 [6EAE06C0] 0x20 -> SMP dump:". */
void log_clock_take(struct log_clock *clock, const char *line, struct arena *arena);

bool logged_mad_starts(const char *line);
/* Returns false if the line is none of the header's. */
bool logged_mad_take(struct logged_mad *mad, const char *line);
/* Adds it with its rows of data, and clears it. */
void logged_mad_add(struct logged_mad *mad, struct hex_rows *rows, struct dump *dump);

/* Updates the hint from a line of prose. Returns true if a bare payload comes next. */
bool hint_take(struct hint *hint, const char *line);
