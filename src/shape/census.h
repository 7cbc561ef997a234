/* Figures about a shape, which `overview` and the map both show. */
#pragma once

#include "shape/shape.h"

struct census_entry {
	const char *kind;    /* of a model: "switch", "adapter" or "router" */
	const char *name;    /* NULL if unknown */
	const char *product; /* of a switch, if its description gives one */
	struct rate rate;
	size_t count;
};

typedef VEC(struct census_entry) census_list;

/* The commonest come first, and switches before adapters. The caller frees the list. */
void census_of_models(const struct shape *shape, const struct fabric *fabric, census_list *models);
void census_of_rates(const struct shape *shape, const struct fabric *fabric, census_list *rates);

/* Their bandwidth downwards over that upwards, or cables if a rate is unknown. -1 if either is 0.
 */
double census_oversubscription(const struct shape *shape, const switch_list *switches);
struct brief format_oversubscription(double ratio); /* "1:1", "2.5:1" */
/* As format_rate(), or "3 lanes of XDR" for a cable that has lost a plane. */
struct brief format_cable_rate(struct rate rate);
/* These are the counts that `problems` warns of. */
size_t census_missing_uplinks(const switch_list *switches);
size_t census_missing_switches(const struct shape *shape, unsigned tier);

/* "3 tiers, 4 pods, 8 rails", or "no tiers". */
void census_add_outline(struct text *out, const struct shape *shape);

/* The chip's name, such as "ConnectX-7" or "Quantum-2"; NULL if unknown. */
const char *node_model(const struct node *node);
