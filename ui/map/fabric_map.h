/* The map: a cell for each switch, by tier and pod, with the worst problems beneath. */
#pragma once

#include "diagnose/finding.h"
#include "shape/census.h"
#include "ui/common/explorer.h"
#include "ui/map/layout.h"

enum map_colour { COLOUR_PROBLEMS, COLOUR_LOAD, COLOUR_ERRORS, COLOUR_COUNT };

struct fabric_map { /* set `explorer`, and zero the rest */
	struct explorer *explorer;
	struct shape *shape; /* held; NULL before the first fabric_map_show() */
	struct map_part part;
	struct map_layout layout;
	struct box cells_box, worst_box; /* as of the latest drawing */
	int top;			 /* the first line in view, if the layout is too high */
	int fitted_width, fitted_height;

	/* These visit every port, so they follow a new shape piece by piece, between keys. */
	census_list rates, models;
	VEC(double) ratios; /* each pod's oversubscription */
	size_t counted;	    /* the pieces that are done */

	enum map_colour colour;
	float *values; /* by the index of the switch: its load or errors; negative if unknown */
	size_t measured;
	int64_t measure_due_us;
	double sent;		/* by all the adapters, in bits a second */
	size_t rated, adapters; /* the ports that have a rate, of all */

	const struct node *node; /* the cursor, as a switch's first chip, to outlast the shape */
	size_t finding;		 /* from 1, while the cursor is among the worst problems; else 0 */
	VEC(const struct finding *) worst; /* good only until the checks next run */
};

/* Shows that part of the shape from now on. Cheap if neither has changed. */
void fabric_map_show(struct fabric_map *map, struct shape *shape, struct map_part part);
/* Ignores an action that would leave the map by its left edge. */
struct reaction fabric_map_act(struct fabric_map *map, enum action action);
struct reaction fabric_map_click(struct fabric_map *map, int y, int x);
struct jump fabric_map_selection(struct fabric_map *map);
void fabric_map_free(struct fabric_map *map);

/* For the drawing. */
const struct map_cell *fabric_map_cursor(const struct fabric_map *map); /* NULL if it is empty */
/* The one that a cell of several shows, and that Enter opens: the worst. */
struct shape_switch *fabric_map_switch_of(const struct fabric_map *map,
					  const struct map_cell *cell);
/* The worst finding on any of its chips, or NULL. */
const struct trouble *fabric_map_trouble(const struct fabric_map *map,
					 const struct shape_switch *at);
/* Lists the findings in that part of the fabric, worst first. */
void fabric_map_list_worst(struct fabric_map *map);
