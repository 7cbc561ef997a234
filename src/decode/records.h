/* A MAD's data: one payload or a table of records, and whatever no field accounts for. */
#pragma once

#include "decode/decoder.h"

void add_data(struct decoder *d);
