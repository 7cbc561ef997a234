#include "fabric/dark.h"

#include "fabric/counters.h"
#include "fabric/port.h"

/* Symbol errors are no such sign: noise can raise them on a port that never trained. */
#define SIGNS_OF_A_LINK \
	(COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA) | \
	 COUNTER_BIT(COUNTER_LINK_DOWNED))

bool
port_is_dark(const struct port *port)
{
	return is_switch(port->node) && port->number && !port->peer && !port->gap &&
	       !port_is_up(port);
}

enum dark_history
dark_history(const struct port *port)
{
	struct reading reading;

	if (!port_is_dark(port))
		return HISTORY_NOT_DARK;
	if (port->last_peer)
		return HISTORY_USED;
	port_reading(port, &reading);
	each_counter (counter, reading.present & SIGNS_OF_A_LINK)
		if (reading.values[counter])
			return HISTORY_USED;
	return reading.present & COUNTER_BIT(COUNTER_RCV_DATA) ? HISTORY_SPARE : HISTORY_UNKNOWN;
}
