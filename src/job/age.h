/* How old an answer is. What is no longer renewed is unknown, not healthy. */
#pragma once

#include "job/command.h"

enum age {
	AGE_CURRENT,
	AGE_STOPPED,	 /* nothing renews the model, but it is recent enough to be judged */
	AGE_OUT_OF_DATE, /* it says nothing about the moment that was asked for */
};

/* Unless the model is current, adds a sentence on its age to `why`, which may be NULL. */
enum age age_of_model(const struct session *session, struct text *why);
/* For an answer that is taken as the fabric's health. Out of date, it is partial and no verdict. */
void age_limit_verdict(struct job *job);
/* The recorder reads forwarding tables again only some time after a change. */
bool age_has_old_routes(const struct fabric *fabric);
/* Until it has, an answer that follows them is partial and no verdict. */
void age_limit_routes(struct job *job);
/* Notes the age of a stopped recording, ahead of the other notes. */
void age_add_note(struct job *job);
