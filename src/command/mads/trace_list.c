#include "command/mads/trace_list.h"

#include "mad/bits.h"

struct found
trace_entry_found(const struct trace_entry *entry)
{
	static const char *const cut = "The trace keeps only the first 256 bytes of this table.";

	return (struct found){ entry->mad,
			       entry->size,
			       entry->whole_size,
			       .notes = &cut,
			       .note_count = entry->whole_size > entry->size,
			       .local = true };
}

uint32_t
trace_entry_transaction(const struct trace_entry *entry)
{
	return (uint32_t)bits_get(entry->mad, MAD_TID_LOW);
}

static struct listed_mad *
add_entry(struct mad_list *list, const struct trace_entry *entry, uint64_t number, int64_t start_us)
{
	struct found found = trace_entry_found(entry);

	found.packet = number + 1;
	found.has_time = true;
	found.at_us = entry->at_us - start_us;
	found.frame.seen = 1U << LAYER_UMAD;
	if (entry->mad[1] != CLASS_DIRECTED_SMP)
		found.frame.to.lid = entry->lid;
	mad_list_add(list, &found);

	struct listed_mad *mad = mad_store_at(&list->store, mad_list_count(list) - 1);

	/* Its request may have left the trace. */
	if (entry->kind == TRACE_REPLY)
		mad->round_trip_us = entry->round_trip_us;
	return mad;
}

struct mad_list *
trace_list_new(const struct trace *trace, int64_t start_us, const struct name_map *names)
{
	static char timed_out;
	struct mad_list *list = mad_list_new(names);
	struct map awaited = { 0 }; /* by transaction: its latest request, or &timed_out */

	for (uint64_t number = trace_oldest(trace); number < trace->total; number++) {
		const struct trace_entry *entry = trace_get(trace, number);

		if (entry->kind == TRACE_TIMEOUT) {
			map_put(&awaited, trace_entry_transaction(entry), &timed_out);
			continue;
		}

		struct listed_mad *mad = add_entry(list, entry, number, start_us);

		if (entry->kind == TRACE_REQUEST)
			map_put(&awaited, trace_entry_transaction(entry), mad);
	}
	/* A request has no outcome while its reply may still come. */
	for (size_t index = 0; index < mad_list_count(list); index++) {
		struct listed_mad *mad = mad_store_at(&list->store, index);

		if (mad->outcome == MAD_UNANSWERED &&
		    map_get(&awaited, bits_get(mad->bytes, MAD_TID_LOW)) == mad)
			mad->outcome = MAD_NOT_ASKING;
	}
	map_free(&awaited);
	list->has_ended = true;
	return list;
}
