/* The header's codes in words, and a MAD in one line. */
#pragma once

#include "decode/decoder.h"

/* These add nothing if there is nothing to say. */
void describe_modifier(struct text *out, const struct payload *payload, const uint8_t *modifier);
void describe_status(struct text *out, const struct mad_class *class, uint16_t status);
void describe_components(struct text *out, const struct payload *payload, uint64_t mask);

void add_summary(struct decoder *d);
bool summary_needs_data(const struct decoder *d); /* else it does without the tree's items */
