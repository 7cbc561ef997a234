/* A row for each switch and a cell for each port. Height says what colour says. */
#pragma once

#include "fabric/traffic.h"
#include "ui/common/explorer.h"

struct heat_map { /* set `explorer`, and zero the rest */
	struct explorer *explorer;
	enum measure measure;
	enum span span;
	node_list switches;
	struct node *node; /* the selection */
	size_t port;	   /* from 0 for port 1 */
	size_t row, top, left;
	struct box cells;
	int cell_width;
};

/* `filter` may be NULL. */
void heat_map_draw(struct heat_map *map, struct box box, const char *filter);
struct reaction heat_map_act(struct heat_map *map, enum action action);
struct reaction heat_map_click(struct heat_map *map, int y, int x);
struct port *heat_map_selection(const struct heat_map *map); /* or NULL */
