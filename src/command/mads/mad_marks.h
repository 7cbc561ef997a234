/* What kind of MAD each row of the explorer's list is, at a glance. */
#pragma once

#include "traffic/mad_list.h"

enum mad_mark {
	MARK_OTHER,
	MARK_REQUEST,
	MARK_SET,
	MARK_REPLY,
	MARK_RETRIED,
	MARK_UNANSWERED,
	MARK_REFUSED, /* a request */
	MARK_REFUSAL,
	MARK_COUNT
};

enum mad_mark mad_mark_of(const struct listed_mad *mad);
char mad_mark_sign(enum mad_mark mark);
enum tone mad_mark_tone(enum mad_mark mark);

/* The marks of a list, kept so that a key need not visit a million MADs. All zeroes is empty. */
struct mad_marks {
	VEC(uint8_t) each;
	size_t counts[MARK_COUNT];
};

/* Takes in the list's MADs up to that count. No later MAD may change them. */
void mad_marks_extend(struct mad_marks *marks, const struct mad_list *list, size_t count);
void mad_marks_describe(const struct mad_marks *marks, struct text *out); /* "16 MADs, 3 refused" */
void mad_marks_free(struct mad_marks *marks);
