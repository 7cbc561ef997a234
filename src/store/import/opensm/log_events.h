/* OpenSM's logs as events of a fabric, which gives their GUIDs, LIDs and paths names. */
#pragma once

#include "fabric/fabric.h"
#include "store/import/opensm/log.h"

/* Fills fabric->events.logged. A live fabric must have been discovered. */
void sm_logs_add_events(const sm_log_list *logs, struct fabric *fabric);
