#include "diagnose/physical_errors.h"

#define MOST_ERRORS_A_BIT 1e-12 /* the bit error rate that the specification allows */

double
counts_sum(const uint64_t *values, uint32_t counters)
{
	double sum = 0;

	each_counter (counter, counters)
		sum += (double)values[counter];
	return sum;
}

double
bytes_received(const struct reading *reading)
{
	if (!(reading->present & ~reading->saturated & COUNTER_BIT(COUNTER_RCV_DATA)))
		return -1;
	return (double)reading->values[COUNTER_RCV_DATA] * OCTETS_PER_DATA_UNIT;
}

enum error_verdict
physical_errors_judge(const struct reading *reading, uint32_t counters)
{
	double count = counts_sum(reading->values, counters), bytes = bytes_received(reading);

	if (counters & reading->saturated)
		return ERRORS_SATURATED;
	if (count > MOST_BELIEVABLE_ERRORS)
		return ERRORS_OVERFLOWED;
	if (count > FEW_ERRORS && bytes >= 0 && count > bytes * 8 * MOST_ERRORS_A_BIT)
		return ERRORS_OVER_BIT_RATE;
	return ERRORS_TOLERABLE;
}
