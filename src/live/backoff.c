#include "live/backoff.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "live/key_files.h"
#include "live/state.h"

#define FIRST_PAUSE_US (4 * SECOND)
#define LONGEST_PAUSE_US (60 * SECOND)
#define ONE_SILENCE_US SECOND /* requests that were out together count as one */

/* By then an SMP has shown whether the whole node is gone, which is an event of its own. */
enum { SILENCES_BEFORE_EVENT = 3 };
enum { MOST_DOUBLINGS = 8 };

static int64_t
pause_us(const struct backoff *backoff)
{
	int doublings = MIN(backoff->silences - SILENCES_BEFORE_BACKOFF, MOST_DOUBLINGS);

	return MIN(FIRST_PAUSE_US << doublings, LONGEST_PAUSE_US);
}

bool
backoff_allows(struct backoff *backoff, int64_t now_us)
{
	if (!backoff_has_begun(backoff))
		return true;
	if (backoff->is_forbidden || now_us < backoff->due_us)
		return false;
	backoff->due_us = now_us + pause_us(backoff);
	return true;
}

void
backoff_note(struct backoff *backoff, enum outcome outcome, int64_t now_us)
{
	if (outcome == OUTCOME_UNSENT)
		return;
	if (outcome != OUTCOME_TIMED_OUT) {
		backoff->silences = 0;
		backoff->is_forbidden = false;
	} else if (!backoff->silences || now_us - backoff->silent_us >= ONE_SILENCE_US) {
		if (backoff->silences < UINT8_MAX)
			backoff->silences++;
		backoff->silent_us = now_us;
		backoff->due_us = backoff_has_begun(backoff) ? now_us + pause_us(backoff) : 0;
	}
}

/* A switch has one agent for all of its ports, but may ignore the PortInfo of only one. */
static unsigned
agent_port(struct query query)
{
	return is_switch(query.node) && query.attribute != &port_info ? 0 : query.port;
}

static struct backoff *
find(struct query query, unsigned port)
{
	vec_each (backoff, &query.node->backoffs)
		if (backoff->attribute == query.attribute && backoff->port == port)
			return backoff;
	return NULL;
}

/* A port has a back-off of its own once it is ignored by an agent that answers for others. */
struct backoff *
backoff_of(struct query query)
{
	struct backoff *own = find(query, query.port);

	return backoff_has_begun(own) ? own : find(query, agent_port(query));
}

static bool
has_told(const struct node *node, unsigned class)
{
	vec_each (backoff, &node->backoffs)
		if (backoff->was_told && backoff->attribute->class == class)
			return true;
	return false;
}

/* Two limited members cannot talk, however often they try. */
static void
give_up_as_limited_member(struct fabric *fabric, struct backoff *backoff)
{
	backoff->is_forbidden = true;
	backoff->silences = MAX(backoff->silences, SILENCES_BEFORE_BACKOFF);
	if (!live_state(fabric)->told_of_limited_membership)
		event_add(
			fabric, "limited-member", TONE_WARNING, jump_to_port(fabric->local),
			"our port is a limited member of the default partition (0x7fff), so other "
			"limited members do not answer; they are not asked again");
	live_state(fabric)->told_of_limited_membership = true;
}

static void
tell_of_silence(struct fabric *fabric, struct query query, struct backoff *backoff)
{
	struct node *node = query.node;
	bool is_for_one_port = backoff->port != agent_port(query);

	if (query.attribute == &sm_info || node->lost || node->mute || node->suspect ||
	    has_told(node, query.attribute->class))
		return;
	backoff->was_told = true;

	bool has_pm_key = query.attribute->class == CLASS_PMA && query.port <= node->port_count &&
			  key_files_list_pm_key(fabric->key_files, &node->ports[query.port]);

	event_add(fabric, "agent-silent", TONE_WARNING, jump_to_node(node),
		  "%s does not answer %s; it is asked less often, down to once a minute%s",
		  is_for_one_port ? port_phrase(&node->ports[query.port]).text : node->brief_name,
		  query.attribute->name,
		  has_pm_key ? ". It has a PM_Key in guid2pmkey, which ibscope cannot send" : "");
}

static const struct backoff *
follow_one(struct fabric *fabric, struct query query, unsigned port, const struct answer *answer)
{
	struct node *node = query.node;
	struct backoff *backoff = find(query, port);
	bool is_silent = answer->outcome == OUTCOME_TIMED_OUT;

	if (!backoff && !is_silent)
		return NULL;
	if (!backoff) {
		vec_push(&node->backoffs,
			 (struct backoff){ query.attribute, .port = (uint8_t)port });
		backoff = vec_last(&node->backoffs);
	}
	backoff_note(backoff, answer->outcome, answer->at_us);
	if (!backoff->silences && backoff->was_told) {
		backoff->was_told = false;
		event_add(fabric, "agent-back", TONE_GOOD, jump_to_node(node),
			  "%s answers %s again", node->brief_name, query.attribute->name);
	} else if (is_silent && query.attribute->class != CLASS_SMP &&
		   may_be_limited_like_us(fabric, node)) {
		give_up_as_limited_member(fabric, backoff);
	} else if (backoff->silences >= SILENCES_BEFORE_EVENT) {
		tell_of_silence(fabric, query, backoff);
	}
	return backoff;
}

bool
may_be_limited_like_us(const struct fabric *fabric, const struct node *node)
{
	return !node->is_full_member && is_limited_member(fabric);
}

bool
is_limited_member(const struct fabric *fabric)
{
	return fabric_can_ask(fabric) && scheduler_transport(fabric->scheduler)->is_limited_member;
}

void
backoff_follow(struct fabric *fabric, struct query query, const struct answer *answer)
{
	bool is_silent = answer->outcome == OUTCOME_TIMED_OUT;

	if (answer->outcome == OUTCOME_UNSENT)
		return;
	if (!is_silent && query.attribute->class != CLASS_SMP)
		query.node->is_full_member =
			scheduler_transport(fabric->scheduler)->is_limited_member;

	/*
	 * Silence about a port that the agent is known to ignore is not held against the agent.
	 * While the whole agent is silent, that is not held against each port.
	 */
	bool speaks_of_agent = query.port != agent_port(query) &&
			       !(is_silent && backoff_has_begun(find(query, query.port)));

	if (speaks_of_agent &&
	    backoff_has_begun(follow_one(fabric, query, agent_port(query), answer)))
		return;
	follow_one(fabric, query, query.port, answer);
}

void
backoff_forget(struct node *node)
{
	vec_each (backoff, &node->backoffs) {
		backoff->silences = MIN(backoff->silences, SILENCES_BEFORE_BACKOFF - 1);
		backoff->is_forbidden = false;
	}
}
