/* What performance MADs carry: the attributes of pma.c and pma_detail.c. */
#include "mad/families.h"
#include "mad/pma.h"

enum { MOST_PAYLOADS = 32, EXTENDED_SPEEDS_ID = 0x1f };

/* It reads "port 3", as in an SMP's summary, so that one search finds a port's MADs of both. */
#define PORT "port=PortSelect"
#define TRAFFIC PORT " PortXmitData PortRcvData"

struct payload pma_payloads[MOST_PAYLOADS] = {
	{ PARTS({ .attribute = &pma_class_port_info }), .aliases = "cpi" },
	{ PARTS({ .attribute = &port_counters }), .headline = TRAFFIC, .aliases = "counters pc" },
	{ PARTS({ .attribute = &port_counters_extended }), .headline = TRAFFIC,
	  .aliases = "PortCountersExt pce" },
};

void
pma_payloads_prepare(void)
{
	static struct part parts[MOST_PAYLOADS][2];
	struct payload *next = pma_payloads;

	if (parts[0][0].attribute)
		return;
	while (next->parts)
		next++;

	const struct attribute *const *details = pma_detail_attributes();

	for (size_t i = 0; details[i]; i++, next++) {
		parts[i][0].attribute = details[i];
		*next = (struct payload){ parts[i], .headline = PORT };
		if (details[i]->id == EXTENDED_SPEEDS_ID &&
		    details[i - 1]->id != EXTENDED_SPEEDS_ID)
			next->caveat =
				"The MAD does not say whether the link uses Reed-Solomon FEC. "
				"If it does, add --as PortExtendedSpeedsCountersRSFEC.";
	}
}
