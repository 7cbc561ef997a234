#include "store/import/opensm/messages.h"

#include <ctype.h>

#include "base/parse.h"
#include "mad/smp.h"
#include "store/import/opensm/faults.h"

#define FOR_EVER INT64_MAX

/* A message may follow a `log_prefix` and the name of a function. */
enum { MOST_PREFIXES = 2 };

static void
read_start(struct line *line)
{
	struct entry entry = { .kind = ENTRY_SM_STARTED };

	if (!isdigit((unsigned char)*line->at))
		return;
	line_set_text(&entry, (struct slice){ line->at, line_word_length(line->at) });
	line->state->role = ROLE_UNKNOWN;
	line->state->sweeps++;
	line_add_or_count(line, entry, 0, AT_ONCE_US);
}

static void
read_exit(struct line *line)
{
	line_add(line, (struct entry){ .kind = ENTRY_SM_STOPPED });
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
		line_add(line, (struct entry){ .kind = before == ROLE_STANDBY ? ENTRY_SM_TOOK_OVER
									      : ENTRY_SM_MASTER });
	} else if (scan_literal(&line->at, "STANDBY state")) {
		line->state->role = ROLE_STANDBY;
		line_add(line, (struct entry){ .kind = before == ROLE_MASTER ? ENTRY_SM_HANDED_OVER
									     : ENTRY_SM_STANDBY });
	}
}

static void
read_own_port_down(struct line *line)
{
	line_add_or_count(line, (struct entry){ .kind = ENTRY_SM_PORT_DOWN }, 0, AT_ONCE_US);
}

static void
read_own_port_up(struct line *line)
{
	line_add_or_count(line, (struct entry){ .kind = ENTRY_SM_PORT_UP }, 0, AT_ONCE_US);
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
		line_add(line, (struct entry){ .kind = ENTRY_PARTITIONS_RESTORED });
	}
	state->role = ROLE_MASTER;
	end_sweep(state);
}

static void
read_sweep_failed(struct line *line)
{
	line_add_or_count(line, (struct entry){ .kind = ENTRY_SWEEP_FAILED }, 0,
			  SILENCE_GOES_ON_US);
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
	line_add_or_count(line,
			  (struct entry){ .kind = ENTRY_PARTITIONS_FAILED,
					  .number = state->bad_partition_line },
			  state->partition_repairs, FOR_EVER);
}

/* The text of a fallback is the engine that failed first, a space, and the one that was used. */
static void
read_routed(struct line *line, struct slice engine)
{
	struct log_state *state = line->state;
	struct entry entry = { .kind = ENTRY_ROUTING_FELL_BACK };

	if (*state->failed_engine && !slice_is(engine, state->failed_engine)) {
		snprintf(entry.text, sizeof entry.text, "%s %.*s", state->failed_engine,
			 (int)MIN(engine.length, LONGEST_ENGINE), engine.start);
		state->routing_is_sound = false;
		line_add_or_count(line, entry, state->routing_changes, FOR_EVER);
	} else if (!state->routing_is_sound) {
		entry.kind = ENTRY_ROUTING_RESTORED;
		line_set_text(&entry, engine);
		state->routing_is_sound = true;
		state->routing_changes++;
		line_add(line, entry);
	}
	*state->failed_engine = '\0';
}

/* These two messages start with the name of an engine. */
static bool
read_routing(struct line *line, struct slice engine)
{
	struct log_state *state = line->state;
	const char *rest = engine.start + engine.length;

	if (*rest == ' ' && starts_with(rest, " tables configured on all switches")) {
		read_routed(line, engine);
		return true;
	}
	if (rest[1] != ' ' || rest[2] != 'c' || !starts_with(rest, ": cannot build "))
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
	struct entry entry = { .kind = kind };

	if (!scan_hex(&line->at, &entry.guid) || !entry.guid ||
	    !scan_literal(&line->at, "LID range ["))
		return;
	if (line_scan_lid(&line->at, &entry.lid))
		state->guid_by_lid[entry.lid] = entry.guid;
	if (line_skip_to(&line->at, "of node:"))
		line_set_text(&entry, (struct slice){ line->at, strlen(line->at) });
	if (kind != state->batch_kind || llabs(state->now - state->batch_last) > AT_ONCE_US)
		state->batch_first = state->now;
	state->batch_kind = kind;
	state->batch_last = state->now;

	struct entry *added = line_add(line, entry);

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

	const char *change =
		line_find_last(line->at, strchr(line->at, '\0'), " changed state from ");
	const char *port = change ? line_find_last(line->at, change, " port ") : NULL;

	if (!port)
		return;
	line_set_text(&entry, (struct slice){ line->at, (size_t)(port - line->at) });
	scan_literal(&change, "changed state from");

	struct slice from = scan_word(&change);

	if (scan_named(&port, "port", MOST_PORTS, &entry.port) && entry.port &&
	    scan_literal(&change, "to") && link_change_kind(from, scan_word(&change), &entry.kind))
		line_add(line, entry);
}

/* The names of functions change between releases, so a message is known by its first words. */
static const struct form {
	const char *start;
	void (*read)(struct line *line);
} forms[] = {
	{ "Received Generic Notice type:", faults_read_trap },
	{ "Reporting ", faults_read_report },
	{ "ERR ", faults_read_error },
	{ "Received SMP on a ", faults_read_path },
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
		if (message[0] == form->start[0] && message[1] == form->start[1] &&
		    starts_with(message, form->start))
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

		if (!space || space == message)
			return;

		bool is_prefix = space[-1] == ':';
		struct slice word = { message, (size_t)(space - message) - (is_prefix ? 1 : 0) };

		if (read_routing(&line, word) || !is_prefix)
			return;
		message = space + 1;
	}
}
