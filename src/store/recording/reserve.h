/*
 * Room that is set aside in a file beside a recording. A cut must write its log before it frees
 * anything, so without this a full disk could not be rescued. It holds no data, and stays when the
 * recorder ends. Each function takes the recording's path, with links resolved.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum reserve_claim {
	RESERVE_IF_ROOMY, /* only if the recorder is then left with as much again */
	RESERVE_AT_ONCE,  /* whatever fits, since that room was the reserve's before */
};

/* The room in which a cut of such a recording can begin. 0 for a small one. */
off_t reserve_size_for(off_t recording_size);
/* Brings it to the size that suits the recording, if it can. A small recording gets none. */
void reserve_renew(const char *recording, enum reserve_claim claim);
bool reserve_is_held(const char *recording);
/* Returns whether that freed any room. */
bool reserve_give_up(const char *recording);
