#include "fabric/port_fields.h"

#include "fabric/port.h"

int
place_in_list(const char *name, const char *const *list)
{
	for (int place = 0; list[place]; place++)
		if (!strcmp(name, list[place]))
			return place;
	return -1;
}

bool
is_field_of_port0(const char *field_name)
{
	/* clang-format off */
	static const char *const of_port0[] = {
		"Mkey", "GidPrefix", "Lid", "SMLid", "CapMask", "MkeyLeasePeriod", "ProtectBits",
		"LMC", "SMSL", "MkeyViolations", "PkeyViolations", "QkeyViolations", "GuidCap",
		"SubnetTimeout", "RespTimeVal", "CapabilityMask2", NULL,
	};
	/* clang-format on */

	return place_in_list(field_name, of_port0) >= 0;
}

static bool
is_field_of_a_link(const char *field_name)
{
	static const char *const starts[] = { "Link",	     "PhysLink",     "NeighborMTU",
					      "VL",	     "OperVLs",	     "HoqLife",
					      "PartEnforce", "FilterRaw",    "LocalPhysErr",
					      "OverrunErr",  "MaxCreditHint" };

	for (size_t i = 0; i < COUNT(starts); i++)
		if (!strncmp(field_name, starts[i], strlen(starts[i])))
			return true;
	return false;
}

enum meaning
port_field_meaning(const struct port *port, const char *field_name)
{
	static const char *const while_up[] = { "LinkWidthActive", "LinkSpeedActive",
						"LinkSpeedExtActive", "LinkSpeedExtActive2", NULL };
	static const char *const of_a_forwarder[] = { "VLStallCount", "HoqLife", NULL };

	if (port != end_port(port) && is_field_of_port0(field_name))
		return ONLY_ON_PORT_0;
	if (is_base_port0(port) && is_field_of_a_link(field_name))
		return NOT_ON_BASE_PORT_0;
	if (port_field(port, PORT_INFO_STATE) == PORT_DOWN &&
	    place_in_list(field_name, while_up) >= 0)
		return ONLY_WITH_A_LINK;
	if (port->node->type == NODE_CA && place_in_list(field_name, of_a_forwarder) >= 0)
		return ONLY_ON_A_SWITCH;
	return MEANINGFUL;
}
