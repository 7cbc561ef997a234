/* What the readers of OpenSM's messages share. */
#pragma once

#include "base/clock.h"
#include "mad/header.h"
#include "store/import/opensm/entries.h"
#include "store/import/scan.h"

/* So soon after the last, the same message is only counted. */
#define AT_ONCE_US SECOND
#define SILENCE_GOES_ON_US (600 * SECOND)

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

struct line {
	struct log_state *state;
	struct entries *entries;
	const char *at; /* after the words by which the message was known */
};

struct entry *line_add(struct line *line, struct entry entry);
/* It is only counted if the same came within that time, and in the same `era`. */
void line_add_or_count(struct line *line, struct entry entry, uint64_t era, int64_t within_us);
void line_set_text(struct entry *entry, struct slice text);

bool line_skip_to(const char **at, const char *words);
bool line_scan_lid(const char **at, unsigned *lid);
size_t line_word_length(const char *at);
const char *line_find_last(const char *start, const char *end, const char *words); /* or NULL */
