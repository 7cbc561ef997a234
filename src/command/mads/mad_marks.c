#include "command/mads/mad_marks.h"

#include "base/units.h"
#include "traffic/connection.h"

static const struct {
	char sign;
	enum tone tone;
} looks[MARK_COUNT] = {
	[MARK_OTHER] = { ' ', TONE_PLAIN },	[MARK_REQUEST] = { '>', TONE_PLAIN },
	[MARK_SET] = { '=', TONE_ACCENT },	[MARK_REPLY] = { '<', TONE_GOOD },
	[MARK_RETRIED] = { '~', TONE_WARNING }, [MARK_UNANSWERED] = { '!', TONE_WARNING },
	[MARK_REFUSED] = { 'X', TONE_ERROR },	[MARK_REFUSAL] = { 'X', TONE_ERROR },
};

enum mad_mark
mad_mark_of(const struct listed_mad *mad)
{
	if (mad->outcome == MAD_UNANSWERED)
		return MARK_UNANSWERED;
	if (mad->outcome == MAD_RETRIED)
		return MARK_RETRIED;
	if (mad->outcome == MAD_REFUSED)
		return MARK_REFUSED;
	if (mad->role == ROLE_REQUEST)
		return mad->bytes[3] == METHOD_SET ? MARK_SET : MARK_REQUEST;
	if (mad->role == ROLE_REPLY && mad_status(mad->bytes))
		return MARK_REFUSAL;
	/* A REJ with which a requester gives up answers nothing, and is a failure all the same. */
	if (listed_mad_has(mad, 0, 4) && mad->size >= MAD_HEADER_SIZE &&
	    connection_is_message(mad) && connection_outcome(mad) == MAD_REFUSED)
		return MARK_REFUSAL;
	return mad->role == ROLE_REPLY ? MARK_REPLY : MARK_OTHER;
}

char
mad_mark_sign(enum mad_mark mark)
{
	return looks[mark].sign;
}

enum tone
mad_mark_tone(enum mad_mark mark)
{
	return looks[mark].tone;
}

void
mad_marks_extend(struct mad_marks *marks, const struct mad_list *list, size_t count)
{
	while (marks->each.count < count) {
		enum mad_mark mark = mad_mark_of(mad_list_at(list, marks->each.count));

		vec_push(&marks->each, (uint8_t)mark);
		marks->counts[mark]++;
	}
}

void
mad_marks_describe(const struct mad_marks *marks, struct text *out)
{
	text_printf(out, "%s MAD%s", format_count(marks->each.count).text,
		    plural(marks->each.count));
	if (marks->counts[MARK_UNANSWERED])
		text_printf(out, ", %s unanswered",
			    format_count(marks->counts[MARK_UNANSWERED]).text);
	if (marks->counts[MARK_REFUSED])
		text_printf(out, ", %s refused", format_count(marks->counts[MARK_REFUSED]).text);
}

void
mad_marks_free(struct mad_marks *marks)
{
	vec_free(&marks->each);
	*marks = (struct mad_marks){ 0 };
}
