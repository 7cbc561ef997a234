/* The parts of `top`: top.c takes the readings and ranks them, and top_table.c lays them out. */
#pragma once

#include "command/command.h"
#include "fabric/traffic.h"

enum grouping { BY_PORT, BY_HOST, BY_SWITCH, GROUPING_COUNT };
/* After the measures. */
enum { SORT_BY_NAME = MEASURE_COUNT, SORT_BY_PEER, SORT_COUNT };

const char *grouping_word(size_t grouping); /* NULL past the last */
const char *sort_word(size_t sort);	    /* the same */

struct top_row {
	double key;
	uint32_t order, sample;
	const struct port *port;       /* the first, of a group */
	const struct traffic *traffic; /* NULL if it is to be worked out when the row is shown */
};

struct top_view {
	enum span span;
	enum grouping grouping;
	unsigned sort;
	struct top_row *rows;
	size_t count;
	int64_t now_us, stale_after_us;
	bool has_history;
};

/* What a row of hosts or switches is called. */
const char *top_group_name(const struct node *node, enum grouping grouping);
void top_add_table(struct report *report, struct top_view view);
