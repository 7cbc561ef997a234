#include "command/physical/reading.h"

#include <math.h>

#define RENEW_EVERY_US (3 * SECOND)

struct need
renewed_need(struct job *job, int64_t *since_us)
{
	int64_t now_us = fabric_now(job->fabric);
	struct need need = { job->need.since_us, .priority = PRIORITY_URGENT };

	if (job_is_renewed(job) && now_us - MAX(*since_us, need.since_us) > RENEW_EVERY_US &&
	    now_us - *since_us > job->session->settings.watching.interval_us)
		*since_us = now_us;
	need.insists = job->need.insists && *since_us <= need.since_us;
	need.since_us = MAX(need.since_us, *since_us);
	return need;
}

void
row_text(struct row *row, const char *text)
{
	if (text && *text)
		row_string(row, text);
	else
		row_none(row);
}

void
row_measured(struct row *row, double value, int decimals, const char *unit)
{
	if (isnan(value)) {
		row_none(row);
		return;
	}
	row_real(row, value);
	row_show(row, "%.*f %s", value == round(value) ? 0 : decimals, value, unit);
}

void
row_formatted(struct row *row, double value, const char *shown)
{
	if (isnan(value)) {
		row_none(row);
		return;
	}
	row_real(row, value);
	row_show(row, "%s", shown);
}

void
row_from_field(struct row *row, const struct record *record, unsigned bit, unsigned bits)
{
	if (!record)
		return;
	row->bytes = record->bytes;
	row->size = record->attribute->size;
	row->bit = bit;
	row->bits = bits;
}
