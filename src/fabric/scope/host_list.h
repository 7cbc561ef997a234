/* Slurm-style host lists: gpu[001-016,20],r[1-2]n[1-3]. Case does not count. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct host_list { /* all zeroes is empty */
	VEC(struct listed_host *) hosts;
	struct map by_name;
	VEC(struct wide_pattern *) wide; /* too many names to spell out */
	struct arena arena;
};

/* Adds one name, or all that its brackets stand for. False if those are malformed. */
bool host_list_add(struct host_list *list, const char *term);
/* Whether it has the first `length` bytes of `name`. That host then counts as found. */
bool host_list_find(struct host_list *list, const char *name, size_t length);
/* Adds those not found, separated by commas. */
void host_list_add_missing(const struct host_list *list, struct text *out);
void host_list_free(struct host_list *list);
