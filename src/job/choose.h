/* What a FILTER and the session's scope choose, with one meaning for every command. */
#pragma once

#include "fabric/names.h"
#include "job/command.h"
#include "job/missing_hosts.h"

#define FILTER_DETAILS \
	"FILTER is a name or a part of one, a host list such as gpu[001-016], job:ID for the " \
	"hosts of a Slurm job, or a LID, GUID or directed route; join several with commas."

/*
 * These add what `words` (NULL for all) match within the scope, in the order of the names. A host
 * that is not on the fabric is noted, and makes the answer partial.
 */
enum run choose_nodes(struct job *job, const char *words, node_list *nodes);
/* Both ends of each cable that has one at such a node. */
enum run choose_ends(struct job *job, const char *words, port_list *ports);

/* Whether the word can only be a FILTER, by its commas, brackets, asterisk or job:. */
bool looks_like_filter(const char *word);
struct phrase as_host_list(const char *host);		   /* so that it does: gpu[01] */
bool matches_any(struct fabric *fabric, const char *word); /* false if it is no FILTER */
/*
 * Adds the ports of what a TARGET or a FILTER names. If that is one node or host, by its address or
 * its plain name, the scope does not count, and `target` is set if it is one node. The rest of a
 * FILTER's ports are those in the scope, with their far ends if `with_far_ends`.
 */
enum run choose_target_ports(struct job *job, const char *word, bool with_far_ends,
			     struct target *target, port_list *ports);

/*
 * Awaits what `word` names, and the neighbours there. For a directed route it visits nothing else,
 * not even to settle their names. Either word may be NULL.
 */
enum run choose_await_cables(struct job *job, const char *word, const char *port_word);
/* The neighbours alone, once job_await_target() has found what `word` names. */
enum run choose_await_cables_of_nodes(struct job *job, const char *word);
