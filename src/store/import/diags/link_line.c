#include "store/import/diags/link_line.h"
#include "store/import/mailed.h"

#include <ctype.h>
#include <string.h>

bool
scan_prefixed_guid(const char **at, uint64_t *guid)
{
	scan_spaces(at);
	return !strncmp(*at, "0x", 2) && scan_hex(at, guid) && *guid;
}

bool
scan_port_or_label(const char **at, struct listed_end *end)
{
	scan_spaces(at);

	struct slice word = { *at, strcspn(*at, "[: \t") };

	if (strspn(word.start, "0123456789") == word.length)
		return scan_decimal(at, MOST_PORTS, &end->port);
	if (!isalnum((unsigned char)*word.start) || word.length > LONGEST_LABEL)
		return false;
	end->label = word;
	end->port = isdigit((unsigned char)*word.start) ? switch_port_of_label(word)
							: adapter_port_of_label(word);
	*at += word.length;
	return end->port || isalpha((unsigned char)*word.start);
}

/* `12 3[ 7]`, where the number in brackets is the port's on the chassis. */
static bool
scan_lid_and_port(const char **at, struct listed_end *end)
{
	struct slice on_chassis;
	unsigned lid;

	if (!scan_decimal(at, UINT16_MAX, &lid) || !scan_port_or_label(at, end) ||
	    (!end->port && !end->label.length) || !scan_enclosed(at, '[', ']', &on_chassis))
		return false;
	end->lid = (int)lid;
	if (!end->label.length)
		end->label = slice_trimmed(on_chassis);
	return true;
}

/* `4X 10.0 Gbps Active/ LinkUp)`, in which `slash` is known to stand. */
static bool
read_status(const char *at, const char *slash, struct listed_port *port)
{
	struct slice before = slice_trimmed((struct slice){ at, (size_t)(slash - at) });
	const char *end = before.start + before.length, *word = end, *after = slash + 1;

	while (word > before.start && isalpha((unsigned char)word[-1]))
		word--;
	port->state = port_state_named((struct slice){ word, (size_t)(end - word) });
	port->physical_state = physical_state_named(scan_word(&after));
	/* Old versions print a rate for a port that is down. */
	if (port->state == PORT_DOWN && port->physical_state != PHYSICAL_LINK_UP)
		return port->physical_state >= 0;
	return scan_width(&at, &port->rate.lanes) && scan_lane_speed(&at, &port->rate.speed) &&
	       port->state >= 0 && port->physical_state >= 0;
}

static void
read_could_be(const char *at, struct rate *rate)
{
	while ((at = strstr(at, "Could be"))) {
		at += strlen("Could be");
		if (!scan_width(&at, &rate->lanes))
			scan_lane_speed(&at, &rate->speed);
	}
}

const char *
link_line_read(const char *at, struct link_line *link)
{
	struct listed_port *port = &link->port;

	*link = (struct link_line){ .port = LISTED_PORT };
	if (!scan_lid_and_port(&at, &port->near))
		return "this port is left out: expected a LID and a port number";

	const char *slash = strchr(at, '/'), *arrow = slash ? strstr(slash, "==>") : NULL;

	if (!arrow || !scan_literal(&at, "==("))
		return "this port is left out: expected its state, between ==( and )==>";
	link->has_unknown_words = !read_status(at, slash, port);
	at = arrow + strlen("==>");
	if (scan_literal(&at, "[") || (scan_end(&at) && port->state == PORT_DOWN))
		return NULL;
	scan_prefixed_guid(&at, &port->far.guid);
	if (!scan_lid_and_port(&at, &port->far) || !scan_name(&at, '"', &link->far_name))
		return "this cable is left out: expected the far end's LID, port and name";
	link->far_name = slice_trimmed(link->far_name);
	read_could_be(at, &port->could_be);
	return NULL;
}

bool
link_line_is_whole(const char *line)
{
	const char *arrow = strstr(line, "==>"), *at = arrow ? strchr(arrow, '"') : NULL;

	return at && scan_name(&at, '"', &(struct slice){ 0 }) && line_ends_with(at, ')');
}
