/* Our own trace as a list of MADs, like that of a capture. */
#pragma once

#include "traffic/mad_list.h"
#include "transport/trace.h"

struct found trace_entry_found(const struct trace_entry *entry);
uint32_t trace_entry_transaction(const struct trace_entry *entry);
/* Of all that the trace still holds. The MADs' times count from `start_us`. */
struct mad_list *trace_list_new(const struct trace *trace, int64_t start_us,
				const struct name_map *names);
