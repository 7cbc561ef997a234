/* The times of an OpenSM log, which are local and have no year. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Microseconds on a calendar whose years all have 366 days, and count from the log's first. */
typedef int64_t log_stamp;

struct calendar { /* all zeroes to begin with */
	log_stamp earliest, previous, latest;
	log_stamp leap_day; /* a stamp of 29 February; 0 if there was none */
	int first_year;	    /* the true number of year 0, once it is settled */
};

/*
 * Reads "Jan 01 22:10:00 887431 [908096C0] 0x01 -> ", wherever it starts in the line, and returns
 * what follows; NULL if it is not there. The stamp's year follows from the lines before it.
 */
const char *calendar_read_line(struct calendar *calendar, const char *line, log_stamp *stamp);

/* Without the true year, a February has a 29th day only if the log has shown it. */
int64_t calendar_span_us(const struct calendar *calendar, log_stamp from, log_stamp to);

/* The log ends in the latest year that has it written by `written_us`. */
void calendar_settle(struct calendar *calendar, int64_t written_us);
/* In our zone. An hour that the end of summer time repeats is read so as to follow `before_us`. */
int64_t calendar_time_us(const struct calendar *calendar, log_stamp stamp, int64_t before_us);
int64_t calendar_end_us(const struct calendar *calendar); /* of the latest stamp */
