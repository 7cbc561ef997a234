#include "ui/go_to.h"

#include "command/table.h"
#include "fabric/names.h"
#include "locate/short_names.h"
#include "locate/word.h"
#include "ui/navigate.h"

#define HEAD_START_US (200 * MILLISECOND)

enum { REPLY_WAIT_MS = 10 };

void
go_to_prepare(struct session *session, const char *word)
{
	int64_t end_us = system_clock() + HEAD_START_US;

	if (!fabric_has_adapter(session->fabric))
		return;

	struct locator *locator = session_locator(session);

	while (locate_word(locator, word) == SEARCH_WAITING && system_clock() < end_us)
		ask_pump(session->fabric, REPLY_WAIT_MS);
	short_names_unsettle(locator);
}

static void
say_unknown(struct explorer *explorer, const char *word, const struct error *unknown)
{
	struct error err;

	command_find_or_suggest(word, &err);
	if (!command_near(word))
		error_set(&err, ERROR_INPUT, "that is no command, and %s", unknown->message);
	explorer_say(explorer, TONE_ERROR, "%s", err.message);
}

static void
go_now(struct explorer *explorer, const char *word)
{
	struct target target = { 0 };
	port_list ports = { 0 };
	struct error unknown;

	host_ports(explorer->fabric, word, &ports);
	if (ports.count)
		target.node = ports.items[0]->node;
	vec_free(&ports);
	if (target.node || target_find(explorer->fabric, word, &target, &unknown))
		navigate_to_place(explorer,
				  (struct place){ .node = target.node, .port = target.port });
	else
		say_unknown(explorer, word, &unknown);
}

static bool
is_found(struct explorer *explorer, const char *word)
{
	if (explorer->fabric->discovered)
		return true;
	return fabric_has_adapter(explorer->fabric) &&
	       locate_word(session_locator(explorer->session), word) == SEARCH_DONE;
}

void
go_to_target(struct explorer *explorer, const char *word)
{
	go_to_cancel(explorer);
	if (!command_may_be_target(word) || is_found(explorer, word)) {
		go_now(explorer, word);
		return;
	}
	explorer->awaited_target = xstrdup(word);
	explorer_say(explorer, TONE_PLAIN, "Looking for %s.", word);
}

void
go_to_tick(struct explorer *explorer)
{
	if (!explorer->awaited_target || !is_found(explorer, explorer->awaited_target))
		return;
	text_clear(&explorer->message);
	go_now(explorer, explorer->awaited_target);
	go_to_cancel(explorer);
	explorer->dirty = true;
}

void
go_to_cancel(struct explorer *explorer)
{
	free(explorer->awaited_target);
	explorer->awaited_target = NULL;
}
