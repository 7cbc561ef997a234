#include "transport/redirect.h"

#include "mad/bits.h"
#include "mad/pma.h"

enum { REDIRECT_FIELDS_SIZE = 40 };

static uint64_t
agent_of(const struct question *question)
{
	return (uint64_t)question->class << 16 | question->lid;
}

bool
redirects_learn(struct redirects *redirects, const struct question *question,
		const struct answer *answer)
{
	const uint8_t *info = answer->data;

	/* LID 0 redirects by GID, which would need a path query and a GRH. QP 0 is for SMPs. */
	if (question->class == CLASS_DIRECTED_SMP || answer->size < REDIRECT_FIELDS_SIZE ||
	    !bits_get(info, CLASS_PORT_INFO_REDIRECT_QP) ||
	    !bits_get(info, CLASS_PORT_INFO_REDIRECT_LID) ||
	    bits_get(info, CLASS_PORT_INFO_REDIRECT_LID) >= FIRST_MULTICAST_LID)
		return false;

	struct address *to = map_get(&redirects->by_agent, agent_of(question));

	if (!to)
		to = arena_alloc(&redirects->addresses, sizeof *to);
	*to = (struct address){
		.lid = (uint16_t)bits_get(info, CLASS_PORT_INFO_REDIRECT_LID),
		.pkey = (uint16_t)bits_get(info, CLASS_PORT_INFO_REDIRECT_PKEY),
		.sl = (uint8_t)bits_get(info, CLASS_PORT_INFO_REDIRECT_SL),
		.qp = (uint32_t)bits_get(info, CLASS_PORT_INFO_REDIRECT_QP),
		.qkey = (uint32_t)bits_get(info, CLASS_PORT_INFO_REDIRECT_QKEY),
	};
	map_put(&redirects->by_agent, agent_of(question), to);
	return true;
}

void
redirects_apply(const struct redirects *redirects, const struct question *question,
		struct address *to)
{
	const struct address *known = map_get(&redirects->by_agent, agent_of(question));

	if (known && known->lid)
		*to = *known;
}

void
redirects_forget(struct redirects *redirects, const struct question *question)
{
	struct address *known = map_get(&redirects->by_agent, agent_of(question));

	if (known)
		known->lid = 0;
}

void
redirects_free(struct redirects *redirects)
{
	map_free(&redirects->by_agent);
	arena_free(&redirects->addresses);
}
