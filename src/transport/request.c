#include "transport/request.h"

#include <infiniband/mad.h>
#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/smp.h"

static size_t
data_offset(const struct question *question)
{
	if (question->class == CLASS_MELLANOX)
		return question->attribute == GENERAL_INFO_ID ? GENERAL_INFO_AT : REGISTER_AT;
	return question->class == CLASS_SA ? SA_DATA_AT : SMP_DATA_AT;
}

/* In this class a Get can do harm, so none of the caller's bytes are taken. */
static bool
build_vendor_payload(const struct question *question, uint8_t mad[MAD_SIZE])
{
	memset(mad + MAD_HEADER_SIZE, 0, MAD_SIZE - MAD_HEADER_SIZE);
	bits_set(mad + MAD_HEADER_SIZE, 0, VS_KEY_SIZE * 8, question->has_key ? question->key : 0);
	if (question->attribute == GENERAL_INFO_ID)
		return !question->modifier;
	return question->attribute == ACCESS_REGISTER_ID &&
	       question->modifier == question->register_request.id &&
	       allowed_register_build(&question->register_request, mad + REGISTER_AT);
}

bool
question_build(const struct question *question, const struct keys *keys, uint32_t tid,
	       uint8_t mad[MAD_SIZE], struct address *to)
{
	bool smp = question->class == CLASS_DIRECTED_SMP, sa = question->class == CLASS_SA;
	size_t data_at = sa ? SA_DATA_AT : SMP_DATA_AT;
	uint64_t m_key = question->has_key ? question->key : keys->m_key;
	ib_dr_path_t path = { .cnt = question->hops,
			      .drslid = PERMISSIVE_LID,
			      .drdlid = PERMISSIVE_LID };
	ib_rpc_t rpc = {
		.mgtclass = question->class,
		.method = sa && question->whole_table ? METHOD_GET_TABLE : METHOD_GET,
		.attr = { .id = question->attribute, .mod = question->modifier },
		.trid = tid,
		.mkey = smp ? m_key : 0,
		.mask = question->component_mask,
		.dataoffs = (int)data_at,
		.datasz = smp ? SMP_DATA_SIZE : MAD_SIZE - (int)data_at,
	};
	uint8_t data[sizeof question->data];

	memcpy(path.p, question->path, question->hops + 1U);
	memcpy(data, question->data, sizeof data);
	memset(mad, 0, MAD_SIZE);
	mad_encode(mad, &rpc, &path, data);
	if (sa)
		mad_set_field64(mad, 0, IB_SA_MKEY_F,
				question->has_key ? question->key : keys->sa_key);
	if (smp)
		*to = (struct address){ .lid = PERMISSIVE_LID };
	else
		*to = (struct address){
			.lid = question->lid, .sl = question->sl, .qp = 1, .qkey = GMP_Q_KEY
		};
	if (question->class == CLASS_MELLANOX)
		return build_vendor_payload(question, mad);
	/* AccessRegister by SMP carries its own read or write, so even a Get could change a device.
	 */
	return question->attribute != ACCESS_REGISTER_SMP_ID;
}

/* An SMP's modifier names its port or block. Not every device echoes the extended-speeds bit. */
static bool
is_about(const struct question *question, const uint8_t *mad, size_t size)
{
	uint64_t changed = bits_get(mad, MAD_MODIFIER) ^ question->modifier;

	if (question->class == CLASS_MELLANOX && question->attribute == ACCESS_REGISTER_ID &&
	    (changed || size < MAD_SIZE ||
	     !allowed_register_is_answered(&question->register_request, mad + REGISTER_AT)))
		return false;
	return bits_get(mad, MAD_ATTRIBUTE) == question->attribute &&
	       (question->class != CLASS_DIRECTED_SMP || !(changed & ~MODIFIER_EXTENDED_SPEEDS));
}

struct answer
answer_read(const struct question *question, const uint8_t *mad, size_t size)
{
	bool smp = question->class == CLASS_DIRECTED_SMP, sa = question->class == CLASS_SA;
	size_t data_at = data_offset(question);
	struct answer answer = { .status = (uint16_t)bits_get(mad, MAD_STATUS_WORD) };

	if (smp)
		answer.status &= ~STATUS_RETURNING;
	if (size >= data_at) {
		answer.data = mad + data_at;
		answer.size = size - data_at;
		if (smp)
			answer.size = MIN(answer.size, SMP_DATA_SIZE);
		if (sa) /* it counts in words of 8 bytes */
			answer.record_size = 8 * bits_get(mad, SA_ATTRIBUTE_OFFSET);
	}
	if (answer.status)
		answer.outcome = OUTCOME_REFUSED;
	else if (!answer.data || !is_about(question, mad, size))
		answer.outcome = OUTCOME_GARBLED;
	return answer;
}
