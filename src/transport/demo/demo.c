/* Carries each request to its node in the demo's fabric, and the reply back. */
#include "transport/demo/demo.h"

#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/header.h"
#include "transport/demo/world.h"

enum { LARGEST_REPLY = SA_DATA_AT + DEMO_MOST_NODES * 64 };

struct reply {
	uint8_t *mad;
	size_t size;
	bool lost;
};

struct demo {
	struct transport transport;
	clock_fn *clock;
	int64_t began_us;
	struct demo_world world;
	VEC(struct reply) replies;
	uint8_t *delivered;
};

static const struct demo_port *
follow_path(const struct demo_world *world, uint8_t *mad)
{
	const struct demo_port *at = &world->local->ports[1];

	for (unsigned hop = 1; hop <= bits_get(mad, SMP_HOP_COUNT); hop++) {
		unsigned number = mad[SMP_INITIAL_PATH_AT + hop];

		if ((hop > 1 && !demo_is_switch(at->node)) || number > at->node->port_count ||
		    !demo_port_is_up(world, &at->node->ports[number]))
			return NULL;
		at = at->node->ports[number].peer;
		mad[SMP_RETURN_PATH_AT + hop] = (uint8_t)at->number;
	}
	return at;
}

/* Returns the reply's status, or -1 if the request gets nowhere. */
static int
answer(struct demo_world *world, unsigned lid, uint8_t *mad, size_t *size)
{
	uint64_t class = bits_get(mad, MAD_CLASS);
	uint16_t attribute = (uint16_t)bits_get(mad, MAD_ATTRIBUTE);

	if (class == CLASS_DIRECTED_SMP) {
		const struct demo_port *arrival = follow_path(world, mad);

		if (!arrival)
			return -1;
		return STATUS_RETURNING | demo_answer_smp(world, arrival, attribute,
							  (uint32_t)bits_get(mad, MAD_MODIFIER),
							  mad + SMP_DATA_AT);
	}

	const struct demo_node *node = lid && lid <= world->count ? &world->nodes[lid - 1] : NULL;

	if (!node || (!demo_is_switch(node) && !demo_port_is_up(world, &node->ports[1])))
		return -1;
	if (class == CLASS_MELLANOX)
		return demo_answer_vendor(world, node, mad);
	if (class == CLASS_PMA)
		return demo_answer_pma(world, node, attribute, mad + PMA_DATA_AT);
	return node == world->local ? demo_answer_sa(world, mad, size) : -1;
}

static bool
demo_send(struct transport *transport, const struct address *to, const uint8_t *request,
	  int timeout_ms, int retries, struct error *err)
{
	struct demo *demo = (struct demo *)transport;
	uint8_t mad[LARGEST_REPLY];
	struct reply reply = { .size = MAD_SIZE };

	(void)timeout_ms, (void)retries, (void)err;
	memcpy(mad, request, MAD_SIZE);
	demo->world.seconds = (double)(demo->clock() - demo->began_us) / SECOND;

	int status = answer(&demo->world, to->lid, mad, &reply.size);

	reply.lost = status < 0;
	if (!reply.lost) {
		bits_set(mad, MAD_METHOD, bits_get(mad, MAD_METHOD) | METHOD_RESPONSE);
		bits_set(mad, MAD_STATUS_WORD, (uint64_t)status);
	}
	reply.mad = memcpy(xcalloc(1, reply.size), mad, reply.size);
	vec_push(&demo->replies, reply);
	return true;
}

static enum receive_result
demo_receive(struct transport *transport, int wait_ms, struct delivery *delivery, struct error *err)
{
	struct demo *demo = (struct demo *)transport;

	(void)wait_ms, (void)err;
	if (!demo->replies.count)
		return RECEIVED_NOTHING;

	struct reply reply = demo->replies.items[0];

	memmove(demo->replies.items, demo->replies.items + 1, --demo->replies.count * sizeof reply);
	free(demo->delivered);
	demo->delivered = reply.mad;
	*delivery = (struct delivery){ reply.mad, reply.lost ? MAD_HEADER_SIZE : reply.size,
				       reply.lost };
	return RECEIVED;
}

static void
demo_close(struct transport *transport)
{
	struct demo *demo = (struct demo *)transport;

	vec_each (reply, &demo->replies)
		free(reply->mad);
	vec_free(&demo->replies);
	free(demo->delivered);
	free(demo);
}

struct transport *
demo_transport_open(clock_fn *clock)
{
	static const struct transport_ops ops = { demo_send, demo_receive, demo_close, NULL };
	struct demo *demo = xcalloc(1, sizeof *demo);

	demo->transport = (struct transport){ &ops, "demo", .carries_gmps = true };
	demo->clock = clock;
	demo->began_us = clock();
	demo_build(&demo->world);
	return &demo->transport;
}
