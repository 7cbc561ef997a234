/* Rows to bytes. What one row leaves in doubt, such as an offset, its neighbours settle. */
#pragma once

#include "decode/paste/hex_row.h"

/* Adds the rows' bytes to the dump, and empties the list. */
void rows_assemble(struct hex_rows *list, struct dump *dump);
