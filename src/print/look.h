/* What every piece of output can carry besides its text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A meaning that renderers may colour. The text must say the same without it. */
enum tone {
	TONE_PLAIN,
	TONE_DIM,
	TONE_HEADING,
	TONE_ACCENT,
	TONE_GOOD,
	TONE_WARNING,
	TONE_ERROR,
	TONE_COUNT
};

enum jump_kind {
	JUMP_NONE,
	JUMP_NODE, /* id is a node GUID */
	JUMP_PORT, /* id is a node GUID, with `port` */
	JUMP_LID,
	JUMP_GUID, /* of a node or a port */
};

/* Where Enter leads. It names its place by value, so it outlives changes to the fabric. */
struct attribute;

struct jump {
	enum jump_kind kind;
	unsigned port;
	uint64_t id;
	int64_t round;			   /* of a recording, to go to first; or 0 */
	const struct attribute *attribute; /* whose page to open there; or NULL */
	const struct field *field;	   /* to select on that page; or NULL */
	bool to_counters;		   /* they are what to look at there */
	bool to_cable;			   /* or its Cable page is */
};

/* Lets decoders name what a MAD mentions, without knowing about fabrics. */
struct namer {
	void *context;
	/* The name of the place, valid until the fabric next changes, or NULL. */
	const char *(*name)(void *context, struct jump place);
	const char *(*short_name)(void *context, struct jump place); /* the same, for people */
	/* Where `hops` hops from the local node lead; path[0] is unused, as on the wire. */
	struct jump (*follow)(void *context, const uint8_t *path, unsigned hops);
};
