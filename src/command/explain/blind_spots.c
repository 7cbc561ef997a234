#include "command/explain/blind_spots.h"

#include "command/explain/parties.h"
#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/gaps.h"

static void say(struct text *out, const char *format, ...) PRINTF_LIKE(2);

static void
say(struct text *out, const char *format, ...)
{
	text_separate(out, " ");
	text_add_arguments(out, format);
}

static void
add_of_status(struct text *out, int status)
{
	if (status == STATUS_FLUSHED)
		say(out, "A flush only follows another error, which is not in these lines.");
	else if (status == STATUS_UNREADABLE)
		say(out, "The line is cut short, or has a status that is not known.");
	else if (status != STATUS_RETRIES_EXCEEDED && status != STATUS_PORT_ERROR)
		say(out, "This status does not say whose fault it is.");
}

static void
add_of_party(struct text *out, const struct party *party, const char *adapter,
	     struct session *session)
{
	if (party->name && !party->ports.count && gaps_may_hide_a_name(session->fabric))
		say(out, "%s was not found, and a part of the fabric did not answer.", party->name);
	else if (party->name && !party->ports.count)
		say(out, "%s is not on this fabric: it is off, or goes by another name.",
		    party->name);
	else if (party->lacks_adapter)
		say(out, "%s has no %s on this fabric.", party->name, adapter);
	else if (party->ports.count && !port_in_scope(session, party->ports.items[0]))
		say(out, "%s is outside the scope.", party->name);
}

static void
add_of_parties(struct text *out, const struct inquiry *inquiry, struct session *session)
{
	const struct job_error *error = inquiry->error;

	if (!error->host[0])
		say(out, "The line does not name its host; NCCL's own line, with NCCL WARN, does.");
	add_of_party(out, &inquiry->host, error->adapter, session);
	if (inquiry->peer.name)
		add_of_party(out, &inquiry->peer, error->adapter, session);
	else if (error->peer_lid)
		say(out, "No adapter has the peer's LID, %u.", error->peer_lid);
	else if (error->peer_address[0])
		say(out,
		    "The log does not say which host is %s; with NCCL_DEBUG=INFO, a whole log "
		    "does.",
		    error->peer_address);
	else if (error->status != STATUS_PORT_ERROR)
		say(out, "The line does not name the peer.");
}

/* Without a recording, a link that fell and came back leaves only a count. */
static void
add_of_counters(struct text *out, const struct inquiry *inquiry, const struct scene *scene)
{
	enum nearness least = inquiry->path_is_known ? ON_PATH : BETWEEN;
	const struct port *fallen = NULL, *unread = NULL;

	each_node (node, scene->session->fabric) {
		if (!scope_has_node(inquiry->between, node))
			continue;
		each_port (port, node) {
			struct reading reading;

			if (!port->peer || nearness_of_port(inquiry, port) < least)
				continue;
			if (!port_reading(port, &reading) ||
			    !(reading.present & COUNTER_BIT(COUNTER_LINK_DOWNED)))
				unread = port;
			else if (reading.values[COUNTER_LINK_DOWNED])
				fallen = port;
		}
	}
	if (unread)
		say(out, "Not all counters between them were read, such as those of %s.",
		    port_phrase(unread).text);
	else if (fallen && scene->timing == TIMING_PRESENT)
		say(out, "The link at %s has fallen at some time, and only a recording tells when.",
		    port_phrase(fallen).text);
}

void
blind_spots_add(struct text *out, const struct inquiry *inquiry, const struct evidence *evidence)
{
	const struct scene *scene = evidence->scene;

	add_of_status(out, inquiry->error->status);
	add_of_parties(out, inquiry, scene->session);
	if (scene->gap.length)
		say(out, "%s", scene->gap.data);
	if (scene->session->fabric->partial)
		say(out, "The file holds only a part of the fabric.");
	else if (scene->session->fabric->may_be_cut)
		say(out, "The file may be cut short.");
	if (!out->length && inquiry->between)
		add_of_counters(out, inquiry, scene);
	if (!out->length && (!evidence->findings || findings_are_incomplete(evidence->findings)))
		say(out, "Not everything between them could be read.");
}
