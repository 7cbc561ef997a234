#include "diagnose/routing/path_qos.h"

#include "diagnose/partitions.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "live/sa.h"

void
path_qos_want_sl_table(struct fabric *fabric, struct port *out, unsigned in, struct need *need)
{
	query_list tables = { 0 };

	if (!fabric_can_ask(fabric))
		return;
	blocks_list(fabric, out, &sl_to_vl_table, need, &tables);
	if (tables.count)
		record_want(fabric, sl_table_query(out, in), need);
	vec_free(&tables);
}

void
path_qos_want_port(struct fabric *fabric, struct port *out, unsigned in, struct need *need)
{
	path_qos_want_sl_table(fabric, out, in, need);
	if (fabric_can_ask(fabric))
		blocks_want(fabric, out, &vl_arbitration_table, need);
}

unsigned
path_qos_in_port(const struct path *path, size_t hop)
{
	const struct port *in = hop ? path->hops.items[hop - 1]->peer : NULL;

	return in ? in->number : 0;
}

struct sl_exit
path_qos_at_hop(const struct path *path, size_t hop, int sl)
{
	const struct port *out = path->hops.items[hop];
	struct arbitration arbitration = arbitration_of(out);

	return sl_exit_on(&arbitration,
			  sl < 0 ? -1 : sl_vl(out, path_qos_in_port(path, hop), (unsigned)sl));
}

void
path_qos_follow(struct path_qos *qos, struct fabric *fabric, const struct path *path,
		struct need *need)
{
	qos->blocker = NULL;
	qos->fate = qos->sl < 0 ? SL_UNKNOWN : SL_SENT;
	for (size_t hop = 0; qos->sl >= 0 && hop < path->hops.count; hop++) {
		struct port *out = path->hops.items[hop];

		path_qos_want_port(fabric, out, path_qos_in_port(path, hop), need);

		struct sl_exit exit = path_qos_at_hop(path, hop, qos->sl);

		if (qos->blocker || exit.fate == SL_SENT)
			continue;
		qos->fate = exit.fate;
		if (sl_is_blocked(exit.fate)) {
			qos->blocker = out;
			qos->at_blocker = exit;
		}
	}
}

/* OpenSM chooses the lowest that will do. Returns 0 if there is none. */
static unsigned
first_usable_partition(struct fabric *fabric, const struct path *path)
{
	struct need unused = { 0 };
	struct reachability reach = partitions_between(fabric, path->from, path->to, &unused);
	unsigned first = reach.usable.count ? reach.usable.items[0] : 0;

	vec_free(&reach.usable);
	return first;
}

/* A snapshot cannot hold the path of every pair, but it has one of each partition. */
static void
take_saved_sl(struct path_qos *qos, struct fabric *fabric, const struct path *path,
	      struct path_question question)
{
	unsigned first = first_usable_partition(fabric, path);
	unsigned partition = question.partition ? question.partition : first;

	question.partition = 0;
	if (partition == first)
		qos->asked = sa_path_find(fabric, question);
	qos->sls = sa_path_sls(qos->asked);
	if (qos->asked || !partition)
		return;
	qos->sls = sa_path_usual_sls(fabric, partition);
	qos->sl_is_of = qos->sls ? (uint16_t)partition : 0;
}

void
path_qos_explain_refusal(struct fabric *fabric, const struct sa_path *refused, uint16_t dropped,
			 struct need *need)
{
	struct sa_path *path = sa_path_place(fabric, refused->question);
	struct path_question other = path->question;

	path->dropped_sls = 0;
	if (!dropped || dropped == EVERY_SL)
		return;
	other.names_sl = true;
	other.sl = (uint8_t)__builtin_ctz(~(unsigned)dropped);
	if (sa_path_record(sa_want_path(fabric, other, need)))
		path->dropped_sls = dropped;
}

/* The set of SLs that lead to VL 15 somewhere on the way; 0 until every table is known. */
static uint16_t
dropped_on(struct fabric *fabric, const struct path *path, struct need *need)
{
	bool is_known = path->fate == FATE_DELIVERED;
	uint16_t dropped = 0;

	for (size_t hop = 0; hop < path->hops.count; hop++) {
		struct port *out = path->hops.items[hop];
		unsigned in = path_qos_in_port(path, hop);

		path_qos_want_sl_table(fabric, out, in, need);
		dropped |= sl_mapped_to_drop(out, in);
		is_known &= sl_vl(out, in, 0) >= 0;
	}
	return is_known ? dropped : 0;
}

/* The SL is one of several. That settles its fate only if the path drops them all. */
static void
follow_several(struct path_qos *qos, struct fabric *fabric, const struct path *path,
	       struct need *need)
{
	if (qos->sls & ~dropped_on(fabric, path, need))
		return;
	qos->fate = SL_DROPPED;
	qos->at_blocker = (struct sl_exit){ DROPPING_VL, SL_DROPPED, { 0, 0 } };
	for (size_t hop = 0; hop < path->hops.count; hop++) {
		qos->blocker = path->hops.items[hop];
		if (sl_mapped_to_drop(qos->blocker, path_qos_in_port(path, hop)) & qos->sls)
			return;
	}
}

struct path_qos
path_qos_of(struct fabric *fabric, const struct path *path, int from_lid, unsigned partition,
	    struct need *need)
{
	struct path_question question = { (uint16_t)from_lid, (uint16_t)path->lid,
					  .partition = (uint16_t)partition };
	struct path_qos qos = { .sl = -1 };

	if (!is_unicast_lid(from_lid) || !is_unicast_lid(path->lid))
		return qos;
	qos.asked = sa_want_path(fabric, question, need);
	if (sa_path_is_refused(qos.asked) && fabric_can_ask(fabric))
		path_qos_explain_refusal(fabric, qos.asked, dropped_on(fabric, path, need), need);
	qos.sls = sa_path_sls(qos.asked);
	if (!qos.asked && !fabric_can_ask(fabric) && fabric->sa_paths.count)
		take_saved_sl(&qos, fabric, path, question);
	qos.sl = sl_only(qos.sls);
	if (qos.sl >= 0)
		path_qos_follow(&qos, fabric, path, need);
	else if (qos.sls)
		follow_several(&qos, fabric, path, need);
	return qos;
}

void
path_qos_add_cause(struct text *out, const struct path_qos *qos)
{
	if (qos->sl >= 0) {
		text_printf(out, "%s maps SL %d to ", port_phrase(qos->blocker).text, qos->sl);
	} else {
		text_add(out, "their SL is one of ");
		sl_add_set(out, qos->sls);
		text_add(out, ", which the path maps to ");
	}
	sl_add_cause(out, qos->at_blocker);
}
