/* Slurm-style host lists: gpu[001-016,20],r[1-2]n[1-3]. Case does not count. */
#pragma once

#include "base/text.h"
#include "base/word_set.h"

struct host_list { /* all zeroes is empty */
	struct word_set hosts;
	VEC(struct wide_pattern *) wide; /* too many names to spell out */
	struct arena arena;
};

typedef VEC(const char *) host_names;

/* Adds one name, or all that its brackets stand for. False if those are malformed. */
bool host_list_add(struct host_list *list, const char *term);
/* Cuts the first term off a list, at a comma outside brackets. `*rest` is NULL after the last. */
char *host_list_next_term(char **rest);

typedef void host_visitor(void *context, const char *name, size_t length);
/* Visits each name of a whole list. False if that is malformed, or longer than any fabric. */
bool host_list_visit(const char *list, host_visitor *visit, void *context);

/* Whether a range that was not spelled out has the first `length` bytes of `name`. */
bool host_list_has_wide(const struct host_list *list, const char *name, size_t length);
/* Extends `missing` with the hosts that are not found, and writes them all with commas. */
void host_list_add_missing(const struct host_list *list, host_names *missing, struct text *out);
/* Adds words for each range that is wider than any fabric. */
void host_list_name_wide(const struct host_list *list, struct word_set *out);
void host_list_free(struct host_list *list);
