#include "command/diagnose/can_talk.h"

#include "diagnose/routing/path_qos.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"

/* From worst to best. A way there and back is as its worse half, and two hosts as their best. */
enum passage {
	PASSAGE_BLOCKED,
	PASSAGE_UNANSWERED, /* something that would tell did not reply */
	PASSAGE_UNCHECKED,  /* the source cannot tell */
	PASSAGE_OPEN,
};

struct attempt {
	uint16_t partition;
	enum passage passage;
	int sl;
	const char *reason; /* unless it is open */
};

struct answer_parts {
	struct reachability by_keys;
	VEC(struct attempt) attempts; /* the best in each partition that the keys allow */
	enum passage best;
};

static void
free_forwarding(void *state)
{
	forwarding_free(state);
	free(state);
}

/* A switch's port on the way that filters by partition and lacks this one; or NULL. */
static const struct port *
find_filter(struct job *job, const struct path *path, unsigned partition)
{
	vec_each (hop, &path->hops) {
		if (partitions_stop_at(job->fabric, *hop, OUTBOUND, partition, &job->need))
			return *hop;
		if ((*hop)->peer &&
		    partitions_stop_at(job->fabric, (*hop)->peer, INBOUND, partition, &job->need))
			return (*hop)->peer;
	}
	return NULL;
}

/* Then it does not matter that the SL is unknown. */
static bool
carries_every_sl(struct job *job, const struct path *path)
{
	for (int sl = 0; sl < SERVICE_LEVELS; sl++) {
		struct path_qos qos = { .sl = sl };

		path_qos_follow(&qos, job->fabric, path, &job->need);
		if (qos.fate != SL_SENT)
			return false;
	}
	return true;
}

static enum passage
judge_way(struct job *job, const struct path *path, const struct path_qos *qos, unsigned partition,
	  struct text *reason)
{
	const struct port *filter = find_filter(job, path, partition);
	bool is_live = fabric_can_ask(job->fabric);

	if (filter) {
		text_printf(reason, "%s enforces partitions, and lacks their P_Key",
			    port_phrase(filter).text);
		return PASSAGE_BLOCKED;
	}
	if (qos->blocker) {
		text_printf(reason, "their packets are %s, since ", sl_fate_word(qos->fate));
		path_qos_add_cause(reason, qos);
		return PASSAGE_BLOCKED;
	}
	if (is_fault(path->fate)) {
		text_add(reason, "their packets are lost, since ");
		fate_describe(reason, path->fate, path->at, path->out);
		return PASSAGE_BLOCKED;
	}
	if (path->fate != FATE_DELIVERED) {
		fate_describe(reason, path->fate, path->at, path->out);
		return is_live ? PASSAGE_UNANSWERED : PASSAGE_UNCHECKED;
	}
	if (qos->fate == SL_SENT || (qos->sl < 0 && carries_every_sl(job, path)))
		return PASSAGE_OPEN;
	if (qos->sl >= 0) {
		text_add(reason, "not all QoS tables on the way are known");
		return job->need.failed ? PASSAGE_UNANSWERED : PASSAGE_UNCHECKED;
	}
	text_add(reason, is_live ? "the SA did not give their SL" : "this file lacks their SL");
	return sa_path_is_unanswered(qos->asked) ? PASSAGE_UNANSWERED : PASSAGE_UNCHECKED;
}

static struct attempt
try_way(struct job *job, struct forwarding *forwarding, struct port *from, struct port *to,
	uint16_t partition)
{
	struct path path = { from, to, .lid = port_lid(to) };
	struct text reason = { 0 };

	forwarding_trace(forwarding, &path, &job->need);

	struct path_qos qos =
		path_qos_of(job->fabric, &path, port_lid(from), partition, &job->need);
	struct attempt attempt = { partition, judge_way(job, &path, &qos, partition, &reason),
				   qos.sl, NULL };

	if (reason.length)
		attempt.reason = arena_take(&job->report.arena, &reason);
	vec_free(&path.hops);
	return attempt;
}

/* One pair of adapters is enough, so the next is tried only when the last has failed. */
static struct attempt
try_partition(struct job *job, struct forwarding *forwarding, const port_keys_list *from,
	      const port_keys_list *to, uint16_t partition)
{
	struct attempt best = { 0 };
	size_t waiting = job->need.waiting;

	vec_each (a, from) {
		vec_each (b, to) {
			if (!partitions_allow(a, b, partition))
				continue;

			struct attempt there =
				try_way(job, forwarding, a->port, b->port, partition);
			struct attempt back = try_way(job, forwarding, b->port, a->port, partition);
			struct attempt worse = back.passage < there.passage ? back : there;

			if (!best.partition || worse.passage > best.passage)
				best = worse;
			if (best.passage == PASSAGE_OPEN || job->need.waiting > waiting)
				return best;
		}
	}
	return best;
}

static void
say_why_keys_forbid(struct report *report, const struct reachability *reach)
{
	if (!reach->is_known)
		report_line(report, TONE_WARNING, "Whether they can talk is unknown.");
	else if (reach->blocker)
		report_line(report, TONE_ERROR,
			    "They cannot talk: %s enforces partitions, and lacks their P_Key.",
			    port_phrase(reach->blocker).text);
	else
		report_line(report, TONE_ERROR, "They cannot talk: %s.",
			    reach->share_any ? "both are limited members of all that they share"
					     : "they share no partition");
}

static void
say_where_open(struct report *report, const struct answer_parts *parts)
{
	struct text keys = { 0 };
	size_t count = 0;

	vec_each (attempt, &parts->attempts) {
		if (attempt->passage != PASSAGE_OPEN)
			continue;
		text_separate(&keys, ", ");
		text_printf(&keys, "0x%04x", attempt->partition);
		count++;
	}
	if (count)
		report_line(report, TONE_GOOD, "They can talk, in partition%s %s.", plural(count),
			    keys.data);
	text_free(&keys);
}

static void
say_answer(struct report *report, const struct answer_parts *parts)
{
	if (!parts->attempts.count)
		say_why_keys_forbid(report, &parts->by_keys);
	say_where_open(report, parts);
	vec_each (attempt, &parts->attempts) {
		if (attempt->passage == PASSAGE_BLOCKED)
			report_line(report, TONE_ERROR, "They cannot talk in partition 0x%04x: %s.",
				    attempt->partition, attempt->reason);
		else if (attempt->passage != PASSAGE_OPEN)
			report_line(report, TONE_WARNING,
				    "Their P_Keys let them talk in partition 0x%04x, but the path "
				    "was not checked: %s.",
				    attempt->partition, attempt->reason);
		if (attempt->passage == PASSAGE_UNANSWERED)
			report_quiet_partial(report, "in partition 0x%04x, %s", attempt->partition,
					     attempt->reason);
	}
}

static void
fill_answer(const struct table *table, size_t index, struct row *row)
{
	const struct answer_parts *parts = table->context;
	bool can_talk = parts->best >= PASSAGE_UNCHECKED;
	char digits[8];

	(void)index;
	row_bool_if(row, can_talk || (parts->best == PASSAGE_BLOCKED && parts->by_keys.is_known),
		    can_talk);
	row_list(row);
	vec_each (attempt, &parts->attempts) {
		snprintf(digits, sizeof digits, "0x%04x", attempt->partition);
		if (attempt->passage != PASSAGE_BLOCKED)
			row_list_string(row, digits);
	}
}

static void
fill_attempt(const struct table *table, size_t index, struct row *row)
{
	const struct attempt *attempt = (const struct attempt *)table->context + index;
	bool is_open = attempt->passage == PASSAGE_OPEN;

	row_printf(row, "0x%04x", attempt->partition);
	row_known(row, attempt->sl);
	row_bool_if(row, is_open || attempt->passage == PASSAGE_BLOCKED, is_open);
	row_string(row, attempt->reason);
}

void
can_talk_report(struct job *job, const port_keys_list *from, const port_keys_list *to)
{
	static const struct column columns[] = { { "can_talk", NULL, 0 }, { "shared", NULL, 0 } };
	static const struct column path_columns[] = {
		{ "pkey", NULL, 0 },
		{ "sl", NULL, 0 },
		{ "reached", NULL, 0 },
		{ "reason", NULL, 0 },
	};
	struct report *report = &job->report;
	struct answer_parts *parts = arena_alloc(&report->arena, sizeof *parts);
	struct forwarding *forwarding = job_state(job, sizeof *forwarding, free_forwarding);

	forwarding_renew(forwarding, job->fabric);
	parts->by_keys = partitions_reachability(from, to);
	vec_each (key, &parts->by_keys.usable) {
		vec_push(&parts->attempts, try_partition(job, forwarding, from, to, *key));
		parts->best = MAX(parts->best, vec_last(&parts->attempts)->passage);
	}
	vec_free(&parts->by_keys.usable);
	parts->attempts.items = report_keep(report, &parts->attempts);
	if (job->need.waiting)
		return;
	say_answer(report, parts);
	report_facts(report,
		     (struct table){
			     .key = "", COLUMNS(columns), .context = parts, .fill = fill_answer });
	report_table(report, (struct table){ .key = "paths",
					     .is_aside = true,
					     COLUMNS(path_columns),
					     .row_count = parts->attempts.count,
					     .context = parts->attempts.items,
					     .fill = fill_attempt });
	report_only_for(report, FOR_JSON);
}
