/* Opening saved fabrics: snapshots and other tools' files, told apart by their contents. */
#pragma once

#include "fabric/fabric.h"

typedef VEC(struct sm_log *) sm_log_list;

struct fabric_file {
	const char *name;     /* its path, or "standard input" */
	struct text contents; /* no longer gzipped; reading may change it */
	bool is_cut_short;    /* only a capture is taken so, since its packets stand alone */
};

/* Whether the text shows a form that an importer reads, other than OpenSM's dumps. */
bool fabric_text_has_form(const struct text *text);

/*
 * One of the files holds the fabric, and the others add to it. Lines that could not be read become
 * the fabric's notes. NULL on failure. `names` may be NULL.
 */
struct fabric *fabric_parse(struct fabric_file *files, size_t count, const struct name_map *names,
			    struct error *err);
/* The same from paths, where "-" is standard input, and a folder stands for a tool's files in it.
 */
struct fabric *fabric_open(const char *const *paths, size_t count, const struct name_map *names,
			   struct error *err);
/*
 * The same, but OpenSM's logs among the files go to `logs`, and a recording is opened at the TIME
 * `at` unless that is NULL. `*fabric` is left NULL if there is nothing but logs.
 */
bool fabric_open_with_logs(const char *const *paths, size_t count, const char *at,
			   const struct name_map *names, sm_log_list *logs, struct fabric **fabric,
			   struct error *err);
/* fabric_open_with_logs() lets a capture name no node. This frees such a fabric, and fails. */
struct fabric *fabric_unless_only_mads(struct fabric *fabric, struct error *err);
