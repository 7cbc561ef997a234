/*
 * Which nodes a word names. This is the one rule, for a TARGET and for a FILTER:
 *
 * - A word that is some node's whole name or host, or differs from one only in the number at its
 *   end, names just that. So a host that is down is missing, and no other answers for it.
 * - Any other word names those that contain it, but never as a piece of a longer number.
 */
#pragma once

#include "fabric/fabric.h"
#include "fabric/scope/host_list.h"

struct name_match {		/* all zeroes matches nothing */
	bool finds_any_part;	/* set it first, for a search: then gpu2 finds gpu20 too */
	struct host_list whole; /* names that count only as a whole; callers may add to it */
	struct word_set parts, patterns;
	VEC(size_t) part_lengths; /* each once */
};

/* Sets `found` in those words that are some node's whole name or host. */
void name_match_find_whole(struct word_set *words, const struct fabric *fabric);
/* The word that stands for the node as a host list's would: without its domain or adapter. */
const struct word *name_match_host(const struct word_set *hosts, const struct node *node);
/* Adds words, each as a whole name or as a part, by the rule above. */
void name_match_add_words(struct name_match *match, struct word_set *words,
			  const struct fabric *fabric);
/* The pattern has * for any text, and must fit a whole name or host. */
void name_match_add_pattern(struct name_match *match, const char *pattern);

/* Each word that names the node then counts as found, unless the node is lost. */
bool name_match_node(const struct name_match *match, const struct node *node);
/* Adds the words that are not found, separated by commas. */
void name_match_add_missing(const struct name_match *match, struct text *out);
void name_match_list_missing(const struct name_match *match, struct word_set *out); /* singly */
void name_match_free(struct name_match *match);

/* The name or host that is most like the word; NULL if the fabric is empty. */
const char *name_match_nearest(const struct fabric *fabric, const char *word);
/* Those with no host's name, any of which may belong to a host that seems to be missing. */
size_t count_unnamed_adapters(const struct fabric *fabric);
