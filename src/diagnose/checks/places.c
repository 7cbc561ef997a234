#include "diagnose/checks/places.h"

#include <stdio.h>

struct finding *
finding_at_switch(struct findings *findings, struct finding *finding, const struct shape_switch *at)
{
	finding_at_node(finding, at->node)->place = arena_string(&findings->arena, at->name);
	return finding;
}

struct finding *
finding_at_host(struct finding *finding, const struct host *host)
{
	finding->place = host->name;
	finding->subject = host->adapters.items[0]->node;
	finding->key = finding_key(0, host->name);
	return finding;
}

const struct host *
host_led_by(const struct shape *shape, const struct node *node)
{
	const struct host *host = shape_host_of(shape, node);

	return host && host->adapters.count && host->adapters.items[0]->node == node ? host : NULL;
}

struct phrase
cable_end_phrase(const struct shape_switch *at, const struct port *port)
{
	struct phrase phrase;

	if (!at || !at->box->has_planes)
		return port_phrase(port);
	snprintf(phrase.text, sizeof phrase.text, "%s port %u", at->name, port->number);
	return phrase;
}

uint64_t
finding_key(uint64_t guid, const char *word)
{
	return hash_bytes(guid, word, strlen(word));
}
