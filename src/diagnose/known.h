/* The file of acknowledged findings: a line for each, which people may edit. */
#pragma once

#include <sys/stat.h>

#include "base/overwrite.h"
#include "base/site_file.h"
#include "diagnose/finding.h"

struct known {		  /* set `path`, and zero the rest */
	const char *path; /* NULL if they are kept only in memory */
	struct map by_id;
	struct complaints complaints;
	struct stat as_read; /* zeroes if there was no file */
	unsigned revision;   /* rises each time that it is read */
	struct arena arena;
};

/* Reads the file if it has changed. A missing file lists nothing. */
void known_refresh(struct known *known);
void known_free(struct known *known);

/* Marks the ranked findings that the file covers at `now_us`, and arranges them again. */
void known_apply(const struct known *known, struct findings *findings, int64_t now_us);

struct acknowledgement {
	VEC(const struct finding *) findings;
	const char *reason;
	int64_t until_us; /* 0 for no expiry */
};

/* Adds a line for each finding, in place of any that it had. The other lines stay. */
bool known_add(const char *path, const struct acknowledgement *ack, struct error *err);
void known_add_in_memory(struct known *known, const struct acknowledgement *ack);

extern const struct file_kind known_file_kind; /* check it before known_add() */
