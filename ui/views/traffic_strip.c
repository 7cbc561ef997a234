#include "ui/views/traffic_strip.h"

#include "fabric/traffic.h"
#include "live/agents.h"
#include "print/render.h"

enum { FIGURES_WIDTH = 16, NOTE_WIDTH = 10 };

static void
draw_spark(struct pen *pen, const port_list *ports, enum direction direction, double most,
	   int width)
{
	float sum[HISTORY_LENGTH], one[HISTORY_LENGTH];
	size_t count = (size_t)MIN(MAX(width, 0), HISTORY_LENGTH);
	struct row row = { 0 };
	struct text bars = { 0 };

	for (size_t i = 0; i < count; i++)
		sum[i] = -1;
	vec_each (port, ports) {
		port_history(*port, direction, one, count);
		for (size_t i = 0; i < count; i++)
			if (one[i] >= 0)
				sum[i] = MAX(sum[i], 0) + one[i];
	}
	row_spark(&row, sum, count, most);
	render_cell(&bars, &row, 0, theme.charset);
	draw_escaped(pen, theme.tones[direction == OUTBOUND ? TONE_GOOD : TONE_ACCENT],
		     text_string(&bars));
	text_free(&bars);
	row_free(&row);
}

static void
draw_direction(struct pen pen, const port_list *ports, const struct traffic *traffic,
	       enum direction direction)
{
	struct amount amount = traffic->amounts[direction == OUTBOUND ? MEASURE_OUT : MEASURE_IN];

	draw_text(&pen, theme.tones[TONE_DIM], direction == OUTBOUND ? " out " : " in ");
	draw_spark(&pen, ports, direction, traffic->capacity, pen.end - pen.x - FIGURES_WIDTH);
	if (amount.saturated)
		draw_text(&pen, theme.tones[TONE_WARNING], " saturated");
	else if (amount.value < 0)
		draw_text(&pen, theme.tones[TONE_DIM], " measuring");
	else
		draw_printf(&pen, A_NORMAL, " %s", format_bit_rate(amount.value).text);
	if (!amount.saturated && amount.value >= 0 && traffic->capacity > 0)
		draw_printf(&pen, A_NORMAL, " %s",
			    format_share(traffic->carried[direction] / traffic->capacity).text);
}

void
traffic_strip_draw(struct explorer *explorer, struct pen pen, const port_list *ports)
{
	struct traffic traffic = traffic_none();

	vec_each (port, ports) {
		traffic_add(&traffic, *port, SPAN_RATE);
		explorer_watch(explorer, *port);
	}

	const char *trouble =
		ports->count ? counters_trouble(explorer->fabric, ports->items[0]) : "No link.";
	int64_t age_us = fabric_now(explorer->fabric) - traffic.oldest_us;

	if (!traffic.oldest_us && trouble) {
		draw_printf(&pen, theme.tones[TONE_DIM], " %s",
			    ports->count ? "No rates: the Counters page says why." : trouble);
		return;
	}
	if (traffic.oldest_us && age_us > stale_after_us(explorer_interval_us(explorer))) {
		struct pen note = pen_take(&pen, NOTE_WIDTH);

		if (explorer->session->watch.paused)
			draw_text(&note, theme.tones[TONE_WARNING], " paused");
		else
			draw_printf(&note, theme.tones[TONE_WARNING], " %s old",
				    format_age(age_us).text);
	}
	draw_direction(pen_take(&pen, (pen.end - pen.x) / 2), ports, &traffic, OUTBOUND);
	draw_direction(pen, ports, &traffic, INBOUND);
}
