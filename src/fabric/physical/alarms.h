/* What the registers at hand say is wrong at one end of a cable. */
#pragma once

#include "fabric/fabric.h"

/* Worst first. */
enum alarm_kind {
	ALARM_SYMBOL_BER,
	ALARM_RX_POWER,
	ALARM_TX_POWER,
	ALARM_TEMPERATURE,
	ALARM_KIND_COUNT
};

struct alarm {
	enum alarm_kind kind;
	const char *what;   /* static: "received light is too weak" */
	double excess;	    /* how far past the limit, in its own unit */
	char evidence[200]; /* follows the port's name: "receives -12.20 dBm on lane 3; ..." */
};

struct alarms {
	unsigned count;
	struct alarm list[ALARM_KIND_COUNT];
};

struct alarms port_alarms(const struct port *port);
