/* Agents that have asked to be reached somewhere else, IBA volume 1, 13.5.2. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "transport/request.h"

struct redirects { /* all zeroes is empty */
	struct map by_agent;
	struct arena addresses;
};

/* Remembers the ClassPortInfo in a redirect. False if it cannot be followed. */
bool redirects_learn(struct redirects *redirects, const struct question *question,
		     const struct answer *answer);
void redirects_apply(const struct redirects *redirects, const struct question *question,
		     struct address *to);
void redirects_forget(struct redirects *redirects, const struct question *question);
void redirects_free(struct redirects *redirects);
