/*
 * The SA finds only whole descriptions, so it cannot say whether a host has gained an adapter of a
 * name that nobody foresaw. But such an adapter needs a LID, which every switch then forwards. One
 * that has another's LID, or was renamed, shows only in a discovery. So the hints for a host lapse,
 * and an answer gives their age unless they are fresh.
 */
#pragma once

#include "locate/locator.h"

#define HOST_HINTS_LAST_US (86400 * SECOND)

/* `adapter` is one of those that the hints gave for a host's name. */
void newcomers_note_host(struct locator *locator, const char *word, struct node *adapter);
/* Lowers the MADs that the next may spend, unless that has begun. */
void newcomers_limit(struct locator *locator, size_t most_mads);
/* Fails if a new LID may be another adapter of those hosts. It does not look where that is dear. */
enum search newcomers_rule_out(struct locator *locator);
/* After that: whether the answer should say how old its list of adapters is. */
bool newcomers_are_in_doubt(const struct locator *locator);
