/* A form of file that -f opens. Each is defined in a file of its own, and listed in open.c. */
#pragma once

#include "store/import/open.h"

struct import;

struct importer {
	const char *name;  /* for the list of forms in a refusal: "iblinkinfo" */
	const char *gives; /* "counters", if it is meant to go with a topology; else NULL */
	/* What its tool calls it in a folder, as for fnmatch(). */
	const char *file_names[2];

	/* Text. The readers start at the first line, and pass over what is not their own. */
	bool (*claims)(const char *line); /* whether this line shows the form to be there */
	/* Once it is there: a common line of its own, which no other form need see. May be NULL. */
	bool (*owns)(const char *line);
	void (*read)(struct import *import); /* fills an empty fabric; may be NULL */
	void (*add)(struct import *import);  /* adds to the fabric that is there; may be NULL */

	/* A binary form, which holds a whole fabric, has these instead of the first two. */
	bool (*claims_bytes)(const uint8_t *bytes, size_t size);
	bool (*read_bytes)(struct fabric *fabric, const struct fabric_file *file,
			   struct error *err);
};
