/* Dark ports: those of a switch that have no link. Their counters outlive the link. */
#pragma once

#include "fabric/fabric.h"

enum dark_history {
	HISTORY_NOT_DARK,
	HISTORY_UNKNOWN, /* its counters are not at hand */
	HISTORY_SPARE,	 /* it has carried nothing since they were cleared */
	HISTORY_USED,	 /* it has had a link */
};

bool port_is_dark(const struct port *port);
enum dark_history dark_history(const struct port *port); /* sends nothing */
