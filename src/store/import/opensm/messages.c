#include "store/import/opensm/messages.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/parse.h"
#include "mad/bits.h"
#include "mad/smp.h"
#include "store/import/scan.h"

/* So soon after the last, the same message is only counted. */
#define AT_ONCE_US SECOND
#define SILENCE_GOES_ON_US (600 * SECOND)
#define NOISE_GOES_ON_US (3600 * SECOND)
#define FOR_EVER INT64_MAX

/* A message may follow a `log_prefix` and the name of a function. */
enum { MOST_PREFIXES = 2 };
enum { LONGEST_PATH = 63, IS_SM_BIT = 1 << 1, FIRST_SM_NOTICE = 64, LAST_SM_NOTICE = 67 };
/* PerfMgr's errors, without the one for PortXmitWait. */
enum { FIRST_PERFMGR_ERROR = 0x5431, LAST_PERFMGR_ERROR = 0x543c };

struct line {
	struct log_state *state;
	struct entries *entries;
	const char *at; /* after the words by which the message was known */
};

/* Entries with the same `era` repeat each other. A trap's GUID may come later, so it is left out.
 */
static uint64_t
key_of(const struct entry *entry, uint64_t era)
{
	const uint64_t parts[] = {
		entry->kind, entry->number, entry->lid, entry->port, entry->lid ? 0 : entry->guid,
		era
	};

	return hash_bytes(hash_bytes(0, parts, sizeof parts), entry->text, strlen(entry->text));
}

static struct entry *
add(struct line *line, struct entry entry)
{
	entry.sm_guid = line->state->sm_guid;
	entry.sweep = line->state->sweeps;
	entry.first = entry.last = line->state->now;
	entry.times = 1;
	return entries_add(line->entries, &entry);
}

static void
add_or_count(struct line *line, struct entry entry, uint64_t era, int64_t within_us)
{
	entry.key = key_of(&entry, era);

	struct entry *before = entries_find(line->entries, entry.key);

	if (!before || llabs(line->state->now - before->last) > within_us) {
		add(line, entry);
		return;
	}
	before->times++;
	before->last = MAX(before->last, line->state->now);
}

/* Moves past the next `words`, wherever they are. */
static bool
skip_to(const char **at, const char *words)
{
	const char *found = strstr(*at, words);

	if (found)
		*at = found + strlen(words);
	return found;
}

static bool
scan_lid(const char **at, unsigned *lid)
{
	return scan_decimal(at, FIRST_MULTICAST_LID - 1, lid) && *lid;
}

/* A version, an engine or a counter: "5.21.0.MLNX2024", "torus-2QoS". */
static size_t
word_length(const char *at)
{
	size_t length = 0;

	while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_.-", at[length])))
		length++;
	return length;
}

static void
set_text(struct entry *entry, struct slice text)
{
	text = slice_trimmed(text);
	snprintf(entry->text, sizeof entry->text, "%.*s", (int)MIN(text.length, LONGEST_ENTRY_TEXT),
		 text.start);
}

static void
read_start(struct line *line)
{
	struct entry entry = { ENTRY_SM_STARTED };

	if (!isdigit((unsigned char)*line->at))
		return;
	set_text(&entry, (struct slice){ line->at, word_length(line->at) });
	line->state->role = ROLE_UNKNOWN;
	line->state->sweeps++;
	add_or_count(line, entry, 0, AT_ONCE_US);
}

static void
read_exit(struct line *line)
{
	add(line, (struct entry){ ENTRY_SM_STOPPED });
}

/* The SM names its port only after it has told of its start. */
static void
read_own_port(struct line *line)
{
	struct entry_ring *ring = &line->entries->quiet;

	if (!scan_hex(&line->at, &line->state->sm_guid) || !ring->total)
		return;

	struct entry *latest = &ring->list.items[(ring->total - 1) % ENTRIES_KEPT];

	if (latest->kind == ENTRY_SM_STARTED)
		latest->sm_guid = line->state->sm_guid;
}

/* A handover has no line of its own. */
static void
read_role(struct line *line)
{
	enum sm_role before = line->state->role;

	if (scan_literal(&line->at, "MASTER state")) {
		line->state->role = ROLE_MASTER;
		add(line, (struct entry){ before == ROLE_STANDBY ? ENTRY_SM_TOOK_OVER
								 : ENTRY_SM_MASTER });
	} else if (scan_literal(&line->at, "STANDBY state")) {
		line->state->role = ROLE_STANDBY;
		add(line, (struct entry){ before == ROLE_MASTER ? ENTRY_SM_HANDED_OVER
								: ENTRY_SM_STANDBY });
	}
}

static void
read_own_port_down(struct line *line)
{
	add_or_count(line, (struct entry){ ENTRY_SM_PORT_DOWN }, 0, AT_ONCE_US);
}

static void
read_own_port_up(struct line *line)
{
	add_or_count(line, (struct entry){ ENTRY_SM_PORT_UP }, 0, AT_ONCE_US);
}

static void
end_sweep(struct log_state *state)
{
	state->sweeps++;
	state->batch_last = 0;
	state->partitions_failed_now = false;
	state->bad_partition_line = 0;
}

/* Each heavy sweep reads the partition file again, so one that has no complaint ends the matter. */
static void
read_subnet_up(struct line *line)
{
	struct log_state *state = line->state;

	if (!state->partitions_are_sound && !state->partitions_failed_now) {
		state->partitions_are_sound = true;
		state->partition_repairs++;
		add(line, (struct entry){ ENTRY_PARTITIONS_RESTORED });
	}
	state->role = ROLE_MASTER;
	end_sweep(state);
}

static void
read_sweep_failed(struct line *line)
{
	add_or_count(line, (struct entry){ ENTRY_SWEEP_FAILED }, 0, SILENCE_GOES_ON_US);
	end_sweep(line->state);
}

static void
read_parse_error(struct line *line)
{
	scan_decimal(&line->at, INT32_MAX, &line->state->bad_partition_line);
}

static void
read_partitions_failed(struct line *line)
{
	struct log_state *state = line->state;

	state->partitions_failed_now = true;
	state->partitions_are_sound = false;
	add_or_count(line, (struct entry){ ENTRY_PARTITIONS_FAILED, state->bad_partition_line },
		     state->partition_repairs, FOR_EVER);
}

/* The text of a fallback is the engine that failed first, a space, and the one that was used. */
static void
read_routed(struct line *line, struct slice engine)
{
	struct log_state *state = line->state;
	struct entry entry = { ENTRY_ROUTING_FELL_BACK };

	if (*state->failed_engine && !slice_is(engine, state->failed_engine)) {
		snprintf(entry.text, sizeof entry.text, "%s %.*s", state->failed_engine,
			 (int)MIN(engine.length, LONGEST_ENGINE), engine.start);
		state->routing_is_sound = false;
		add_or_count(line, entry, state->routing_changes, FOR_EVER);
	} else if (!state->routing_is_sound) {
		entry.kind = ENTRY_ROUTING_RESTORED;
		set_text(&entry, engine);
		state->routing_is_sound = true;
		state->routing_changes++;
		add(line, entry);
	}
	*state->failed_engine = '\0';
}

/* These two messages start with the name of an engine. */
static bool
read_routing(struct line *line, struct slice engine)
{
	struct log_state *state = line->state;
	const char *rest = engine.start + engine.length;

	if (starts_with(rest, " tables configured on all switches")) {
		read_routed(line, engine);
		return true;
	}
	if (!starts_with(rest, ": cannot build lid matrices") &&
	    !starts_with(rest, ": cannot build fwd tables"))
		return false;
	if (!*state->failed_engine)
		snprintf(state->failed_engine, sizeof state->failed_engine, "%.*s",
			 (int)MIN(engine.length, LONGEST_ENGINE), engine.start);
	return true;
}

/* "0x2c9 LID range [5, 5] of node:NAME". The ports of one sweep all get the time of the first. */
static void
read_port(struct line *line, enum entry_kind kind)
{
	struct log_state *state = line->state;
	struct entry entry = { kind };

	if (!scan_hex(&line->at, &entry.guid) || !entry.guid ||
	    !scan_literal(&line->at, "LID range ["))
		return;
	if (scan_lid(&line->at, &entry.lid))
		state->guid_by_lid[entry.lid] = entry.guid;
	if (skip_to(&line->at, "of node:"))
		set_text(&entry, (struct slice){ line->at, strlen(line->at) });
	if (kind != state->batch_kind || llabs(state->now - state->batch_last) > AT_ONCE_US)
		state->batch_first = state->now;
	state->batch_kind = kind;
	state->batch_last = state->now;

	struct entry *added = add(line, entry);

	added->first = added->last = state->batch_first;
}

static void
read_port_lost(struct line *line)
{
	read_port(line, ENTRY_PORT_LOST);
}

static void
read_port_found(struct line *line)
{
	line->state->ports_found++;
	read_port(line, ENTRY_PORT_FOUND);
}

/* The last, since a node's name comes before it and may hold anything. */
static const char *
find_last(const char *start, const char *end, const char *words)
{
	const char *last = NULL;

	for (const char *at = start; (at = strstr(at, words)) && at < end; at++)
		last = at;
	return last;
}

/* False for the steps by which the SM brings a link to Active. */
static bool
link_change_kind(struct slice from, struct slice to, enum entry_kind *kind)
{
	if (slice_is(to, "DOWN"))
		*kind = ENTRY_LINK_DOWN;
	else if (slice_is(from, "DOWN"))
		*kind = ENTRY_LINK_UP;
	else if (slice_is(from, "ACTIVE") && slice_is(to, "INIT"))
		*kind = ENTRY_LINK_FLAPPED;
	else if (slice_is(from, "ACTIVE") && !slice_is(to, "ACTIVE") && to.length)
		*kind = ENTRY_LINK_INACTIVE;
	else
		return false;
	return true;
}

/* "0x2c9 NAME port 61 (sw7p1s1) changed state from ACTIVE to DOWN" */
static void
read_link(struct line *line)
{
	struct entry entry = { 0 };

	if (!scan_hex(&line->at, &entry.guid) || !entry.guid)
		return;

	const char *change = find_last(line->at, strchr(line->at, '\0'), " changed state from ");
	const char *port = change ? find_last(line->at, change, " port ") : NULL;

	if (!port)
		return;
	set_text(&entry, (struct slice){ line->at, (size_t)(port - line->at) });
	scan_literal(&change, "changed state from");

	struct slice from = scan_word(&change);

	if (scan_named(&port, "port", MOST_PORTS, &entry.port) && entry.port &&
	    scan_literal(&change, "to") && link_change_kind(from, scan_word(&change), &entry.kind))
		add(line, entry);
}

static struct entry
trap_from(const struct log_state *state, unsigned number, unsigned lid)
{
	return (struct entry){ ENTRY_TRAP, number, lid, .guid = state->guid_by_lid[lid] };
}

/* "1 num:129 (TEXT) Producer:2 (Switch) from LID:3 Port 7 TID:0x0" */
static void
read_trap(struct line *line)
{
	unsigned number, lid;

	if (!skip_to(&line->at, "num:") || !scan_decimal(&line->at, UINT16_MAX, &number) ||
	    !skip_to(&line->at, "from LID:") || !scan_lid(&line->at, &lid))
		return;

	struct entry entry = trap_from(line->state, number, lid);

	scan_named(&line->at, "Port", MOST_PORTS, &entry.port);
	if (number == TRAP_LINK_CHANGED)
		add_or_count(line, entry, line->state->sweeps, SILENCE_GOES_ON_US);
	else if ((number >= TRAP_LINK_INTEGRITY && number <= TRAP_FLOW_CONTROL) ||
		 (number >= TRAP_BAD_M_KEY && number <= TRAP_SWITCH_BAD_P_KEY))
		add_or_count(line, entry, 0, NOISE_GOES_ON_US);
}

/* "from switch LID 3, GUID 0x2c9", or NVIDIA's "from LID:3 GID:fe80::2c9". */
static bool
scan_sender(const char **at, unsigned *lid, uint64_t *guid)
{
	char address[INET6_ADDRSTRLEN];
	uint8_t gid[16];

	if (!skip_to(at, " from "))
		return false;
	scan_literal(at, "switch");
	if (!scan_literal(at, "LID"))
		return false;
	scan_literal(at, ":");
	if (!scan_lid(at, lid))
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
static void
read_report(struct line *line)
{
	const char *generic = line->at;
	unsigned number, lid;
	uint64_t guid, capabilities;

	if (scan_literal(&generic, "Generic") && skip_to(&generic, "num:") &&
	    scan_decimal(&generic, LAST_SM_NOTICE, &number) && number >= FIRST_SM_NOTICE)
		return;
	if (!scan_sender(&line->at, &lid, &guid))
		return;
	if (line->state->guid_by_lid[lid] != guid)
		name_recent_traps(line, lid, guid);
	line->state->guid_by_lid[lid] = guid;
	if (scan_literal(&line->at, ", new CapabilityMask") && scan_hex(&line->at, &capabilities) &&
	    capabilities & IS_SM_BIT && guid != line->state->sm_guid)
		add_or_count(line, (struct entry){ ENTRY_SM_SEEN, .guid = guid }, 0, AT_ONCE_US);
}

static void
add_silence(struct line *line, struct entry entry)
{
	add_or_count(line, entry, line->state->ports_found, SILENCE_GOES_ON_US);
}

/* "3 hop path: Initial path = 0,1,3,1, Return path  = 0,0,0,0" */
static void
read_path(struct line *line)
{
	struct entry entry = { ENTRY_SILENT_PATH };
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
	struct entry entry = { ENTRY_SILENT_PEER };

	if (!scan_hex(&line->at, &entry.guid) || !scan_literal(&line->at, "("))
		return;

	const char *port = find_last(line->at, strchr(line->at, '\0'), ") port ");

	if (!port)
		return;
	set_text(&entry, (struct slice){ line->at, (size_t)(port - line->at) });
	if (scan_named(&port, ") port", MOST_PORTS, &entry.port))
		add_silence(line, entry);
}

/* 'SymbolErrorCounter : 5 : node "NAME" (NodeGUID: 0x2c9) : port 3' */
static bool
read_counter_rise(struct line *line)
{
	struct entry entry = { ENTRY_ERRORS_ROSE };

	scan_spaces(&line->at);
	set_text(&entry, (struct slice){ line->at, word_length(line->at) });
	if (!skip_to(&line->at, "\" (NodeGUID:") || !scan_hex(&line->at, &entry.guid) ||
	    !scan_named(&line->at, ") : port", MOST_PORTS, &entry.port))
		return false;
	add_or_count(line, entry, 0, NOISE_GOES_ON_US);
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
		add_or_count(line, (struct entry){ ENTRY_SM_KEY }, 0, NOISE_GOES_ON_US);
	else if (code >= FIRST_PERFMGR_ERROR && code <= LAST_PERFMGR_ERROR)
		return read_counter_rise(line);
	else
		return code == 0x3113 || code == 0x3120; /* they repeat 5411 */
	return true;
}

static void
read_error(struct line *line)
{
	uint64_t code;

	if (!scan_hex(&line->at, &code) || code >= ERROR_CODES)
		return;
	scan_literal(&line->at, ":");
	if (!read_known_error(line, code) && line->state->other_errors[code] < UINT32_MAX)
		line->state->other_errors[code]++;
}

/* The names of functions change between releases, so a message is known by its first words. */
static const struct form {
	const char *start;
	void (*read)(struct line *line);
} forms[] = {
	{ "Received Generic Notice type:", read_trap },
	{ "Reporting ", read_report },
	{ "ERR ", read_error },
	{ "Received SMP on a ", read_path },
	{ "Removed port with GUID:", read_port_lost },
	{ "Discovered new port with GUID:", read_port_found },
	{ "Switch 0x", read_link },
	{ "SUBNET UP", read_subnet_up },
	{ "Errors during initialization", read_sweep_failed },
	{ "PARSE ERROR: line ", read_parse_error },
	{ "Partition configuration in error", read_partitions_failed },
	{ "OpenSM ", read_start },
	{ "Exiting SM", read_exit },
	{ "Setting IS_SM on port ", read_own_port },
	{ "Entering ", read_role },
	{ "SM port is down", read_own_port_down },
	{ "SM port is up", read_own_port_up },
};

static const struct form *
form_of(const char *message)
{
	/* Most messages follow the name of a function, and no form starts like one. */
	if (*message < 'A' || *message > 'Z')
		return NULL;
	for (const struct form *form = forms; form < forms + COUNT(forms); form++)
		if (*message == *form->start && starts_with(message, form->start))
			return form;
	return NULL;
}

void
messages_read(struct log_state *state, struct entries *entries, const char *message)
{
	if (state->awaited != AWAITS_PATH)
		state->awaited = AWAITS_NOTHING;
	for (int prefixes = 0; prefixes <= MOST_PREFIXES; prefixes++) {
		const struct form *form = form_of(message);
		struct line line = { state, entries, message };

		if (form) {
			line.at += strlen(form->start);
			form->read(&line);
			return;
		}

		const char *space = strchr(message, ' ');

		if (!space ||
		    read_routing(&line, (struct slice){ message, word_length(message) }) ||
		    space[-1] != ':')
			return;
		message = space + 1;
	}
}

void
messages_read_more(struct log_state *state, struct entries *entries, const char *text)
{
	struct line line = { state, entries, text };
	struct entry entry = { 0 };

	if (state->awaited == AWAITS_LID && skip_to(&text, "LID ") && scan_lid(&text, &entry.lid)) {
		entry.kind = ENTRY_SILENT_LID;
		entry.guid = state->guid_by_lid[entry.lid];
		state->awaited = AWAITS_NOTHING;
		add_silence(&line, entry);
	} else if (state->awaited == AWAITS_DUPLICATE && skip_to(&text, "Node 0x") &&
		   scan_hex(&text, &entry.guid)) {
		entry.kind = ENTRY_DUPLICATE_GUID;
		state->awaited = AWAITS_NOTHING;
		add_or_count(&line, entry, 0, NOISE_GOES_ON_US);
	}
}
