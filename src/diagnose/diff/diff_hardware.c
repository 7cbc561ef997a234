/* What has changed in a node's firmware, and in the cables that are plugged into it. */
#include <string.h>

#include "diagnose/diff/diff_parts.h"
#include "fabric/names.h"
#include "fabric/physical/device.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"

static void
compare_versions(struct comparison *comparison, const struct node *old, const struct node *now)
{
	struct firmware before = device_firmware(old), after = device_firmware(now);

	if (!before.is_known || !after.is_known || !compare_firmware(before, after))
		return;
	change_add(comparison, CHANGE_FIRMWARE, TONE_PLAIN,
		   "the firmware of %s changed from %s to %s", now->brief_name,
		   format_firmware(before).text, format_firmware(after).text);
	change_set_what(comparison, "its firmware changed from %s to %s",
			format_firmware(before).text, format_firmware(after).text);
	change_add_node(comparison, &comparison->now, now);
}

static struct register_text
serial_at(const struct port *port)
{
	return register_text(module_of(port).record, MODULE_SERIAL);
}

static bool
has_new_serial(const struct port *old, const struct port *now)
{
	return old && now && serial_at(old).text[0] && serial_at(now).text[0] &&
	       strcmp(serial_at(old).text, serial_at(now).text);
}

static void
compare_serials(struct comparison *comparison, const struct port *old, const struct port *now)
{
	if (!has_new_serial(old, now))
		return;

	bool same_ends =
		old->peer && now->peer && counterpart(&comparison->old, old->peer) == now->peer;
	/* A cable has one serial number at both ends, and is told of once. A module has its own. */
	bool both_ends = same_ends && has_new_serial(old->peer, now->peer) &&
			 !strcmp(serial_at(now).text, serial_at(now->peer).text);
	bool is_module = record_field(module_of(now).record, MODULE_TYPE) == MODULE_OPTICAL;
	const char *part = is_module ? "module" : "cable";

	if (both_ends && !is_first_end(now))
		return;
	change_add(comparison, CHANGE_CABLE_REPLACED, TONE_PLAIN,
		   "the %s in %s was replaced: serial number %s, was %s", part,
		   port_phrase(now).text, serial_at(now).text, serial_at(old).text);
	change_set_what(comparison, "the %s was replaced: serial number %s, was %s", part,
			serial_at(now).text, serial_at(old).text);
	change_add_port(comparison, &comparison->now, now);
	if (both_ends)
		change_add_port(comparison, &comparison->now, now->peer);
}

void
compare_hardware(struct comparison *comparison, const struct node *old)
{
	if (!register_any(old))
		return;
	if (!comparison->old.replaced[old->index])
		compare_versions(comparison, old, comparison->old.match[old->index]);
	each_port (port, old)
		compare_serials(comparison, port, counterpart(&comparison->old, port));
}

void
diff_mark_known_hardware(struct fabric *old, const struct node *node, uint8_t *known)
{
	const struct node *before = same_node(old, node);

	if (!before || !register_any(before))
		return;
	if (device_firmware(before).is_known)
		known[0] |= KNOWN_FIRMWARE;
	for (unsigned number = 1; number <= MIN(node->port_count, before->port_count); number++)
		if (serial_at(&before->ports[number]).text[0])
			known[number] |= KNOWN_CABLE;
}
