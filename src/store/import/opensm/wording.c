#include "store/import/opensm/wording.h"

#include <inttypes.h>

#include "base/units.h"
#include "fabric/names.h"
#include "fabric/port.h"

/* Where the watch tells of the same thing, the kind is the same. */
static const struct wording {
	const char *kind;
	enum tone tone;
	const char *predicate; /* follows the subject; NULL if there is more to say */
} wordings[] = {
	[ENTRY_PORT_LOST] = { "node-lost", TONE_ERROR, "can no longer be reached by the SM" },
	[ENTRY_PORT_FOUND] = { "node-new", TONE_GOOD, "was found by the SM" },
	[ENTRY_LINK_DOWN] = { "link-down", TONE_ERROR, "went down" },
	[ENTRY_LINK_UP] = { "link-up", TONE_GOOD, "came up" },
	[ENTRY_LINK_FLAPPED] = { "link-flapped", TONE_WARNING,
				 "went down and up between two sweeps" },
	[ENTRY_LINK_INACTIVE] = { "link-inactive", TONE_WARNING, "is up, but no longer Active" },
	[ENTRY_SM_STARTED] = { "sm-started", TONE_PLAIN, "started" },
	[ENTRY_SM_STOPPED] = { "sm-stopped", TONE_WARNING, "stopped" },
	[ENTRY_SM_MASTER] = { "sm-state", TONE_PLAIN, "is now master" },
	[ENTRY_SM_STANDBY] = { "sm-state", TONE_PLAIN, "is now standby" },
	[ENTRY_SM_TOOK_OVER] = { "sm-changed", TONE_WARNING, "took over as master" },
	[ENTRY_SM_HANDED_OVER] = { "sm-changed", TONE_WARNING, "handed over, and is now standby" },
	[ENTRY_SM_PORT_DOWN] = { "sm-port-down", TONE_ERROR, "lost its own link" },
	[ENTRY_SM_PORT_UP] = { "sm-port-up", TONE_GOOD, "has its own link again" },
	[ENTRY_ROUTING_FELL_BACK] = { "routing-fallback", TONE_WARNING, NULL },
	[ENTRY_ROUTING_RESTORED] = { "routing-restored", TONE_GOOD, NULL },
	[ENTRY_PARTITIONS_FAILED] = { "partitions-failed", TONE_ERROR, NULL },
	[ENTRY_PARTITIONS_RESTORED] = { "partitions-restored", TONE_GOOD, NULL },
	[ENTRY_TRAP] = { 0 },
	[ENTRY_SILENT_PATH] = { "node-mute", TONE_ERROR, "did not answer the SM" },
	[ENTRY_SILENT_PEER] = { "node-mute", TONE_ERROR, "did not answer the SM" },
	[ENTRY_SILENT_LID] = { "node-mute", TONE_ERROR, "did not answer the SM" },
	[ENTRY_SWEEP_FAILED] = { "sweep-failed", TONE_ERROR, "could not finish a sweep" },
	[ENTRY_SM_SEEN] = { "sm-started", TONE_PLAIN, "announced a subnet manager" },
	[ENTRY_SM_KEY] = { "sm-key", TONE_ERROR, "ignores another SM, whose SM_Key differs" },
	[ENTRY_DUPLICATE_GUID] = { "duplicate-guid", TONE_ERROR,
				   "has the same GUID as another node" },
	[ENTRY_ERRORS_ROSE] = { "errors-rising", TONE_WARNING, "has rising errors" },
};

static struct wording
trap_wording(enum trap_number number)
{
	switch (number) {
	case TRAP_LINK_CHANGED:
		return (struct wording){ "link-trap", TONE_WARNING,
					 "reported that a link went down or up" };
	case TRAP_LINK_INTEGRITY:
		return (struct wording){ "error-trap", TONE_WARNING,
					 "reported link integrity errors" };
	case TRAP_BUFFER_OVERRUN:
		return (struct wording){ "error-trap", TONE_WARNING, "reported buffer overruns" };
	case TRAP_FLOW_CONTROL:
		return (struct wording){ "error-trap", TONE_WARNING,
					 "reported that flow control timed out" };
	case TRAP_BAD_M_KEY:
		return (struct wording){ "key-trap", TONE_WARNING,
					 "refused a request with a wrong M_Key" };
	case TRAP_BAD_Q_KEY:
		return (struct wording){ "key-trap", TONE_WARNING,
					 "dropped a packet with a wrong Q_Key" };
	default:
		return (struct wording){ "key-trap", TONE_WARNING,
					 "dropped a packet with a wrong P_Key" };
	}
}

static bool
has_several_ports(const struct sighting *seen)
{
	return seen->is_switch || seen->node->port_count > 1;
}

static void
add_place(struct text *out, const struct sighting *seen)
{
	const struct entry *entry = seen->entry;

	if (seen->port && has_several_ports(seen)) {
		text_add(out, port_phrase(seen->port).text);
		return;
	}
	if (seen->node)
		text_add(out, seen->node->brief_name);
	else if (seen->logged_name)
		text_add(out, seen->logged_name);
	else if (entry->guid)
		text_printf(out, "0x%016" PRIx64, entry->guid);
	else
		text_printf(out, "LID %u", entry->lid);
	if (entry->port && !seen->port)
		text_printf(out, " port %u", entry->port);
}

static void
add_path(struct text *out, const struct entry *entry)
{
	text_add(out, "the SM's path 0");
	for (unsigned hop = 0; hop < entry->number; hop++)
		text_printf(out, ",%u", (uint8_t)entry->text[hop]);
}

static void
add_silent_node(struct text *out, const struct sighting *seen)
{
	if (sighting_names_silent_node(seen)) {
		text_add(out, seen->node->brief_name);
	} else if (seen->gate) {
		text_printf(out, "a node behind %s", port_phrase(seen->gate).text);
	} else if (seen->entry->kind == ENTRY_SILENT_PEER) {
		text_add(out, "a node behind ");
		add_place(out, seen);
	} else {
		text_add(out, "the node at ");
		add_path(out, seen->entry);
	}
}

static void
add_subject(struct text *out, const struct sighting *seen)
{
	enum entry_kind kind = seen->entry->kind;

	if (entry_is_about_sm(seen->entry)) {
		text_add(out, "the subnet manager");
		if (seen->node)
			text_printf(out, " on %s",
				    seen->node->host ? seen->node->host : seen->node->brief_name);
	} else if (kind == ENTRY_SILENT_PATH || kind == ENTRY_SILENT_PEER) {
		add_silent_node(out, seen);
	} else if (entry_is_link_line(seen->entry)) {
		text_add(out, "the link from ");
		add_place(out, seen);
		if (seen->port && port_far_end(seen->port))
			text_printf(out, " to %s", port_phrase(port_far_end(seen->port)).text);
	} else {
		add_place(out, seen);
	}
}

/* The trap names no port, so the cable is only likely, and only if there is just one. */
static void
add_partner(struct text *out, const struct sighting *seen)
{
	const struct port *cable = NULL;
	unsigned cables = 0;

	each_port (port, seen->node) {
		if (port_far_end(port) && port_far_end(port)->node == seen->partner->node) {
			cable = port;
			cables++;
		}
	}
	text_printf(out, ", as did %s: probably ", seen->partner->node->brief_name);
	if (cables == 1)
		text_printf(out, "%s to %s", port_phrase(cable).text,
			    port_phrase(port_far_end(cable)).text);
	else
		text_add(out, "a cable between them");
}

static void
add_dropped(struct text *out, const struct sighting *seen)
{
	size_t more = seen->ports_lost - 1;

	text_add(out, ", which dropped ");
	add_place(out, seen->first_lost);
	if (more)
		text_printf(out, " and %s more port%s", format_count(more).text, plural(more));
}

static void
add_details(struct text *out, const struct sighting *seen)
{
	const struct entry *entry = seen->entry;

	if (entry->kind == ENTRY_SM_STARTED)
		text_printf(out, " (OpenSM %s)", entry->text);
	if (entry->kind == ENTRY_ERRORS_ROSE)
		text_printf(out, ": %s", entry->text);
	if (entry->times > 1 && entry->kind >= ENTRY_FIRST_NOISY)
		text_printf(out, " (%s times)", format_count(entry->times).text);
	if (seen->partner && seen->partner->cause == seen)
		add_partner(out, seen);
	if (seen->hides_returns)
		text_add(out, ", and does not log which lost ports are back");
	if (seen->ports_lost && entry->kind == ENTRY_PORT_LOST)
		text_printf(out, ", nor can %s more port%s", format_count(seen->ports_lost).text,
			    plural(seen->ports_lost));
	else if (seen->ports_lost)
		add_dropped(out, seen);
}

static void
add_configuration(struct text *out, const struct entry *entry)
{
	int first_engine = (int)strcspn(entry->text, " ");

	if (entry->kind == ENTRY_ROUTING_FELL_BACK) {
		text_printf(out, "routing fell back from %.*s to%s", first_engine, entry->text,
			    entry->text + first_engine);
	} else if (entry->kind == ENTRY_ROUTING_RESTORED) {
		text_printf(out, "routing by %s no longer falls back", entry->text);
	} else if (entry->kind == ENTRY_PARTITIONS_RESTORED) {
		text_add(out, "the partition file no longer fails to parse");
	} else {
		text_add(out, "the partition file failed to parse");
		if (entry->number)
			text_printf(out, " at line %u", entry->number);
		text_add(out, ", which leaves every port a full member of the default partition");
	}
}

void
sighting_word(const struct sighting *seen, struct arena *arena, struct event *event)
{
	const struct entry *entry = seen->entry;
	struct wording wording =
		entry->kind == ENTRY_TRAP ? trap_wording(entry->number) : wordings[entry->kind];
	struct text message = { 0 };

	if (wording.predicate) {
		add_subject(&message, seen);
		text_printf(&message, " %s", wording.predicate);
		add_details(&message, seen);
	} else {
		add_configuration(&message, entry);
	}
	event->kind = wording.kind;
	event->tone = wording.tone;
	event->message = arena_take(arena, &message);
}
