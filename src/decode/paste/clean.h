/* Undoing what mail, web pages and terminals do to a paste. */
#pragma once

#include "base/text.h"

bool is_raw_binary(const uint8_t *data, size_t size);

/* Leaves ASCII with one byte for each column, and spaces in place of the marks that quote a line.
 */
bool clean_paste(struct text *text, struct error *err);
