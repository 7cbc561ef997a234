#include "store/import/counter_text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "fabric/counters.h"
#include "fabric/made_up.h"
#include "fabric/meter.h"
#include "fabric/names.h"
#include "mad/bits.h"
#include "store/import/topology_builder.h"

/* Those of infiniband-diags before 1.5.8, and those of ibdiagnet without their underscores. */
static const char *const other_names[COUNTER_COUNT][2] = {
	[COUNTER_XMIT_DATA] = { "XmtData" },
	[COUNTER_RCV_DATA] = { "RcvData" },
	[COUNTER_XMIT_PACKETS] = { "XmtPkts" },
	[COUNTER_RCV_PACKETS] = { "RcvPkts" },
	[COUNTER_XMIT_WAIT] = { "XmtWait" },
	[COUNTER_XMIT_DISCARDS] = { "XmtDiscards", "PortXmitDiscard" },
	[COUNTER_SYMBOL_ERRORS] = { "SymbolErrors" },
	[COUNTER_LINK_RECOVERIES] = { "LinkRecovers" },
	[COUNTER_LINK_DOWNED] = { "LinkDowned", "LinkDownCounter" },
	[COUNTER_RCV_ERRORS] = { "RcvErrors" },
	[COUNTER_REMOTE_PHYSICAL_ERRORS] = { "RcvRemotePhysErrors" },
	[COUNTER_RELAY_ERRORS] = { "RcvSwRelayErrors" },
	[COUNTER_XMIT_CONSTRAINT_ERRORS] = { "XmtConstraintErrors" },
	[COUNTER_RCV_CONSTRAINT_ERRORS] = { "RcvConstraintErrors" },
	[COUNTER_LINK_INTEGRITY_ERRORS] = { "LinkIntegrityErrors" },
	[COUNTER_BUFFER_OVERRUNS] = { "ExcBufOverrunErrors", "ExcessiveBufferErrors" },
};

bool
counter_named(struct slice name, enum counter *counter, bool *is_wide)
{
	char plain[64];
	size_t length = 0, suffix = strlen("extended");

	for (size_t i = 0; i < name.length && length < sizeof plain - 1; i++)
		if (name.start[i] != '_')
			plain[length++] = name.start[i];
	*is_wide = length > suffix && !strncasecmp(plain + length - suffix, "extended", suffix);
	plain[*is_wide ? length - suffix : length] = '\0';
	for (*counter = 0; *counter < COUNTER_COUNT; ++*counter) {
		if (!strcasecmp(plain, counter_name(*counter)))
			return true;
		for (size_t i = 0; i < COUNT(other_names[0]) && other_names[*counter][i]; i++)
			if (!strcasecmp(plain, other_names[*counter][i]))
				return true;
	}
	return false;
}

bool
counters_set(struct listed_counters *counters, enum counter counter, bool is_wide, uint64_t value)
{
	is_wide |= !counter_narrow(counter);

	const struct field *field = is_wide ? counter_wide(counter) : counter_narrow(counter);

	if (value > all_ones(field->bits))
		return false;
	draft_set(is_wide ? &counters->wide : &counters->narrow, field->bit, field->bits, value);
	return true;
}

static bool
draft_get(const struct draft *draft, const struct field *field, uint64_t *value)
{
	*value = bits_get(draft->bytes, field->bit, field->bits);
	return bits_get(draft->known, field->bit, field->bits);
}

/*
 * The model prefers an error counter's 64-bit form, so that is made to tell the truth where the
 * narrow one is newer, or where the firmware counts only in the narrow one. Returns whether the
 * count differs from the one that was there.
 */
static bool
reconcile(struct listed_counters *counters, enum counter counter, const struct reading *old,
	  const struct record *old_wide)
{
	const struct field *narrow = counter_narrow(counter), *wide = counter_wide(counter);
	uint64_t in_narrow, in_wide, before = old->values[counter];
	bool has_narrow = draft_get(&counters->narrow, narrow, &in_narrow);
	bool has_wide = draft_get(&counters->wide, wide, &in_wide);
	bool is_saturated = has_narrow && in_narrow == all_ones(narrow->bits);

	if (has_wide && in_wide < in_narrow) {
		bits_set(counters->wide.bytes, wide->bit, wide->bits, 0);
		bits_set(counters->wide.known, wide->bit, wide->bits, 0);
		has_wide = false;
	}
	if (!(old->present & COUNTER_BIT(counter)) || (!has_narrow && !has_wide))
		return false;
	if (has_wide)
		return in_wide != before && !(old->saturated & COUNTER_BIT(counter));
	if (is_saturated && before >= in_narrow)
		return false;
	if (record_knows(old_wide, wide->bit, wide->bits))
		draft_set(&counters->wide, wide->bit, wide->bits, in_narrow);
	return in_narrow != before;
}

static void
store_draft(struct import *import, struct port *port, const struct attribute *attribute,
	    const struct draft *draft)
{
	static const struct draft empty;

	if (memcmp(draft->known, empty.known, sizeof empty.known))
		import_record(import, port_query(port, attribute), draft);
}

/* Returns false if a count fell: it was cleared, or the readings are not in the order of time. */
static bool
note_rises(struct counter_text *text, struct port *port, const struct reading *old)
{
	uint64_t rises[COUNTER_COUNT] = { 0 };
	bool is_further_step = map_get(&text->risen_ports, (uintptr_t)port);
	struct reading now;

	port_reading(port, &now);
	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++) {
		uint64_t so_far = port->meter ? port->meter->grown[counter] : 0, step = 0;

		if (old->present & now.present & COUNTER_BIT(counter)) {
			if (now.values[counter] < old->values[counter])
				return false;
			step = now.values[counter] - old->values[counter];
		}
		/* Another file, such as a db_csv of the same run, may have told of the same rise.
		 */
		rises[counter] = is_further_step ? so_far + step : MAX(so_far, step);
	}
	meter_set_rises(text->import->fabric, port, rises);
	map_put(&text->risen_ports, (uintptr_t)port, port);
	return true;
}

static void
store(struct counter_text *text, struct port *port, struct listed_counters *counters)
{
	struct import *import = text->import;
	const struct record *old_wide = record_find(port_query(port, &port_counters_extended));
	struct reading old;
	bool differs = false;

	if (counters->detail) {
		store_draft(import, port, counters->detail, &counters->narrow);
		return;
	}
	port_reading(port, &old);
	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++)
		differs |= reconcile(counters, counter, &old, old_wide);
	store_draft(import, port, &port_counters, &counters->narrow);
	store_draft(import, port, &port_counters_extended, &counters->wide);
	if (differs && !note_rises(text, port, &old))
		import_complain(import, counters->line_number,
				"these counters replace an earlier reading of %s, which had higher "
				"error counts; give readings in the order of time",
				port_phrase(port).text);
}

void
counters_store_zeroes(struct import *import, struct port *port, uint32_t counters)
{
	struct listed_counters zeroes = { 0 };
	struct reading known;

	port_reading(port, &known);
	each_counter (counter, counters & ~known.present)
		counters_set(&zeroes, counter, false, 0);
	import_record(import, port_query(port, &port_counters), &zeroes.narrow);
}

static struct listed_port *
list_port(struct listing *listing, const struct listed_counters *counters)
{
	struct listed_port line = LISTED_PORT;

	line.near.port = counters->port;
	line.near.lid = counters->lid;
	line.near.guid = counters->guid ? counters->guid : made_up_guid((uint64_t)counters->lid);
	listing_place(listing, &line.near, (struct slice){ 0 });
	line.near.guid = counters->guid;
	listing_add_port(listing, line);
	return vec_last(&listing->lines);
}

struct listed_port *
counters_finish(struct counter_text *text, struct listed_counters *counters)
{
	struct import *import = text->import;

	if (!counters->line_number)
		return NULL;
	if (text->listing)
		return list_port(text->listing, counters);

	struct port *port = import_find_port(import, counters->guid, counters->lid, counters->port);

	if (port)
		store(text, port, counters);
	else if (counters->guid)
		import_complain(import, counters->line_number,
				"these counters are left out: the topology has no port %u of "
				"0x%016" PRIx64,
				counters->port, counters->guid);
	else
		import_complain(
			import, counters->line_number,
			"these counters are left out: the topology has no port %u at LID %d",
			counters->port, counters->lid);
	++*(port ? &text->found : &text->lacking);
	return NULL;
}

void
counter_text_read(struct import *import, void (*scan)(struct counter_text *text))
{
	struct listing listing = { .import = import };
	struct counter_text text = { .import = import, .listing = &listing };

	import->quiet = true;
	scan(&text);
	if (!listing.lines.count && text.all_clear)
		import_partial(import, "it has no topology, which another -f can give. %s",
			       text.all_clear);
	else if (!listing.lines.count)
		import_refuse(import, "%s has no topology, and the counters of no single port",
			      import->name);
	import_partial(import, "it holds counters but no topology, which another -f can give");
	listing_settle(&listing);
	topology_build(&listing);
}

void
counter_text_add(struct import *import, void (*scan)(struct counter_text *text))
{
	struct counter_text text = { .import = import };

	scan(&text);
	map_free(&text.risen_ports);
	if (text.lacking && !text.found)
		import_refuse(import, "no port in %s belongs to a node of %s", import->name,
			      import->fabric->origin);
}
