#include "fabric/physical/signal.h"

#include <math.h>
#include <stdio.h>

#include "fabric/port.h"
#include "mad/bits.h"
#include "mad/registers/codes.h"

enum { NO_ERRORS_EXPONENT = 255, BLAME_REMOTE = 2, REASON_UNKNOWN = 1 };

/* A port that is down receives nothing, and keeps the figures of its last link. */
static const struct record *
while_up(const struct port *port, const struct attribute *attribute)
{
	return port_is_up(port) ? register_find(port, attribute) : NULL;
}

double
port_ber(const struct port *port, enum ber_kind kind)
{
	const struct record *record = while_up(port, &ppcnt_error_rates);
	int64_t exponent = record_field(record, PPCNT_BER_EXPONENT(kind));
	int64_t coefficient = record_field(record, PPCNT_BER_COEFFICIENT(kind));

	if (exponent <= 0 ||
	    (kind == BER_SYMBOL && !register_feature(port->node, FEATURE_SYMBOL_BER)))
		return NAN;
	return exponent == NO_ERRORS_EXPONENT ? 0 : (double)coefficient / pow(10, (double)exponent);
}

struct error_counts
port_error_counts(const struct port *port)
{
	const struct record *record = while_up(port, &ppcnt_error_rates);
	struct error_counts counts = { .milliseconds = register_count(record, PPCNT_MILLISECONDS) };

	if (!record_knows(record, PPCNT_EFFECTIVE_ERRORS))
		return counts;
	counts.at_us = record->read_at_us;
	counts.bits = bits_get(record->bytes, PPCNT_BITS);
	for (unsigned lane = 0; lane < MODULE_LANES; lane++)
		counts.errors[BER_RAW] += bits_get(record->bytes, PPCNT_RAW_ERRORS(lane));
	counts.errors[BER_EFFECTIVE] = bits_get(record->bytes, PPCNT_EFFECTIVE_ERRORS);
	counts.errors[BER_SYMBOL] = bits_get(record->bytes, PPCNT_SYMBOL_ERRORS);
	/* Firmware that lacks a counter leaves it at zero, beside a rate that is not. */
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		if (counts.errors[kind])
			counts.has[kind] = !isnan(port_ber(port, kind));
		else
			counts.has[kind] = port_ber(port, kind) == 0;
	}
	counts.has[BER_EFFECTIVE] &= register_feature(port->node, FEATURE_EFFECTIVE_ERRORS) != 0;
	return counts;
}

double
bits_between(const struct error_counts *before, const struct error_counts *after)
{
	if (!before->at_us || after->milliseconds < before->milliseconds ||
	    after->bits <= before->bits)
		return NAN;
	return (double)(after->bits - before->bits);
}

double
ber_between(const struct error_counts *before, const struct error_counts *after, enum ber_kind kind)
{
	if (!before->has[kind] || !after->has[kind] || after->errors[kind] < before->errors[kind])
		return NAN;
	return (double)(after->errors[kind] - before->errors[kind]) / bits_between(before, after);
}

struct brief
format_ber(double ber)
{
	struct brief words = { "0" };

	if (ber > 0) {
		/* So that 9.97 becomes 1e1, and not 10e0. */
		double exponent = floor(log10(ber / 0.995));

		snprintf(words.text, sizeof words.text, "%ge%d",
			 round(ber / pow(10, exponent - 1)) / 10, (int)exponent);
	}
	return words;
}

const char *
port_fec_name(const struct port *port)
{
	return name_of(fec_names,
		       (uint64_t)record_field(while_up(port, &pddr_operation), PDDR_FEC));
}

struct fec_histogram
port_fec_histogram(const struct port *port)
{
	const struct record *bins = while_up(port, &ppcnt_histogram),
			    *ranges = while_up(port, &pphcr);
	struct fec_histogram histogram = { .worst = -1, .most = -1 };
	int64_t count = ranges ? record_field(ranges, PPHCR_BINS) : HISTOGRAM_BINS;
	int highest = -1;

	if (!bins || !record_knows(bins, PPCNT_BIN(HISTOGRAM_BINS - 1)) ||
	    !record_field(ranges, PPHCR_TYPE))
		return histogram;
	for (int bin = 0; bin < MIN(count, HISTOGRAM_BINS); bin++) {
		histogram.codewords[bin] = bits_get(bins->bytes, PPCNT_BIN(bin));
		if (histogram.codewords[bin])
			highest = bin;
	}
	if (highest < 0)
		return histogram;
	histogram.count = (unsigned)MIN(count, HISTOGRAM_BINS);

	int64_t worst = record_field(ranges, PPHCR_BIN_HIGH(highest));
	int64_t most = record_field(ranges, PPHCR_MOST_CORRECTED);

	/* Each bin counts at least one more symbol than the last, unless the ranges are not given.
	 */
	if (count <= HISTOGRAM_BINS && worst >= highest && most >= worst && most > 0) {
		histogram.worst = (int)worst;
		histogram.most = (int)most;
	}
	return histogram;
}

struct register_text
port_link_status(const struct port *port)
{
	const struct record *record = register_find(port, &pddr_status);
	int64_t code = record_field(record, PDDR_STATUS_CODE);
	struct register_text words = register_text(record, PDDR_STATUS_MESSAGE);

	if (code <= LINK_STATUS_NO_ISSUE)
		return (struct register_text){ "" };
	if (!words.text[0] && link_status_name((uint64_t)code))
		snprintf(words.text, sizeof words.text, "%s", link_status_name((uint64_t)code));
	else if (!words.text[0])
		snprintf(words.text, sizeof words.text, "status %d", (int)code);
	return words;
}

struct register_text
port_last_drop(const struct port *port)
{
	const struct record *record = register_find(port, &pddr_link_down);
	int64_t local = record_field(record, PDDR_DOWN_LOCAL_REASON);
	int64_t remote = record_field(record, PDDR_DOWN_REMOTE_REASON);
	bool is_remote =
		remote > REASON_UNKNOWN &&
		(local <= REASON_UNKNOWN || record_field(record, PDDR_DOWN_BLAME) == BLAME_REMOTE);
	int64_t reason = is_remote ? remote : local;
	const char *name = name_of(link_down_reasons, (uint64_t)reason);
	const char *where = is_remote ? ", at the far end" : "";
	struct register_text words = { "" };

	if (reason > 0 && name)
		snprintf(words.text, sizeof words.text, "%s%s", name, where);
	else if (reason > 0)
		snprintf(words.text, sizeof words.text, "reason %d%s", (int)reason, where);
	return words;
}
