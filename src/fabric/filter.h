/* A FILTER: names, parts of names, host lists, Slurm jobs and addresses, joined by commas. */
#pragma once

#include "base/word_set.h"
#include "fabric/target.h"

struct filter;

/* An empty or NULL `words` matches all. NULL on failure. The name map resolves a job:ID. */
struct filter *filter_new(struct fabric *fabric, const char *words, struct error *err);
/* For the explorer's `/`: a word matches every name that contains it, so gpu1 finds gpu10. */
struct filter *filter_new_search(struct fabric *fabric, const char *words, struct error *err);
/* Whether filter_new() would succeed. For plain words it need not look at the nodes. */
bool filter_is_sound(struct fabric *fabric, const char *words);
bool filter_matches(const struct filter *filter, const struct node *node);
/* Also counts the nodes of this fabric as found, for a comparison of two. */
void filter_look_in(const struct filter *filter, const struct fabric *fabric);
/* Adds what it names and no node matches: "gpu033, gpu034". False if there is nothing. */
bool filter_add_missing(const struct filter *filter, struct text *out);
void filter_list_missing(const struct filter *filter, struct word_set *out); /* the same, singly */
/* Whether it asks Slurm, which is not to be done for each key that is typed. */
bool filter_names_a_job(const char *words);
void filter_list_jobs(const char *words, struct word_set *ids); /* `words` may be NULL */
void filter_free(struct filter *filter);
