/* The parts of `top`: taking the readings, ranking them, and laying them out. */
#pragma once

#include "base/slice.h"
#include "fabric/traffic.h"
#include "job/command.h"

enum grouping { BY_PORT, BY_HOST, BY_SWITCH, GROUPING_COUNT };
/* After the measures. */
enum { SORT_BY_NAME = MEASURE_COUNT, SORT_BY_PEER, SORT_COUNT };

const char *grouping_word(size_t grouping); /* NULL past the last */
const char *sort_word(size_t sort);	    /* the same */

struct top_row {

	const struct port *port;       /* the first, of a group */
	const struct traffic *traffic; /* NULL if it is to be worked out when the row is shown */
	uint32_t sample;
};

struct top_view {
	enum span span;
	enum grouping grouping;
	unsigned sort;
	struct top_row *rows;
	size_t count;
	const struct session *watched; /* NULL unless the numbers are live */
};

struct ranking {
	struct top_view view; /* has its rows once the ranking is whole */
	port_list ports;
	bool frozen;
	size_t added;
	VEC(struct top_row) rows;
	VEC(uint64_t)
	keys; /* a row's place above its index, which keeps ties in the order of names */
	struct map groups;
	struct arena arena;
};

/* Takes over `ports`. The rows of a frozen ranking keep their numbers as they are now. */
struct ranking *ranking_new(struct top_view view, port_list *ports, bool frozen);
bool ranking_advance(struct ranking *ranking, struct time_slice slice); /* true when it is whole */
void ranking_free(struct ranking *ranking);
void top_add_table(struct report *report, struct top_view view);
