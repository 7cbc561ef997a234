#include "base/units.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"

#define ROUNDS_TO_THOUSAND 999.5
#define ROUNDS_TO_ONE_PER_CENT 0.005

struct brief
format_count(uint64_t count)
{
	struct brief out = { "" };
	char digits[21], *next = out.text;
	int length = snprintf(digits, sizeof digits, "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return out;
}

/* Three significant digits, then the decimal prefix and the unit. */
static struct brief
with_prefix(double amount, const char *gap, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	struct brief out;
	size_t step = 0;

	for (; amount >= ROUNDS_TO_THOUSAND && step + 1 < COUNT(prefixes); step++)
		amount /= 1000;
	if (amount > 0 && amount < 0.01)
		snprintf(out.text, sizeof out.text, "<0.01%s%s", gap, unit);
	else
		snprintf(out.text, sizeof out.text, "%.*g%s%s%s", amount < 1 ? 2 : 3, amount, gap,
			 prefixes[step], unit);
	return out;
}

struct brief
format_scaled(double amount)
{
	return with_prefix(amount, "", "");
}

struct brief
format_bit_rate(double bits_a_second)
{
	return with_prefix(bits_a_second, " ", "b/s");
}

struct brief
format_bytes(double bytes)
{
	return with_prefix(bytes, " ", "B");
}

struct brief
format_share(double share)
{
	struct brief out = { "<1%" };

	if (share <= 0 || share >= ROUNDS_TO_ONE_PER_CENT)
		snprintf(out.text, sizeof out.text, "%.0f%%", share * 100);
	return out;
}

struct brief
format_seconds(double seconds)
{
	static const struct {
		double below, unit;
		const char *name;
	} steps[] = {
		{ 0.9995e-3, 1e-6, "us" }, { 0.9995, 1e-3, "ms" }, { 120, 1, "s" },
		{ 7200, 60, "min" },	   { 172800, 3600, "h" },  { 1e300, 86400, "days" },
	};
	struct brief out;
	size_t i = 0;

	while (i + 1 < COUNT(steps) && seconds >= steps[i].below)
		i++;

	double amount = seconds / steps[i].unit;

	snprintf(out.text, sizeof out.text, amount < 10 ? "%.2g %s" : "%.0f %s", amount,
		 seconds ? steps[i].name : "s");
	return out;
}

struct brief
format_microseconds(int64_t us)
{
	struct brief out = { "" };
	char *at = out.text;

	if (us < 1 || us > 999)
		return format_seconds((double)us / SECOND);
	/* Nearly every round trip is so, and printf would take a third of the time of a long list.
	 */
	for (int64_t place = 100; place; place /= 10)
		if (us >= place)
			*at++ = (char)('0' + us / place % 10);
	memcpy(at, " us", sizeof " us");
	return out;
}

void
text_add_microseconds(struct text *out, int64_t us)
{
	uint64_t amount = (uint64_t)llabs(us);

	if (us < 0)
		text_add_char(out, '-');
	text_add_decimal(out, amount / SECOND);

	/* The leading 1 keeps the fraction's zeroes, and the point then takes its place. */
	size_t point = out->length;

	text_add_decimal(out, SECOND + amount % SECOND);
	out->data[point] = '.';
}

struct brief
format_age(int64_t age_us)
{
	int64_t seconds = age_us / SECOND;

	return format_seconds((double)seconds);
}

static struct brief
format_local_time(int64_t time_us, bool with_date)
{
	struct brief out = { "" };
	time_t seconds = (time_t)(time_us / SECOND);
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	strftime(out.text, sizeof out.text, with_date ? "%F %T" : "%T", &parts);
	return out;
}

struct brief
format_date(int64_t time_us)
{
	return format_local_time(time_us, true);
}

struct brief
format_time_of_day(int64_t time_us)
{
	return format_local_time(time_us, false);
}
