/* Taking a paste out of what surrounds its lines: a mail's quote marks, a diff's, and syslog's. */
#pragma once

#include "base/text.h"

bool is_raw_binary(const uint8_t *data, size_t size);

/* Leaves ASCII, one byte for each column, with spaces in place of the marks that quote a line. */
bool clean_paste(struct text *text, struct error *err);
