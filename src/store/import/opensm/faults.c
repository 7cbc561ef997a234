#include "store/import/opensm/faults.h"

#include <arpa/inet.h>

#include "mad/bits.h"
#include "mad/smp.h"

#define NOISE_GOES_ON_US (3600 * SECOND)

enum { LONGEST_PATH = 63, IS_SM_BIT = 1 << 1, FIRST_SM_NOTICE = 64, LAST_SM_NOTICE = 67 };
/* PerfMgr's errors, without the one for PortXmitWait. */
enum { FIRST_PERFMGR_ERROR = 0x5431, LAST_PERFMGR_ERROR = 0x543c };

static struct entry
trap_from(const struct log_state *state, unsigned number, unsigned lid)
{
	return (struct entry){
		.kind = ENTRY_TRAP, .number = number, .lid = lid, .guid = state->guid_by_lid[lid]
	};
}

/* "1 num:129 (TEXT) Producer:2 (Switch) from LID:3 Port 7 TID:0x0" */
void
faults_read_trap(struct line *line)
{
	unsigned number, lid;

	if (!line_skip_to(&line->at, "num:") || !scan_decimal(&line->at, UINT16_MAX, &number) ||
	    !line_skip_to(&line->at, "from LID:") || !line_scan_lid(&line->at, &lid))
		return;

	struct entry entry = trap_from(line->state, number, lid);

	scan_named(&line->at, "Port", MOST_PORTS, &entry.port);
	if (number == TRAP_LINK_CHANGED)
		line_add_or_count(line, entry, line->state->sweeps, SILENCE_GOES_ON_US);
	else if ((number >= TRAP_LINK_INTEGRITY && number <= TRAP_FLOW_CONTROL) ||
		 (number >= TRAP_BAD_M_KEY && number <= TRAP_SWITCH_BAD_P_KEY))
		line_add_or_count(line, entry, 0, NOISE_GOES_ON_US);
}

/* "from switch LID 3, GUID 0x2c9", or NVIDIA's "from LID:3 GID:fe80::2c9". */
static bool
scan_sender(const char **at, unsigned *lid, uint64_t *guid)
{
	char address[INET6_ADDRSTRLEN];
	uint8_t gid[16];

	if (!line_skip_to(at, " from "))
		return false;
	scan_literal(at, "switch");
	if (!scan_literal(at, "LID"))
		return false;
	scan_literal(at, ":");
	if (!line_scan_lid(at, lid))
		return false;
	if (scan_literal(at, ", GUID"))
		return scan_hex(at, guid);
	if (!scan_literal(at, "GID:"))
		return false;
	snprintf(address, sizeof address, "%.*s", (int)strspn(*at, "0123456789abcdefABCDEF:"), *at);
	if (inet_pton(AF_INET6, address, gid) != 1)
		return false;
	*guid = bits_get(gid, 64, 64);
	return true;
}

/* A LID may since have gone to another port, so the traps that it has just sent get the GUID. */
static void
name_recent_traps(struct line *line, unsigned lid, uint64_t guid)
{
	enum { MOST_LOOKED_BACK = 64 };
	struct entry_ring *ring = &line->entries->noisy;

	for (uint64_t age = 1; age <= MIN(ring->total, MOST_LOOKED_BACK); age++) {
		struct entry *entry = &ring->list.items[(ring->total - age) % ENTRIES_KEPT];

		if (entry->kind == ENTRY_TRAP && entry->lid == lid &&
		    llabs(line->state->now - entry->first) <= AT_ONCE_US)
			entry->guid = guid;
	}
}

/* It repeats a trap, and adds who sent it. In the SM's own notices the LID is not the GID's. */
void
faults_read_report(struct line *line)
{
	const char *generic = line->at;
	unsigned number, lid;
	uint64_t guid, capabilities;

	if (scan_literal(&generic, "Generic") && line_skip_to(&generic, "num:") &&
	    scan_decimal(&generic, LAST_SM_NOTICE, &number) && number >= FIRST_SM_NOTICE)
		return;
	if (!scan_sender(&line->at, &lid, &guid))
		return;
	if (line->state->guid_by_lid[lid] != guid)
		name_recent_traps(line, lid, guid);
	line->state->guid_by_lid[lid] = guid;
	if (scan_literal(&line->at, ", new CapabilityMask") && scan_hex(&line->at, &capabilities) &&
	    capabilities & IS_SM_BIT && guid != line->state->sm_guid)
		line_add_or_count(line, (struct entry){ .kind = ENTRY_SM_SEEN, .guid = guid }, 0,
				  AT_ONCE_US);
}

static void
add_silence(struct line *line, struct entry entry)
{
	line_add_or_count(line, entry, line->state->ports_found, SILENCE_GOES_ON_US);
}

/* "3 hop path: Initial path = 0,1,3,1, Return path  = 0,0,0,0" */
void
faults_read_path(struct line *line)
{
	struct entry entry = { .kind = ENTRY_SILENT_PATH };
	unsigned port;

	if (line->state->awaited != AWAITS_PATH ||
	    !scan_decimal(&line->at, LONGEST_PATH, &entry.number) ||
	    !scan_literal(&line->at, "hop path: Initial path = 0"))
		return;
	line->state->awaited = AWAITS_NOTHING;
	for (unsigned hop = 0; hop < entry.number; hop++) {
		if (!scan_literal(&line->at, ",") || !scan_decimal(&line->at, MOST_PORTS, &port) ||
		    !port)
			return;
		entry.text[hop] = (char)port;
	}
	add_silence(line, entry);
}

/* "0x2c9 (NAME) port 7. Adding to light sweep sampling list" */
static void
read_unknown_peer(struct line *line)
{
	struct entry entry = { .kind = ENTRY_SILENT_PEER };

	if (!scan_hex(&line->at, &entry.guid) || !scan_literal(&line->at, "("))
		return;

	const char *port = line_find_last(line->at, strchr(line->at, '\0'), ") port ");

	if (!port)
		return;
	line_set_text(&entry, (struct slice){ line->at, (size_t)(port - line->at) });
	if (scan_named(&port, ") port", MOST_PORTS, &entry.port))
		add_silence(line, entry);
}

/* 'SymbolErrorCounter : 5 : node "NAME" (NodeGUID: 0x2c9) : port 3' */
static bool
read_counter_rise(struct line *line)
{
	struct entry entry = { .kind = ENTRY_ERRORS_ROSE };

	scan_spaces(&line->at);
	line_set_text(&entry, (struct slice){ line->at, line_word_length(line->at) });
	if (!line_skip_to(&line->at, "\" (NodeGUID:") || !scan_hex(&line->at, &entry.guid) ||
	    !scan_named(&line->at, ") : port", MOST_PORTS, &entry.port))
		return false;
	line_add_or_count(line, entry, 0, NOISE_GOES_ON_US);
	return true;
}

/* Several parts of OpenSM use the same numbers, so some go by their words too. */
static bool
read_known_error(struct line *line, uint64_t code)
{
	if (code == 0x5411 && scan_literal(&line->at, "DR SMP Send completed"))
		line->state->awaited = AWAITS_PATH;
	else if (code == 0x5410 && scan_literal(&line->at, "Send completed"))
		line->state->awaited = AWAITS_LID;
	else if (code == 0x0d01)
		line->state->awaited = AWAITS_DUPLICATE;
	else if (code == 0x3315 && scan_literal(&line->at, "Unknown remote side for node"))
		read_unknown_peer(line);
	else if (code == 0x2f18)
		line_add_or_count(line, (struct entry){ .kind = ENTRY_SM_KEY }, 0,
				  NOISE_GOES_ON_US);
	else if (code >= FIRST_PERFMGR_ERROR && code <= LAST_PERFMGR_ERROR)
		return read_counter_rise(line);
	else
		return code == 0x3113 || code == 0x3120; /* they repeat 5411 */
	return true;
}

void
faults_read_error(struct line *line)
{
	uint64_t code;

	if (!scan_hex(&line->at, &code) || code >= ERROR_CODES)
		return;
	scan_literal(&line->at, ":");
	if (!read_known_error(line, code) && line->state->other_errors[code] < UINT32_MAX)
		line->state->other_errors[code]++;
}

void
faults_read_more(struct log_state *state, struct entries *entries, const char *text)
{
	struct line line = { state, entries, text };
	struct entry entry = { 0 };

	if (state->awaited == AWAITS_LID && line_skip_to(&text, "LID ") &&
	    line_scan_lid(&text, &entry.lid)) {
		entry.kind = ENTRY_SILENT_LID;
		entry.guid = state->guid_by_lid[entry.lid];
		state->awaited = AWAITS_NOTHING;
		add_silence(&line, entry);
	} else if (state->awaited == AWAITS_DUPLICATE && line_skip_to(&text, "Node 0x") &&
		   scan_hex(&text, &entry.guid)) {
		entry.kind = ENTRY_DUPLICATE_GUID;
		state->awaited = AWAITS_NOTHING;
		line_add_or_count(&line, entry, 0, NOISE_GOES_ON_US);
	}
}
