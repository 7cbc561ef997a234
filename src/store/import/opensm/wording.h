/* What a log's entries are called as events, and what they say. */
#pragma once

#include "store/import/opensm/sightings.h"

/* Sets the kind, the tone and the message, which lives in `arena`. */
void sighting_word(const struct sighting *seen, struct arena *arena, struct event *event);
