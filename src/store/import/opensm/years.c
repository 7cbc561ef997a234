#include "store/import/opensm/years.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#define DAY_US (86400 * SECOND)
/*
 * A file's own time is that of its last line. A copy, or a topology, may be made on any day, even
 * on the log's anniversary, but hardly in the same minute.
 */
#define SAME_MOMENT_US (60 * SECOND)
/* A quiet SM may write nothing for days before its log is rotated, or the fabric is saved. */
#define OTHER_SLACK_US (14 * DAY_US)

enum { EARLIEST_TM_YEAR = 100, SHORTEST_DATE = sizeof "20240630" - 1 };

/* Puts the log's end near the date, if some year does that and has it written in time. */
static bool
try_date(struct sm_log *log, int64_t date_us, int64_t slack_us)
{
	struct calendar tried = log->calendar;

	if (!date_us)
		return false;
	calendar_settle(&tried, MIN(date_us + slack_us, log->written_by_us));
	if (llabs(calendar_end_us(&tried) - date_us) > slack_us)
		return false;
	log->calendar = tried;
	return true;
}

static bool
ends_at(const struct sm_log *log, int64_t date_us)
{
	return llabs(calendar_end_us(&log->calendar) - date_us) <= SAME_MOMENT_US;
}

/* As in logrotate's "opensm.log-20240630", or "2024-06-30"; 0 if there is none. */
static int64_t
date_in_name(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	for (const char *at = name; *at; at++) {
		size_t digits = strspn(at, "0123456789");
		struct tm date = { .tm_isdst = -1 };

		if (!digits || (at > name && isdigit((unsigned char)at[-1])))
			continue;
		if (strptime(at, digits >= SHORTEST_DATE ? "%Y%m%d" : "%Y-%m-%d", &date) &&
		    date.tm_year >= EARLIEST_TM_YEAR)
			return mktime(&date) * SECOND;
	}
	return 0;
}

void
years_from_file(struct sm_log *log, struct file_dates dates)
{
	log->written_by_us =
		dates.packed_us ? MIN(dates.packed_us, dates.written_us) : dates.written_us;
	calendar_settle(&log->calendar, log->written_by_us);
	if (try_date(log, date_in_name(log->name), OTHER_SLACK_US))
		log->dated_by = "the file's name";
	else if (try_date(log, log->written_by_us, SAME_MOMENT_US))
		log->dated_by = "the file's time";
	log->is_year_known = log->dated_by;
}

/* A rotated log ends where the next begins, even if the year of that is a guess itself. */
static void
try_other_log(struct sm_log *log, const struct sm_log *other)
{
	const struct calendar *calendar = &other->calendar;
	int64_t date_us = calendar_time_us(calendar, calendar->earliest, 0);

	if (!try_date(log, date_us, OTHER_SLACK_US)) {
		date_us = calendar_end_us(calendar);
		if (!other->dated_by || !try_date(log, date_us, OTHER_SLACK_US))
			return;
	}
	log->dated_by = other->dated_by ? "another log" : NULL;
	log->is_year_known = other->is_year_known && ends_at(log, date_us);
}

void
years_from_others(const sm_log_list *logs, int64_t taken_us)
{
	vec_each (log, logs) {
		if ((*log)->dated_by || !try_date(*log, taken_us, OTHER_SLACK_US))
			continue;
		(*log)->dated_by = "the topology's date";
		(*log)->is_year_known = ends_at(*log, taken_us);
	}
	/* Each pass reaches one log further back. */
	for (size_t pass = 1; pass < logs->count; pass++)
		vec_each (log, logs)
			vec_each (other, logs)
				if (!(*log)->dated_by && other != log)
					try_other_log(*log, *other);
}
