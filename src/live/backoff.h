/* What goes unanswered is asked less and less often, since each try may count as a violation. */
#pragma once

#include "fabric/record.h"

enum { SILENCES_BEFORE_BACKOFF = 2 };

/* Whether a request may go now. If so, and the agent has been silent, the next pause begins. */
bool backoff_allows(struct backoff *backoff, int64_t now_us);
void backoff_note(struct backoff *backoff, enum outcome outcome, int64_t now_us);

static inline bool
backoff_has_begun(const struct backoff *backoff)
{
	return backoff && backoff->silences >= SILENCES_BEFORE_BACKOFF;
}

/* That of the query's agent and attribute; NULL if it has never been silent. */
struct backoff *backoff_of(struct query query);
/* Notes what became of a request, and tells when an agent falls silent or answers again. */
void backoff_follow(struct fabric *fabric, struct query query, const struct answer *answer);
/* Whether our port is a limited member, and the node has not answered it as one. */
bool may_be_limited_like_us(const struct fabric *fabric, const struct node *node);
bool is_limited_member(const struct fabric *fabric); /* our port, of the default partition */
/* Something has changed that may have been the cause, so the node may be asked at once. */
void backoff_forget(struct node *node);
