/* The map's figures that visit every port: rates, models, load and errors. Done in slices. */
#pragma once

#include "ui/map/fabric_map.h"

int64_t map_figures_tick(struct fabric_map *map); /* returns when it next wants to be called */
