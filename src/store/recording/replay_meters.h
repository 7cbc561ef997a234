/* From the slots of a recording to the model's counters and meters. */
#pragma once

#include "store/recording/replay.h"

/* Stores the last two readings of each slot that has changed, so that the meter finds its rates. */
void replay_meters(struct fabric *fabric, struct replay_part *part);
/* Amounts count from the round that the part is at. */
void replay_meters_zero(struct replay_part *part);
