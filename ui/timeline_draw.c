#include "ui/timeline_draw.h"

#include "store/recording/recording.h"
#include "ui/timeline.h"

/* Offsets in "2026-03-01 03:00:00". */
enum { MINUTES_END = 16, MONTH_AT = 5, HOUR_AT = 11 };

struct track_cell {
	bool is_recorded, has_event;
	enum tone tone; /* of its worst event */
};

static int
column_of(const round_list *rounds, const struct round *round, int width)
{
	int64_t start_us = rounds->items[0].line_us,
		length_us = vec_last(rounds)->line_us - start_us;

	if (!length_us)
		return width - 1;

	double share = (double)(round->line_us - start_us) / (double)length_us;

	return MAX(MIN((int)(share * width), width - 1), 0);
}

/* However short, a gap takes a cell. */
static void
mark_rounds(const round_list *rounds, struct track_cell *cells, int width)
{
	for (int column = column_of(rounds, rounds->items, width); column < width; column++)
		cells[column].is_recorded = true;
	for (const struct round *round = rounds->items + 1; round <= vec_last(rounds); round++) {
		if (!(round->flags & ROUND_AFTER_GAP))
			continue;

		int from = column_of(rounds, round - 1, width),
		    to = column_of(rounds, round, width);

		int first = MIN(from + 1, to), end = MAX(to, first + 1);

		for (int column = first; column < end; column++)
			cells[column].is_recorded = false;
	}
}

/* The recorder's starts and stops are about no node. They are left out, since they show as gaps. */
static void
mark_events(struct explorer *explorer, struct track_cell *cells, int width)
{
	struct recording *recording = recording_of(explorer->fabric);
	const round_list *rounds = recording_rounds(recording);
	struct error unused;
	const past_event_list *events = recording_events(recording, &unused);

	for (size_t i = 0; events && i < events->count; i++) {
		const struct past_event *past = &events->items[i];
		struct track_cell *cell =
			&cells[column_of(rounds, recording_round(recording, past->round), width)];

		if (past->round < rounds->items[0].id || !past->event.place.kind ||
		    (cell->has_event && cell->tone >= past->event.tone) ||
		    !session_has_place(explorer->session, past->event.place))
			continue;
		cell->has_event = true;
		cell->tone = past->event.tone;
	}
}

static const char *
glyph_of(const struct track_cell *cell)
{
	if (!cell->has_event)
		return cell->is_recorded ? theme.glyphs.across : " ";
	return cell->tone == TONE_ERROR || cell->tone == TONE_WARNING ? fault_mark(cell->tone)
								      : "+";
}

static void
draw_end(struct pen *pen, const round_list *rounds, const struct round *round)
{
	struct brief date = format_date(round->time_us);
	bool is_one_day = !strncmp(format_date(rounds->items[0].time_us).text,
				   format_date(vec_last(rounds)->time_us).text, HOUR_AT);

	date.text[MINUTES_END] = '\0';
	draw_printf(pen, theme.tones[TONE_DIM], " %s ",
		    date.text + (is_one_day ? HOUR_AT : MONTH_AT));
}

void
timeline_draw(struct explorer *explorer, struct pen pen)
{
	const struct recording *recording = recording_of(explorer->fabric);
	const round_list *rounds = recording_rounds(recording);
	int left = pen.x;

	draw_end(&pen, rounds, rounds->items);

	int width = pen.end - pen.x - (pen.x - left);

	explorer->timeline->track = (struct box){ pen.y, pen.x, 1, MAX(width, 0) };
	if (width <= 0)
		return;

	struct track_cell *cells = xcalloc((size_t)width, sizeof *cells);
	int shown = column_of(rounds, recording_shown(recording), width);

	mark_rounds(rounds, cells, width);
	mark_events(explorer, cells, width);
	for (int column = 0; column < width; column++) {
		const struct track_cell *cell = &cells[column];

		if (column == shown)
			draw_escaped(&pen, theme.accent | A_REVERSE, "#");
		else
			draw_escaped(&pen, theme.tones[cell->has_event ? cell->tone : TONE_DIM],
				     glyph_of(cell));
	}
	draw_end(&pen, rounds, vec_last(rounds));
	free(cells);
}

bool
timeline_draw_click(struct explorer *explorer, int y, int x)
{
	struct box track = explorer->timeline->track;

	if (!box_holds(track, y, x))
		return false;

	const round_list *rounds = recording_rounds(recording_of(explorer->fabric));
	const struct round *round = vec_last(rounds);

	while (round > rounds->items && column_of(rounds, round, track.width) > x - track.x)
		round--;
	explorer->timeline->playing = false;
	timeline_go_to_round(explorer, round->id);
	return true;
}
