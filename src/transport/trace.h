/* A bounded record of the MADs that ibscope sends and receives. */
#pragma once

#include "transport/request.h"

enum { TRACE_CAPACITY = 4096 };

enum trace_kind { TRACE_REQUEST, TRACE_REPLY, TRACE_TIMEOUT, TRACE_UNEXPECTED };

struct trace_entry {
	enum trace_kind kind;
	int64_t at_us;
	int64_t round_trip_us; /* replies and timeouts */
	uint16_t lid;	       /* of the other side; 0 if unknown */
	uint16_t size;	       /* of `mad`; a timeout holds its request */
	size_t whole_size;     /* larger for an SA table of several packets */
	uint8_t mad[MAD_SIZE]; /* as on the wire, keys included: decode it before showing it */
};

struct trace {
	uint64_t total; /* entries ever added; they are numbered from 0 */
	struct trace_entry entries[TRACE_CAPACITY];
};

/* `trace` may be NULL. Takes the entry's bytes and sizes from `mad` and `size`. */
void trace_add(struct trace *trace, enum trace_kind kind, int64_t at_us, int64_t round_trip_us,
	       uint16_t lid, const uint8_t *mad, size_t size);
uint64_t trace_oldest(const struct trace *trace);
const struct trace_entry *trace_get(const struct trace *trace, uint64_t number); /* or NULL */
