/*
 * The SL on which to reach each LID, as the SA gives it. Routing engines such as lash, dfsssp and
 * torus-2QoS avoid deadlock only if every packet keeps to the SL of its path.
 */
#pragma once

#include "fabric/fabric.h"

/* 0 unless the SA has said otherwise. Sends nothing. */
uint8_t path_sl_of(const struct fabric *fabric, unsigned lid);

/*
 * Asks the SA for the port's path, if that is unknown or may have changed. Returns whether requests
 * to the port should wait for the answer; ask_resume_held() is then called when they may go.
 */
bool path_sl_want(struct fabric *fabric, const struct port *port);

/* How many queries are out to an SA that is too slow to wait for. */
unsigned path_sl_unawaited(const struct fabric *fabric);

/* Notes what became of a request to that LID, since silence may mean that its SL has changed. */
void path_sl_follow(struct fabric *fabric, unsigned lid, const struct answer *answer);
