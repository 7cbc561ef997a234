#include "live/backoff.h"

#include "fabric/names.h"
#include "fabric/port.h"

#define FIRST_PAUSE_US (4 * SECOND)
#define LONGEST_PAUSE_US (60 * SECOND)
#define ONE_SILENCE_US SECOND /* requests that were out together count as one */

/* By then an SMP has shown whether the whole node is gone, which is an event of its own. */
enum { SILENCES_BEFORE_NEWS = 3 };

static int64_t
pause_us(const struct backoff *backoff)
{
	return MIN(FIRST_PAUSE_US << MIN(backoff->silences - 2, 8), LONGEST_PAUSE_US);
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
		backoff->silences += backoff->silences < UINT8_MAX;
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

struct backoff *
backoff_of(struct query query)
{
	vec_each (backoff, &query.node->backoffs)
		if (backoff->attribute == query.attribute && backoff->port == agent_port(query))
			return backoff;
	return NULL;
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
	backoff->silences = MAX(backoff->silences, 2);
	if (!fabric->told_of_limited_membership)
		event_add(
			fabric, "limited-member", TONE_WARNING, jump_to_port(fabric->local),
			"our port is a limited member of the default partition (0x7fff), so other "
			"limited members do not answer; they are not asked again");
	fabric->told_of_limited_membership = true;
}

void
backoff_follow(struct fabric *fabric, const struct record *record)
{
	const struct attribute *attribute = record->attribute;
	struct node *node = record->node;
	struct query query = { node, attribute, record->port, record->index };
	struct backoff *backoff = backoff_of(query);
	bool is_silent = record->outcome == OUTCOME_TIMED_OUT;

	if (!backoff && !is_silent)
		return;
	if (!backoff) {
		vec_push(&node->backoffs,
			 (struct backoff){ attribute, .port = (uint8_t)agent_port(query) });
		backoff = vec_last(&node->backoffs);
	}
	backoff_note(backoff, record->outcome, record->tried_at_us);
	if (!backoff->silences && backoff->was_told) {
		backoff->was_told = false;
		event_add(fabric, "agent-back", TONE_GOOD, jump_to_node(node),
			  "%s answers %s again", node->brief_name, attribute->name);
	} else if (is_silent && attribute->class != CLASS_SMP &&
		   scheduler_transport(fabric->scheduler)->is_limited_member) {
		give_up_as_limited_member(fabric, backoff);
	} else if (backoff->silences >= SILENCES_BEFORE_NEWS && attribute != &sm_info &&
		   !node->lost && !node->mute && !node->suspect &&
		   !has_told(node, attribute->class)) {
		backoff->was_told = true;
		event_add(fabric, "agent-silent", TONE_WARNING, jump_to_node(node),
			  "%s does not answer %s; it is asked less often, down to once a minute",
			  node->brief_name, attribute->name);
	}
}

void
backoff_forget(struct node *node)
{
	vec_each (backoff, &node->backoffs) {
		backoff->silences = MIN(backoff->silences, 1);
		backoff->is_forbidden = false;
	}
}
