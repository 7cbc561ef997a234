/* From a listing to the model. */
#pragma once

#include "store/import/listing.h"

/*
 * Takes a listing that has been settled, and frees it. If the fabric has nodes already, the listing
 * only adds what the fabric does not know of their ports, such as link states.
 */
void topology_build(struct listing *listing);
