#include "base/moment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/parse.h"

#define LATEST_SECONDS INT64_C(253402214400) /* the last day of the year 9999 */
#define LONGEST_SPAN_SECONDS 1e9	     /* about 30 years */

static const char *
read_time_of_day(const char *string, struct tm *date)
{
	const char *rest = strptime(string, "%H:%M", date);

	if (rest && *rest == ':')
		return strptime(rest, ":%S", date);
	return rest;
}

/* Negative if it is no date. */
static int64_t
date_seconds(const char *string)
{
	struct tm date = { .tm_isdst = -1 }, zone = { 0 };
	const char *rest = strptime(string, "%Y-%m-%d", &date);
	struct tm normal = date;

	/* A day that does not exist, such as 30 February, is moved by timegm(). */
	timegm(&normal);
	if (!rest || normal.tm_mday != date.tm_mday)
		return -1;
	if (*rest == 'T' || *rest == ' ')
		rest = read_time_of_day(rest + 1, &date);
	if (!rest)
		return -1;
	if (!*rest)
		return mktime(&date);
	rest = strptime(rest, "%z", &zone);
	if (!rest || *rest)
		return -1;
	return timegm(&date) - zone.tm_gmtoff;
}

bool
parse_date_time(const char *string, int64_t *time_us, struct error *err)
{
	uint64_t number;
	int64_t seconds = date_seconds(string);

	if (*string == '@' && parse_number(string + 1, LATEST_SECONDS, &number))
		seconds = (int64_t)number;
	if (seconds <= 0)
		return fail(err, ERROR_INPUT,
			    "\"%.40s\" is no time; write one such as 2026-03-01T03:00", string);
	*time_us = seconds * SECOND;
	return true;
}

static bool
parse_span(const char *string, int64_t *span_us)
{
	static const char units[] = "smhdw";
	static const double seconds[] = { 1, 60, 3600, 86400, 7 * 86400 };
	char *end;
	double count = strtod(string, &end);

	if (end == string || !*end || end[1] || !strchr(units, *end))
		return false;
	count *= seconds[strchr(units, *end) - units];
	if (!(fabs(count) < LONGEST_SPAN_SECONDS))
		return false;
	*span_us = llround(count * SECOND);
	return true;
}

enum which_day { LATEST, NEXT };

/* A time with no date, such as 03:00. */
static bool
parse_time_of_day(const char *string, int64_t now_us, enum which_day which, int64_t *time_us)
{
	time_t now = (time_t)(now_us / SECOND);
	struct tm date;

	localtime_r(&now, &date);
	date.tm_sec = 0;
	date.tm_isdst = -1;

	const char *rest = read_time_of_day(string, &date);

	if (!rest || *rest)
		return false;

	struct tm today = date;
	bool has_passed = mktime(&today) <= now;

	if (which == NEXT && has_passed)
		date.tm_mday++;
	else if (which == LATEST && !has_passed)
		date.tm_mday--;
	*time_us = mktime(&date) * SECOND;
	return true;
}

bool
parse_deadline(const char *string, int64_t now_us, int64_t *time_us, struct error *err)
{
	int64_t span_us;

	if (parse_span(string, &span_us)) {
		*time_us = now_us + span_us;
		return true;
	}
	return parse_time_of_day(string, now_us, NEXT, time_us) ||
	       parse_date_time(string, time_us, err) ||
	       fail(err, ERROR_INPUT, "%s, or +7d", err->message);
}

bool
parse_past_time(const char *string, int64_t now_us, int64_t *time_us, struct error *err)
{
	int64_t span_us;

	if (*string == '-' && parse_span(string, &span_us)) {
		*time_us = now_us + span_us;
		return true;
	}
	if (*string == '@' && string[1] && !string[1 + strspn(string + 1, "0123456789.")]) {
		char *end;
		double seconds = strtod(string + 1, &end);

		*time_us = llround(fmin(seconds, (double)LATEST_SECONDS) * SECOND);
		if (!*end)
			return true;
	}
	return parse_time_of_day(string, now_us, LATEST, time_us) ||
	       parse_date_time(string, time_us, err) ||
	       fail(err, ERROR_INPUT, "%s, 03:00 or -2h", err->message);
}
