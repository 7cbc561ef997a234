#include "fabric/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "mad/bits.h"

bool
looks_like_route(const char *word)
{
	return word[0] == '0' &&
	       (!word[1] || (word[1] == ',' && !word[strspn(word, "0123456789,")]));
}

bool
route_parse(const char *word, struct directed_route *route, struct error *err)
{
	*route = (struct directed_route){ 0 };
	for (const char *next = strchr(word, ','); next; next = strchr(next + 1, ',')) {
		char *end;
		unsigned long number = strtoul(next + 1, &end, 10);

		if (end == next + 1 || !number || number > MOST_PORTS)
			return fail(err, ERROR_INPUT,
				    "hop %u of the directed route is not a port from 1 to 254",
				    route->hops + 1U);
		if (route->hops == MOST_HOPS)
			return fail(err, ERROR_INPUT, "a directed route has at most 63 hops");
		route->path[++route->hops] = (uint8_t)number;
	}
	return true;
}

/* Nobody pads a LID with zeroes, so "0007" is part of a name. */
bool
address_lid(const char *word, uint64_t *lid)
{
	enum { GUID_DIGITS = 16 };

	if (strlen(word) >= GUID_DIGITS || (word[0] == '0' && isdigit((unsigned char)word[1])))
		return false;
	if (!strncasecmp(word, "lid:", strlen("lid:")))
		word += strlen("lid:");
	return parse_number(word, UINT16_MAX, lid);
}

bool
address_guid(const char *word, uint64_t *guid)
{
	uint8_t gid[16];

	if ((strstr(word, "::") || strlen(word) > strlen("00:02:c9:03:00:00:00:01")) &&
	    inet_pton(AF_INET6, word, gid) == 1) {
		*guid = bits_get(gid, 64, 64);
		return true;
	}
	/* ibnetdiscover puts the node's type before its GUID. */
	if (word[0] && strchr("SHR", word[0]) && word[1] == '-')
		word += strlen("S-");
	return parse_guid(word, guid);
}

bool
looks_like_address(const char *word)
{
	uint64_t number;

	return looks_like_route(word) || !strncasecmp(word, "lid:", 4) ||
	       address_lid(word, &number) || address_guid(word, &number);
}
