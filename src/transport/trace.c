#include "transport/trace.h"

#include <string.h>

#include "base/memory.h"

void
trace_add(struct trace *trace, enum trace_kind kind, int64_t at_us, int64_t round_trip_us,
	  uint16_t lid, const uint8_t *mad, size_t size)
{
	if (!trace)
		return;

	struct trace_entry *entry = &trace->entries[trace->total++ % TRACE_CAPACITY];

	*entry = (struct trace_entry){
		kind, at_us, round_trip_us, lid, (uint16_t)MIN(size, MAD_SIZE), size, { 0 }
	};
	memcpy(entry->mad, mad, entry->size);
}

uint64_t
trace_oldest(const struct trace *trace)
{
	return trace->total > TRACE_CAPACITY ? trace->total - TRACE_CAPACITY : 0;
}

const struct trace_entry *
trace_get(const struct trace *trace, uint64_t number)
{
	if (number < trace_oldest(trace) || number >= trace->total)
		return NULL;
	return &trace->entries[number % TRACE_CAPACITY];
}
