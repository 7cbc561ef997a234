/* What the map says in words. */
#pragma once

#include "ui/map/fabric_map.h"
#include "ui/screen/trouble_count.h"

/* The fullest first. A bare ratio is explained by the legend. */
enum host_form { HOSTS_IN_FULL, HOSTS_BRIEFLY, HOSTS_AND_RATIO, HOSTS_ALONE, HOST_FORM_COUNT };

struct host_words {
	char forms[HOST_FORM_COUNT][148];
	struct trouble_count troubled;
};

/* `pod` is NULL for the whole fabric. */
struct host_words map_words_hosts(const struct fabric_map *map, const struct pod *pod);

enum map_fact { FACT_RAILS, FACT_MODELS, FACT_CABLES, FACT_COUNT };

/* Adds nothing if there is nothing to say. Returns the fact's label. */
const char *map_words_fact(const struct fabric_map *map, enum map_fact fact, struct text *out);
void map_words_switch(const struct fabric_map *map, const struct map_cell *cell, struct text *out);
/* The place comes first. If the line is too long, a cable goes by its first end alone. */
void map_words_draw_finding(struct pen *pen, attr_t look, const struct finding *finding);
