/* What tools say in words about a MAD: OpenSM's headers, and the attribute of a bare payload. */
#pragma once

#include "decode/paste/dump.h"

/* A MAD whose header OpenSM wrote as lines of "name.....value". */
struct logged_mad {
	unsigned line; /* where it starts; 0 if there is none */
	uint8_t bytes[MAD_SIZE], known[MAD_SIZE];
	bool header_added;
	size_t at; /* in the dump, once the header is there */
};

bool logged_mad_starts(const char *line);
/* Returns false if the line is none of the header's. */
bool logged_mad_take(struct logged_mad *mad, const char *line);
/* The rows of data go between these two. */
void logged_mad_add_header(struct logged_mad *mad, struct dump *dump);
void logged_mad_finish(struct logged_mad *mad, struct dump *dump);

/* Updates the hint from a line of prose. Returns true if a bare payload comes next. */
bool hint_take(struct hint *hint, const char *line);
