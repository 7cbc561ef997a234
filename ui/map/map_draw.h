/* Drawing the map. */
#pragma once

#include "ui/map/fabric_map.h"

void map_draw(struct fabric_map *map, struct box box, bool focused);
/* For the frame: "Whole fabric: 3 tiers, 4 pods, 4X HDR", and what the cells mean. */
void map_draw_title(const struct fabric_map *map, struct text *title);
void map_draw_legend(const struct fabric_map *map, struct text *legend);

/* What the hosts send, at the right of the line, once that is known. */
void map_draw_traffic(const struct fabric_map *map, struct pen pen);
