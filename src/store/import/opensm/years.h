/*
 * The year of a log, whose lines have none. It is known if the file's name has a date near the
 * log's end, or if some other date falls on its last minute. Else it is a guess: the year of a date
 * that is merely near, or the latest possible.
 */
#pragma once

#include "store/import/opensm/log.h"

/* What a log's file tells; 0 where it does not. */
struct file_dates {
	int64_t written_us; /* for a pipe, the present */
	int64_t packed_us;  /* when the original was written, as gzip keeps it */
};

/* After the log's last line. Its name may hold a date too. */
void years_from_file(struct sm_log *log, struct file_dates dates);
/* For the logs that their files did not date. `taken_us` is the date of the topology, or 0. */
void years_from_others(const sm_log_list *logs, int64_t taken_us);
