#include "ui/common/explorer.h"

void
explorer_say(struct explorer *explorer, enum tone tone, const char *format, ...)
{
	text_clear(&explorer->message);
	text_add_arguments(&explorer->message, format);
	explorer->message_tone = tone;
	explorer->dirty = true;
}

void
explorer_watch(struct explorer *explorer, struct port *port)
{
	vec_push(&explorer->in_view, port);
}

void
explorer_set_interval(struct explorer *explorer, int64_t interval_us)
{
	explorer->session->settings.watching.interval_us = interval_us;
	explorer->session->watch.counters.due_us = explorer->session->watch.topology.due_us = 0;
	explorer->focus_due_us = 0;
	explorer_say(explorer, TONE_PLAIN, "What is in view is read every %s.",
		     format_seconds((double)interval_us / SECOND).text);
}

enum tab
explorer_tab_of(const struct explorer *explorer, const struct view *view)
{
	enum tab tab = 0;

	while (tab < TAB_COUNT && explorer->tabs[tab] != view)
		tab++;
	return tab;
}

bool
explorer_is_tab(const struct explorer *explorer, const struct view *view)
{
	return explorer_tab_of(explorer, view) != TAB_COUNT;
}
