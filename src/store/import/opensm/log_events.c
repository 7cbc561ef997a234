#include "store/import/opensm/log_events.h"

#include <time.h>

#include "base/parse.h"
#include "base/units.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "store/import/opensm/causes.h"
#include "store/import/opensm/wording.h"
#include "store/import/opensm/years.h"

enum { MOST_ERROR_CODES_TOLD = 6 };

struct naming {
	struct fabric *fabric;
	struct map names, switches; /* what the logs say of each GUID */
	sighting_list sightings;

	/* Of the log in hand. */
	bool is_foreign; /* the fabric has none of its GUIDs, so its LIDs and paths mean nothing */
	bool has_assumed_sm;
};

static void add_note(struct fabric *fabric, const char *format, ...) PRINTF_LIKE(2);

static void
add_note(struct fabric *fabric, const char *format, ...)
{
	vec_push(&fabric->events.logged.notes, arena_arguments(&fabric->arena, format));
}

static struct node *
find_guid(const struct fabric *fabric, uint64_t guid, struct port **port)
{
	*port = guid ? fabric_port_by_guid(fabric, guid) : NULL;
	if (*port)
		return (*port)->node;
	return guid ? fabric_node(fabric, guid) : NULL;
}

static bool
has_description(const struct entry *entry)
{
	return *entry->text && (entry->kind == ENTRY_PORT_LOST || entry->kind == ENTRY_PORT_FOUND ||
				entry->kind == ENTRY_SILENT_PEER || entry_is_link_line(entry));
}

static bool
shows_switch(const struct entry *entry)
{
	return entry_is_link_line(entry) ||
	       (entry->kind == ENTRY_TRAP && entry->number == TRAP_LINK_CHANGED) ||
	       (has_description(entry) && starts_with(entry->text, "MF0;"));
}

static void
learn_guids(struct naming *naming, const struct entry_ring *ring)
{
	vec_each (entry, &ring->list) {
		if (entry->guid && has_description(entry))
			map_put(&naming->names, entry->guid, entry->text);
		if (entry->guid && shows_switch(entry))
			map_put(&naming->switches, entry->guid, entry);
	}
}

/* One lost node that is still away does not make a log foreign, so it takes the SM's own port too.
 */
static bool
is_foreign(struct fabric *fabric, const struct sm_log *log)
{
	enum { FEWEST_STRANGERS = 100 };
	size_t strangers = 0;
	struct port *port;

	if (find_guid(fabric, log->state.sm_guid, &port))
		return false;
	for (unsigned lid = 1; lid < FIRST_MULTICAST_LID; lid++) {
		if (find_guid(fabric, log->state.guid_by_lid[lid], &port))
			return false;
		if (log->state.guid_by_lid[lid])
			strangers++;
	}
	return log->state.sm_guid || strangers >= FEWEST_STRANGERS;
}

/* What lies behind the gate, or else the gate itself. */
static void
place_behind(struct sighting *seen, struct port *gate, bool is_last_hop)
{
	struct port *far = is_last_hop ? port_far_end(gate) : NULL;

	seen->gate = gate;
	seen->node = far ? far->node : gate->node;
	seen->port = far ? NULL : gate;
}

/* The path starts at the SM's port. A rotated log does not say where that is. */
static void
place_path(struct naming *naming, struct sighting *seen)
{
	const struct entry *entry = seen->entry;
	struct port *at = seen->sm;

	if (!entry->sm_guid && !naming->is_foreign && (at = master_sm_port(naming->fabric)))
		naming->has_assumed_sm = true;
	for (unsigned hop = 0; at && hop < entry->number; hop++) {
		unsigned number = (uint8_t)entry->text[hop];

		if (number > at->node->port_count || (hop && !is_switch(at->node)))
			return;

		struct port *gate = &at->node->ports[number];

		at = port_far_end(gate);
		if (!at || hop + 1 == entry->number)
			place_behind(seen, gate, hop + 1 == entry->number);
	}
}

static void
place(struct naming *naming, struct sighting *seen)
{
	struct fabric *fabric = naming->fabric;
	const struct entry *entry = seen->entry;

	find_guid(fabric, entry->sm_guid, &seen->sm);
	seen->node = find_guid(fabric, entry_is_about_sm(entry) ? entry->sm_guid : entry->guid,
			       &seen->port);
	if (!entry->guid && entry->lid && !naming->is_foreign &&
	    (seen->port = fabric_port_by_lid(fabric, entry->lid)))
		seen->node = seen->port->node;
	if (seen->node && (is_switch(seen->node) || entry_is_about_sm(entry)))
		seen->port = NULL;
	if (seen->node && entry->port && entry->port <= seen->node->port_count)
		seen->port = &seen->node->ports[entry->port];
	if (entry->kind == ENTRY_SILENT_PATH)
		place_path(naming, seen);
	if (entry->kind == ENTRY_SILENT_PEER && seen->port)
		place_behind(seen, seen->port, true);
	seen->is_switch = seen->node ? is_switch(seen->node)
				     : map_get(&naming->switches, entry->guid) != NULL;
	seen->logged_name = name_map_get(fabric->names, entry->guid);
	if (!seen->logged_name)
		seen->logged_name = map_get(&naming->names, entry->guid);
}

/* The two rings are taken in the order of the log, which tells the hours of a repeated night apart.
 */
static void
add_sightings(struct naming *naming, const struct sm_log *log)
{
	const struct entry_ring *quiet = &log->entries.quiet, *noisy = &log->entries.noisy;
	int64_t before_us = 0;

	for (size_t q = 0, n = 0; q < quiet->list.count || n < noisy->list.count;) {
		bool takes_quiet =
			n == noisy->list.count ||
			(q < quiet->list.count &&
			 entry_ring_at(quiet, q)->serial < entry_ring_at(noisy, n)->serial);
		const struct entry *entry =
			takes_quiet ? entry_ring_at(quiet, q++) : entry_ring_at(noisy, n++);
		struct sighting seen = { .entry = entry,
					 .log = log,
					 .at_us = calendar_time_us(&log->calendar, entry->first,
								   before_us) };

		seen.until_us = before_us = seen.at_us;
		if (entry->last != entry->first)
			seen.until_us = calendar_time_us(&log->calendar, entry->last, seen.at_us);
		place(naming, &seen);
		vec_push(&naming->sightings, seen);
	}
}

static void
note_dropped(struct fabric *fabric, const struct sm_log *log, const struct entry_ring *ring,
	     const char *what)
{
	if (ring->total > ring->list.count)
		add_note(fabric,
			 "%s: %s %s from before %s are left out; for those, give an earlier part "
			 "of the log.",
			 log->name, format_count(ring->total - ring->list.count).text, what,
			 event_date(
				 fabric->events.logged.guessed,
				 calendar_time_us(&log->calendar, entry_ring_at(ring, 0)->first, 0))
				 .text);
}

static void
note_other_errors(struct fabric *fabric, const struct sm_log *log)
{
	const uint32_t *counts = log->state.other_errors;
	VEC(unsigned) codes = { 0 };
	struct text list = { 0 };

	for (unsigned code = 0; code < ERROR_CODES; code++)
		if (counts[code])
			vec_push(&codes, code);
	for (int told = 0; codes.count && told < MOST_ERROR_CODES_TOLD; told++) {
		unsigned commonest = codes.items[0];

		vec_each (code, &codes)
			if (counts[*code] > counts[commonest])
				commonest = *code;
		text_separate(&list, ", ");
		text_printf(&list, "ERR %04X (%s)", commonest,
			    format_count(counts[commonest]).text);
		vec_keep(code, &codes, *code != commonest);
	}
	if (list.length)
		add_note(fabric, "%s: errors that make no event: %s%s.", log->name, list.data,
			 codes.count ? " and more" : "");
	vec_free(&codes);
	text_free(&list);
}

static void
note_year(struct fabric *fabric, const struct sm_log *log, int64_t end_us)
{
	struct guessed_years *guessed = &fabric->events.logged.guessed;
	int64_t start_us = calendar_time_us(&log->calendar, log->calendar.earliest, 0);
	time_t end = (time_t)(end_us / SECOND);
	struct tm date = { .tm_zone = "" };

	localtime_r(&end, &date);
	if (log->is_year_known) {
		add_note(fabric, "%s has no year or zone; by %s, its end is read as %s %s.",
			 log->name, log->dated_by, format_date(end_us).text, date.tm_zone);
		return;
	}
	if (!guessed->until_us || start_us < guessed->from_us)
		guessed->from_us = start_us;
	guessed->until_us = MAX(guessed->until_us, end_us);
	add_note(fabric,
		 "%s has no year or zone, and nothing proves its year. Its end is guessed to be "
		 "%s %s, %s%s; put the true day in the file's name, as in opensm.log-20240630.",
		 log->name, format_date(end_us).text, date.tm_zone, log->dated_by ? "by " : "",
		 log->dated_by ? log->dated_by : "the latest possible");
}

static void
add_log(struct naming *naming, const struct sm_log *log)
{
	struct fabric *fabric = naming->fabric;
	int64_t end_us = calendar_end_us(&log->calendar);

	naming->is_foreign = is_foreign(fabric, log);
	naming->has_assumed_sm = false;
	add_sightings(naming, log);
	fabric->events.logged.until_us = MAX(fabric->events.logged.until_us, end_us);
	note_year(fabric, log, end_us);
	if (naming->is_foreign && fabric->nodes.count)
		add_note(fabric,
			 "%s seems to be of another fabric: this one has none of its GUIDs.",
			 log->name);
	if (naming->has_assumed_sm)
		add_note(fabric,
			 "%s does not say where its SM ran, so its paths are followed from the "
			 "master, %s.",
			 log->name, master_sm_port(fabric)->node->brief_name);
	note_dropped(fabric, log, &log->entries.quiet, "changes");
	note_dropped(fabric, log, &log->entries.noisy, "traps and errors");
	note_other_errors(fabric, log);
}

/* Among the ports of one sweep, a switch comes before the hosts that went with it. */
static int
rank_of(const struct sighting *seen)
{
	if (seen->entry->kind != ENTRY_PORT_LOST && seen->entry->kind != ENTRY_PORT_FOUND)
		return 0;
	if (!seen->is_switch)
		return 3;
	return seen->node ? 1 : 2;
}

static int
compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	if (a->at_us != b->at_us)
		return COMPARE(a->at_us, b->at_us);
	if (rank_of(a) != rank_of(b))
		return COMPARE(rank_of(a), rank_of(b));
	return COMPARE(a->entry->serial, b->entry->serial);
}

/* Each log tells of its first sound sweep, which is news only if an earlier log ended badly. */
static bool
is_news(const struct sighting *seen, bool *has_fallen_back, bool *has_bad_partitions)
{
	enum entry_kind kind = seen->entry->kind;
	bool was_bad = true;

	if (kind == ENTRY_ROUTING_FELL_BACK) {
		*has_fallen_back = true;
	} else if (kind == ENTRY_PARTITIONS_FAILED) {
		*has_bad_partitions = true;
	} else if (kind == ENTRY_ROUTING_RESTORED) {
		was_bad = *has_fallen_back;
		*has_fallen_back = false;
	} else if (kind == ENTRY_PARTITIONS_RESTORED) {
		was_bad = *has_bad_partitions;
		*has_bad_partitions = false;
	}
	return was_bad;
}

static struct logged_event
event_of(struct naming *naming, const struct sighting *seen)
{
	struct arena *arena = &naming->fabric->arena;
	struct logged_event logged = { .event.at_us = seen->at_us, .until_us = seen->until_us };

	sighting_word(seen, arena, &logged.event);
	if (seen->node) {
		logged.event.place =
			seen->port ? jump_to_port(seen->port) : jump_to_node(seen->node);
		logged.name = seen->node->name;
	} else if (seen->entry->guid) {
		logged.event.place = (struct jump){ seen->entry->port ? JUMP_PORT : JUMP_NODE,
						    seen->entry->port, .id = seen->entry->guid };
		logged.name = seen->logged_name ? arena_string(arena, seen->logged_name) : NULL;
	}
	logged.is_of_settings = seen->entry->kind == ENTRY_ROUTING_FELL_BACK ||
				seen->entry->kind == ENTRY_PARTITIONS_FAILED;
	logged.is_of_lost_switch = seen->entry->kind == ENTRY_PORT_LOST && seen->is_switch;
	logged.is_link_trap = sighting_is_link_trap(seen);
	logged.is_echo = seen->entry->kind >= ENTRY_FIRST_NOISY && !seen->ports_lost;
	if (seen->cause)
		logged.cause =
			&naming->fabric->events.logged.list[seen->cause - naming->sightings.items];
	return logged;
}

void
sm_logs_add_events(const sm_log_list *logs, struct fabric *fabric)
{
	struct logged_events *logged = &fabric->events.logged;
	struct naming naming = { .fabric = fabric };
	bool has_fallen_back = false, has_bad_partitions = false;

	years_from_others(logs, fabric_can_ask(fabric) ? 0 : fabric->taken_us);
	vec_each (log, logs) {
		learn_guids(&naming, &(*log)->entries.quiet);
		learn_guids(&naming, &(*log)->entries.noisy);
	}
	vec_each (log, logs)
		add_log(&naming, *log);
	vec_sort(&naming.sightings, compare_sightings);
	vec_keep(seen, &naming.sightings, is_news(seen, &has_fallen_back, &has_bad_partitions));
	causes_find(&naming.sightings);
	logged->list = arena_alloc(&fabric->arena, naming.sightings.count * sizeof *logged->list);
	vec_each (seen, &naming.sightings)
		logged->list[logged->count++] = event_of(&naming, seen);
	fabric->revision++;
	vec_free(&naming.sightings);
	map_free(&naming.names);
	map_free(&naming.switches);
}
