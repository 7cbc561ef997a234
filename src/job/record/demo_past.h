/* The demo's made-up history. */
#pragma once

#include "fabric/fabric.h"

/* Records the demo's last hour in memory, and opens that as recording_open() would. */
struct fabric *demo_past_open(const char *at, const struct name_map *names, struct error *err);
