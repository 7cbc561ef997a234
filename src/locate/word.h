/* Finding what a TARGET names. */
#pragma once

#include "locate/locator.h"

/*
 * Brings into the model each node that an address, a whole name or host stands for, so that the
 * word means there what it would after a discovery. It fails for any other word.
 */
enum search locate_word(struct locator *locator, const char *word);
