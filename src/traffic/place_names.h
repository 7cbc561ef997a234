/* What places are called: by the MADs' own replies, and where those are silent, by an open fabric.
 */
#pragma once

#include "traffic/places.h"

/* These take a NULL place too. */
struct jump place_jump(const struct places *places, const struct mad_place *place);
const char *place_short_name(const struct places *places,
			     const struct mad_place *place); /* or NULL */

struct namer place_namer(struct places *places); /* for the LIDs and GUIDs in a tree */
