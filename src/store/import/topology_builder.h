/* From a listing to the model. */
#pragma once

#include "store/import/listing.h"

/*
 * Takes a listing that has been settled, and frees it. If the fabric has nodes already, the listing
 * only adds what the fabric does not know of their ports, such as link states.
 */
void topology_build(struct listing *listing);
/* Notes that both ends of the port's cable support this rate, of which a part may be 0. */
void topology_store_could_be(struct import *import, struct port *port, struct rate could_be);
