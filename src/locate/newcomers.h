/*
 * The SA finds only whole descriptions, so it cannot say whether a host has gained an adapter of a
 * name that nobody foresaw. But such an adapter needs a LID, which every switch then forwards.
 */
#pragma once

#include "locate/locator.h"

/* `adapter` is one of those that the hints gave for a host's name. */
void newcomers_note_host(struct locator *locator, const char *word, struct node *adapter);
/* Lowers the MADs that the next may spend, unless that has begun. */
void newcomers_limit(struct locator *locator, size_t most_mads);
/*
 * Fails if one of those hosts may have another adapter by now. If it would take too many MADs to
 * tell, it sets locator->trusts_hints instead.
 */
enum search newcomers_rule_out(struct locator *locator);
