/* Which fields of PortInfo mean nothing on a given port, although devices fill them in. */
#pragma once

#include "fabric/fabric.h"

enum meaning { MEANINGFUL, ONLY_ON_PORT_0, ONLY_WITH_A_LINK, ONLY_ON_A_SWITCH, NOT_ON_BASE_PORT_0 };

enum meaning port_field_meaning(const struct port *port, const char *field_name);
/* Whether a switch has the field once, on its port 0. */
bool is_field_of_port0(const char *field_name);
/* The place of `name` in a list that ends with NULL, or -1. */
int place_in_list(const char *name, const char *const *list);
