/* How far each counter rose over a stretch of a recording, however often it was cleared. */
#pragma once

#include "base/slice.h"
#include "fabric/traffic.h"
#include "store/recording/recording.h"

struct rises;

/* From the last round at or before `since_us`, or else the first, to the round that is shown. */
struct rises *rises_new(struct recording *recording, int64_t since_us);
/* Whether rises_new() would now give the same stretch. */
bool rises_are_current(const struct rises *rises, int64_t since_us);
/* Does some of the work, and says whether all is `done`. False on failure. */
bool rises_advance(struct rises *rises, struct time_slice slice, bool *done, struct error *err);
/* The ends of the stretch. Where old counters have been dropped, they are not as was asked. */
int64_t rises_start_us(const struct rises *rises);
int64_t rises_end_us(const struct rises *rises);
/* Once they are done. No counter is present of a port that was not read twice. */
const struct rise *rises_of_port(const struct rises *rises, const struct port *port);
void rises_free(struct rises *rises);
