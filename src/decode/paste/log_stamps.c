#include "decode/paste/log_stamps.h"

#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"

#define MINUTE_US (60 * SECOND)
#define HOUR_US (3600 * SECOND)
#define DAY_US (86400 * SECOND)
#define YEAR_US (366 * DAY_US)
/* Rotated logs may be joined in the wrong order. A longer step back is a new year. */
#define LONGEST_STEP_BACK_US (60 * DAY_US)
/* The SM's zone may be ahead of ours, and its last line so seem to be in the future. */
#define WIDEST_ZONES_US (26 * HOUR_US)

enum {
	MONTHS = 12,
	LEAP_DAY = 59,
	YEARS_BETWEEN_LEAPS = 4,
	MOST_YEARS = 1000,
	TM_YEAR_ZERO = 1900
};

static const char month_names[MONTHS][4] = { "Jan", "Feb", "Mar", "Apr", "May", "Jun",
					     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec" };
static const int days_before[MONTHS + 1] = { 0,	  31,  60,  91,	 121, 152, 182,
					     213, 244, 274, 305, 335, 366 };
static const char stamp_form[] = "Jan 01 22:10:00 887431 ";

/* Negative unless all are digits. */
static int
read_digits(const char *at, int count)
{
	int value = 0;

	for (int i = 0; i < count; i++) {
		if (at[i] < '0' || at[i] > '9')
			return -1;
		value = value * 10 + at[i] - '0';
	}
	return value;
}

/* Since the start of its year; negative if `at` is not like `stamp_form`. */
static int64_t
read_stamp(const char *at)
{
	int month = 0, day = read_digits(at + 4, 2), hour = read_digits(at + 7, 2);
	int minute = read_digits(at + 10, 2), second = read_digits(at + 13, 2);
	int micro = read_digits(at + 16, 6);

	while (month < MONTHS && (at[0] != month_names[month][0] ||
				  at[1] != month_names[month][1] || at[2] != month_names[month][2]))
		month++;
	if (month == MONTHS || day < 1 || day > days_before[month + 1] - days_before[month])
		return -1;
	if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60 ||
	    micro < 0)
		return -1;
	return (days_before[month] + day - 1) * DAY_US + hour * HOUR_US + minute * MINUTE_US +
	       second * SECOND + micro;
}

/* Year 0 is left free for a thread that writes its last line of December after New Year. */
static log_stamp
add_year(const struct calendar *calendar, int64_t in_year)
{
	log_stamp previous = calendar->previous, stamp = previous / YEAR_US * YEAR_US + in_year;

	if (!previous)
		return YEAR_US + in_year;
	if (previous - stamp > LONGEST_STEP_BACK_US && stamp < MOST_YEARS * YEAR_US)
		return stamp + YEAR_US;
	if (stamp - previous > YEAR_US - LONGEST_STEP_BACK_US && stamp > YEAR_US)
		return stamp - YEAR_US;
	return stamp;
}

const char *
calendar_read_line(struct calendar *calendar, const char *line, log_stamp *stamp)
{
	const char *thread = strchr(line, '[');

	if (!thread || (size_t)(thread - line) < strlen(stamp_form))
		return NULL;

	int64_t in_year = read_stamp(thread - strlen(stamp_form));
	const char *arrow = in_year < 0 ? NULL : strchr(thread, '>');

	if (!arrow || arrow[-1] != '-')
		return NULL;
	*stamp = calendar->previous = add_year(calendar, in_year);
	if (!calendar->earliest || *stamp < calendar->earliest)
		calendar->earliest = *stamp;
	calendar->latest = MAX(calendar->latest, *stamp);
	if (in_year / DAY_US == LEAP_DAY)
		calendar->leap_day = *stamp;
	return arrow[1] ? arrow + 2 : arrow + 1;
}

/* How many leap days of the calendar have ended by then. */
static int64_t
leap_days_before(log_stamp stamp)
{
	return (stamp + YEAR_US - (LEAP_DAY + 1) * DAY_US) / YEAR_US;
}

int64_t
calendar_span_us(const struct calendar *calendar, log_stamp from, log_stamp to)
{
	int64_t false_days = leap_days_before(to) - leap_days_before(from);

	if (false_days > 0 && calendar->leap_day)
		false_days--;
	return to - from - false_days * DAY_US;
}

static struct tm
date_of(const struct calendar *calendar, log_stamp stamp)
{
	int day = (int)(stamp % YEAR_US / DAY_US), month = 0;

	while (days_before[month + 1] <= day)
		month++;
	return (struct tm){ .tm_year = calendar->first_year + (int)(stamp / YEAR_US) - TM_YEAR_ZERO,
			    .tm_mon = month,
			    .tm_mday = day - days_before[month] + 1,
			    .tm_hour = (int)(stamp % DAY_US / HOUR_US),
			    .tm_min = (int)(stamp % HOUR_US / MINUTE_US),
			    .tm_sec = (int)(stamp % MINUTE_US / SECOND) };
}

/* What the zone's clocks were ahead of UTC at that moment. */
static time_t
zone_offset(time_t moment)
{
	struct tm date;

	return localtime_r(&moment, &date) ? date.tm_gmtoff : 0;
}

int64_t
calendar_time_us(const struct calendar *calendar, log_stamp stamp, int64_t before_us)
{
	struct tm date = date_of(calendar, stamp);
	time_t wall = timegm(&date), day = DAY_US / SECOND;
	/* These differ only around a change of the clocks. */
	time_t by_old = wall - zone_offset(wall - day), by_new = wall - zone_offset(wall + day);
	bool fits_old = by_old + zone_offset(by_old) == wall;
	bool fits_new = by_new + zone_offset(by_new) == wall;

	if (!fits_old || (fits_new && by_old * SECOND < before_us - MINUTE_US))
		return by_new * SECOND + stamp % SECOND;
	return by_old * SECOND + stamp % SECOND;
}

int64_t
calendar_end_us(const struct calendar *calendar)
{
	return calendar_time_us(calendar, calendar->latest, INT64_MAX);
}

void
calendar_settle(struct calendar *calendar, int64_t written_us)
{
	time_t limit = (time_t)((written_us + WIDEST_ZONES_US) / SECOND);
	struct tm date = { 0 };

	tzset();
	localtime_r(&limit, &date);
	calendar->first_year = date.tm_year + TM_YEAR_ZERO - (int)(calendar->latest / YEAR_US);
	if (calendar_time_us(calendar, calendar->latest, 0) / SECOND > limit)
		calendar->first_year--;
	while (calendar->leap_day &&
	       (calendar->first_year + calendar->leap_day / YEAR_US) % YEARS_BETWEEN_LEAPS)
		calendar->first_year--;
}
