/* Reading the forwarding tables that keep two jams apart. A fabric without a jam is asked nothing.
 */
#pragma once

#include "live/ask.h"

/* The switches on either side of a stalled cable; none if their tables are too much to read. */
void jam_tables_choose(const struct fabric *fabric, node_list *switches);
/* Asks for about `most_requests` at a time. It adds to need->waiting only: routes are optional. */
void jam_tables_want(struct fabric *fabric, const node_list *switches, uint64_t most_requests,
		     struct need *need);
