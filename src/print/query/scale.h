/* Words that have an order of their own, such as the speeds from SDR to XDR. */
#pragma once

/* The column's words from least to greatest, and then NULL. NULL if it has no such order. */
const char *const *scale_of(unsigned column_flags);
int scale_place(const char *const *scale, const char *word); /* -1 if it is not on the scale */
