/* Quantities as people read them. The results live to the end of the calling statement. */
#pragma once

#include <stdint.h>

#include "base/text.h"

struct brief {
	char text[40];
};

struct brief format_count(uint64_t count);		  /* 12,852 */
struct brief format_scaled(double amount);		  /* 0, 7.5, 12.3k, 171M */
struct brief format_bit_rate(double bits_a_second);	  /* 171 Gb/s */
struct brief format_bytes(double bytes);		  /* 1.20 TB */
struct brief format_share(double share);		  /* 0%, <1%, 86% */
struct brief format_seconds(double seconds);		  /* 268 ms, 4.3 s, 12 min */
struct brief format_microseconds(int64_t us);		  /* as format_seconds() */
void text_add_microseconds(struct text *out, int64_t us); /* in seconds: "0.031204" */
struct brief format_age(int64_t age_us);		  /* the same, in whole seconds */
struct brief format_date(int64_t time_us);		  /* 2026-03-01 14:05:09, local time */
struct brief format_time_of_day(int64_t time_us);	  /* 14:05:09 */
