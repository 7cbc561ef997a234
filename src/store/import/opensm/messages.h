/* The messages of upstream's and NVIDIA's OpenSM, made into entries. */
#pragma once

#include "mad/header.h"
#include "store/import/opensm/entries.h"

enum sm_role { ROLE_UNKNOWN, ROLE_MASTER, ROLE_STANDBY };
/* What an error's next line is to tell. */
enum awaited { AWAITS_NOTHING, AWAITS_PATH, AWAITS_LID, AWAITS_DUPLICATE };
enum { LONGEST_ENGINE = 24, ERROR_CODES = 1 << 16 };

/* What the lines so far have said. All zeroes to begin with. */
struct log_state {
	log_stamp now;
	uint64_t sm_guid;
	enum sm_role role;
	enum awaited awaited;
	uint64_t sweeps;
	uint64_t ports_found; /* a silence after a return is a new one */

	log_stamp batch_first, batch_last; /* of the ports that one sweep lost or found */
	enum entry_kind batch_kind;

	char failed_engine[LONGEST_ENGINE + 1]; /* in this sweep */
	bool routing_is_sound;			/* as far as this log has shown */
	uint64_t routing_changes;

	unsigned bad_partition_line; /* in this sweep; 0 if none */
	bool partitions_failed_now, partitions_are_sound;
	uint64_t partition_repairs;

	uint64_t guid_by_lid[FIRST_MULTICAST_LID];
	uint32_t other_errors[ERROR_CODES]; /* how often each ERR came that makes no entry */
};

/* `message` is what follows a line's stamp. */
void messages_read(struct log_state *state, struct entries *entries, const char *message);
/* A line with no stamp continues the one before. */
void messages_read_more(struct log_state *state, struct entries *entries, const char *line);
