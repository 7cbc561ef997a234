/* What a Set changes, against an earlier reply for the same attribute. */
#pragma once

#include "decode/decoder.h"

/*
 * True for the SMPs whose Set carries the new values. In other classes a Set joins a group or
 * resets counters, and its modifier alone does not say what it is about.
 */
bool changes_can_be_told(const uint8_t *mad);

/* Gives each field of the payload that differs from found->earlier its old value. */
void changes_mark(struct decoder *d);
/* Adds the first few to the scratch text, for the summary. */
void changes_describe(struct decoder *d);
