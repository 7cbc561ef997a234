/* Hosts whose names differ only in their digits should have like adapters, on like rails. */
#include <ctype.h>

#include "diagnose/checks/checks.h"
#include "diagnose/hosts.h"
#include "fabric/names.h"

enum { MOST_ADAPTERS = 32, LEAST_FAMILY = 3, RAIL_MAJORITY = 3 };

struct named_host {
	const char *name;
	struct poll *family; /* how many adapters its hosts have */
	unsigned count;
	struct adapter *adapters; /* a list, in order */
};

/* A cabled port, really: an adapter with two counts twice. */
struct adapter {
	struct port *port;
	uint64_t rail;
	struct named_host *host;
	struct adapter *next;
};

struct hosts {
	struct map by_name, by_family, by_port;
};

static uint64_t
family_key(const char *name)
{
	uint64_t key = 0;

	for (; *name; name++)
		if (!isdigit((unsigned char)*name))
			key = hash_bytes(key, name, 1);
	return key;
}

static void *
find_or_make(struct checkup *checkup, struct map *map, uint64_t key, size_t size)
{
	void *value = map_get(map, key);

	if (!value)
		map_put(map, key, value = arena_alloc(&checkup->scratch, size));
	return value;
}

static void
list_adapters(struct checkup *checkup, struct node *node)
{
	struct hosts *hosts = checkup->state;

	if (node->type != NODE_CA || !node->host)
		return;
	each_port (port, node) {
		if (!port->peer)
			continue;

		struct named_host *host = find_or_make(checkup, &hosts->by_name,
						       hash_string(node->host), sizeof *host);
		struct adapter **last = &host->adapters;

		if (host->count == MOST_ADAPTERS)
			return;
		while (*last)
			last = &(*last)->next;
		*last = find_or_make(checkup, &hosts->by_port, (uintptr_t)port, sizeof **last);
		**last = (struct adapter){ port, rail_of(port), host, NULL };
		host->name = node->host;
		host->count++;
	}
}

/* The host, if this node is its first adapter; so each host is met once. */
static struct named_host *
host_led_by(const struct checkup *checkup, const struct node *node)
{
	const struct hosts *hosts = checkup->state;
	struct named_host *host =
		node->host ? map_get(&hosts->by_name, hash_string(node->host)) : NULL;

	return host && host->adapters->port->node == node ? host : NULL;
}

static void
vote(struct checkup *checkup, struct node *node)
{
	struct hosts *hosts = checkup->state;
	struct named_host *host = host_led_by(checkup, node);

	if (!host)
		return;
	host->family = find_or_make(checkup, &hosts->by_family, family_key(host->name),
				    sizeof *host->family);
	poll_add(host->family, host->count);
}

static const struct adapter *
adapter_on_rail(const struct named_host *host, uint64_t rail)
{
	const struct adapter *adapter = host->adapters;

	while (adapter && adapter->rail != rail)
		adapter = adapter->next;
	return adapter;
}

/* The adapter at the far end of a switch's port, if its host is like `host`. */
static const struct adapter *
like_behind(const struct checkup *checkup, const struct port *port, const struct named_host *host)
{
	const struct hosts *hosts = checkup->state;
	const struct adapter *adapter = map_get(&hosts->by_port, (uintptr_t)port->peer);

	return adapter && adapter->host->family == host->family ? adapter : NULL;
}

/* A whole host beside this one, which calls its adapters by the same words; or NULL. */
static const struct adapter *
find_model(const struct checkup *checkup, const struct named_host *host)
{
	const struct adapter *own = host->adapters;

	if (!own->port->peer)
		return NULL;
	each_port (port, own->port->peer->node) {
		const struct adapter *like = like_behind(checkup, port, host);

		if (like && like->rail == own->rail && like->host->count == host->family->winner)
			return like;
	}
	return NULL;
}

/* Where a host's cable would be, were it laid as the model's is; or NULL. */
static const struct port *
expected_port(const struct named_host *host, const struct adapter *model,
	      const struct adapter *missing)
{
	const struct port *own = host->adapters->port->peer, *theirs = missing->port->peer;

	if (!theirs || !model->port->peer)
		return NULL;

	int number = theirs->number + own->number - model->port->peer->number;

	return number > 0 && number <= theirs->node->port_count ? &theirs->node->ports[number]
								: NULL;
}

/* Returns how many of the missing adapters seem to be there, under a factory description. */
static unsigned
explain_missing(struct checkup *checkup, struct finding *finding, const struct named_host *host)
{
	const struct adapter *model = find_model(checkup, host);
	unsigned unnamed = 0;

	if (!model && host->adapters->port->peer)
		finding_explain(&checkup->findings, finding,
				"No like host on %s has them all: look for a missing switch too.",
				host->adapters->port->peer->node->name);
	for (const struct adapter *like = model ? model->host->adapters : NULL; like;
	     like = like->next) {
		if (adapter_on_rail(host, like->rail))
			continue;

		const struct port *port = expected_port(host, model, like);
		const char *word = adapter_word(like->port->node);

		finding_explain(&checkup->findings, finding, "It lacks %s%s, which %s has.", word,
				like->port->number > 1 ? "'s other port" : "", model->host->name);
		if (port && !port->peer) {
			finding_explain(&checkup->findings, finding, "%s has no link.",
					port_phrase(port).text);
		} else if (port && is_host_port(port->peer) && !port->peer->node->host) {
			finding_explain(&checkup->findings, finding,
					"That may be the unnamed adapter on %s.",
					port_phrase(port).text);
			unnamed++;
		}
	}
	return unnamed;
}

static void
place_at_host(struct finding *finding, const struct named_host *host)
{
	finding->place = host->name;
	finding->subject = host->adapters->port->node;
}

static void
check_count(struct checkup *checkup, const struct named_host *host)
{
	const struct poll *family = host->family;

	if (family->total < LEAST_FAMILY || host->count >= family->winner ||
	    family->votes[family->winner] * 2 <= family->total)
		return;

	struct finding *finding =
		finding_add(&checkup->findings, FINDING_MISSING_ADAPTER, SEVERITY_WARNING,
			    "%u adapter%s, where like hosts have %u", host->count,
			    plural(host->count), family->winner);

	place_at_host(finding, host);
	finding->weight = family->winner - host->count;
	for (const struct adapter *adapter = host->adapters; adapter; adapter = adapter->next)
		vec_push(&finding->ends, (struct target){ adapter->port->node, NULL });
	if (host->count + explain_missing(checkup, finding, host) >= family->winner)
		finding->severity = SEVERITY_NOTE;
}

/* The host's own adapter that belongs on this one's switch, if that is clearly another. */
static const struct adapter *
rightful_adapter(const struct checkup *checkup, const struct adapter *adapter)
{
	const struct adapter *best = NULL;
	unsigned own_count = 0, best_count = 0, counts[MOST_ADAPTERS] = { 0 };

	each_port (port, adapter->port->peer->node) {
		const struct adapter *like = like_behind(checkup, port, adapter->host);
		const struct adapter *own = adapter->host->adapters;
		unsigned at = 0;

		for (; like && own && own->rail != like->rail; own = own->next)
			at++;
		if (!like || !own)
			continue;
		own_count += own->rail == adapter->rail;
		if (++counts[at] > best_count) {
			best_count = counts[at];
			best = own;
		}
	}
	return best_count >= own_count * RAIL_MAJORITY ? best : NULL;
}

static void
check_rails(struct checkup *checkup, const struct named_host *host)
{
	struct finding *finding = NULL;

	for (const struct adapter *adapter = host->adapters; adapter; adapter = adapter->next) {
		struct port *port = adapter->port;
		const struct adapter *rightful =
			port->peer ? rightful_adapter(checkup, adapter) : NULL;

		if (!rightful)
			continue;
		if (!finding)
			finding = finding_add(&checkup->findings, FINDING_WRONG_RAIL,
					      SEVERITY_WARNING,
					      "cabled to other rails than like hosts");
		place_at_host(finding, host);
		finding_add_end(finding, port);
		finding_add_end(finding, port->peer);
		finding_explain(&checkup->findings, finding,
				"%s is on %s, a switch where the others have %s.",
				adapter_word(port->node), port_phrase(port->peer).text,
				rightful->port->node == port->node
					? "its other port"
					: adapter_word(rightful->port->node));
	}
}

static void
judge(struct checkup *checkup, struct node *node)
{
	const struct named_host *host = host_led_by(checkup, node);

	if (!host || !host->family)
		return;
	check_count(checkup, host);
	if (host->count > 1)
		check_rails(checkup, host);
}

static void
release(void *state)
{
	struct hosts *hosts = state;

	map_free(&hosts->by_name);
	map_free(&hosts->by_family);
	map_free(&hosts->by_port);
}

const struct check host_check = {
	sizeof(struct hosts), { list_adapters, vote, judge }, NULL, release
};
