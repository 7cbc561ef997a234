/* Field rows measured from libibmad, for the long tail of attributes that it describes well. */
#pragma once

#include "mad/field.h"

/*
 * Fills `fields` from libibmad's fields `first` up to but not including `end`, and returns how
 * many there were. Rows are SHOW_DEC up to 64 bits and SHOW_BYTES beyond.
 */
size_t borrow_fields(struct field *fields, int first, int end);
