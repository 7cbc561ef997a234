/* Which record of the model a MAD is about: the reverse of fabric/readable.c's requests. */
#pragma once

#include "fabric/record.h"

/*
 * Adds the queries that the MAD asks or answers: none if the model has no place for it, and several
 * for a Set of many SL-to-VL tables. `end` is the end port that it reached. `data` is its payload.
 */
void reply_query_find(const uint8_t *mad, const uint8_t *data, struct port *end, query_list *out);
