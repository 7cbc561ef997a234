/* Queries to the subnet administrator. The fabric keeps the answers, so any asker may go away. */
#pragma once

#include "fabric/qos/sa_path.h"
#include "live/ask.h"

#define MEMBER_RECORD_MLID 288, 16

enum { MEMBER_RECORD_SIZE = 52 };

struct sa_query {
	struct sa_query *next;
	struct question question;
	bool pending;
	bool is_cut;	      /* the table ends within a record */
	enum outcome outcome; /* of the latest try */
	uint16_t status;
	int64_t tried_at_us;
	uint8_t *records; /* of the latest try, if it was answered */
	size_t count, record_size, stride, capacity;
};

/* Whether our port names an SA, and can send to it. */
bool sa_exists(const struct fabric *fabric);
/* For the path of our own GMPs to a LID; or, for LID 0, to every port. There must be an SA. */
struct question sa_own_paths_question(const struct fabric *fabric, unsigned to_lid);

/*
 * These ask unless a try has ended since need->since_us. They count in need->waiting but never in
 * need->failed, since the SA only adds to an answer. NULL if there is no SA to ask.
 */
const struct sa_query *sa_want(struct fabric *fabric, const struct question *question,
			       size_t record_size, struct need *need);
/* With no SA to ask, it gives what a file holds. */
const struct sa_path *sa_want_path(struct fabric *fabric, struct path_question question,
				   struct need *need);
/* Without the SA's key, that is one MCMemberRecord for each group. */
const struct sa_query *sa_want_groups(struct fabric *fabric, struct need *need);

/* A clause for the end of a sentence on the SA's silence; empty unless a key may be the cause. */
const char *sa_silence_hint(const struct fabric *fabric);

/* NULL past the last, or if `query` is. */
const uint8_t *sa_record(const struct sa_query *query, size_t index);
