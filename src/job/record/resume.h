/* What a recorder does when its file already holds rounds. */
#pragma once

#include "fabric/fabric.h"
#include "store/recording/database.h"

/*
 * Adds an event for each change since the last round, and tells the live fabric of the cables that
 * have gone, so that they show as down rather than as never there.
 */
bool resume_recording(struct database *db, struct fabric *fabric, struct error *err);
