#include "ui/input.h"

#include <curses.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/parse.h"
#include "decode/paste.h"

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"
#define SETTLE_US (50 * MILLISECOND)
#define CONTINUE_US (700 * MILLISECOND)

enum { MARKER_SIZE = sizeof PASTE_START - 1, SHORTEST_BURST = 16, CTRL_C = 3, CTRL_D = 4 };

static size_t
count_lines(const char *bytes, size_t size)
{
	size_t lines = 1;

	for (size_t i = 0; i + 1 < size; i++)
		lines += bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n');
	return lines;
}

static bool
is_key_repeat(const char *bytes, size_t size)
{
	return !memcmp(bytes, bytes + 1, size - 1) && hex_value(bytes[0]) < 0;
}

/*
 * A terminal without bracketed paste sends a paste as keys, so a burst is taken for one. Typing
 * also comes in bursts over a slow line, but then as a single line for the prompt, or as one key.
 */
static bool
is_burst(const struct input *input, const char *bytes, size_t size, int64_t now_us)
{
	for (size_t i = 0; i < size; i++)
		if ((unsigned char)bytes[i] < ' ' && !strchr("\t\r\n", bytes[i]))
			return false;
	if (input->may_continue && size > 1 && now_us - input->latest_us < CONTINUE_US)
		return true;
	if (size < SHORTEST_BURST || is_key_repeat(bytes, size))
		return false;
	if (count_lines(bytes, size) > 1)
		return true;
	if (!input->at_prompt)
		return bytes[0] != ':' && bytes[0] != '/';

	char *line = xstrndup(bytes, size);
	bool is_hex = looks_like_paste(line);

	free(line);
	return is_hex;
}

static void
start_gathering(struct input *input, enum gathering how)
{
	text_clear(&input->paste);
	input->gathering = how;
	input->too_long = input->may_continue = false;
}

void
input_gather(struct input *input)
{
	start_gathering(input, GATHER_ASKED);
}

bool
input_read(struct input *input, int descriptor, int64_t now_us)
{
	char bytes[1 << 16];
	ssize_t size = read(descriptor, bytes, sizeof bytes);

	if (size <= 0)
		return size < 0 && (errno == EINTR || errno == EAGAIN);
	if (input->used == input->pending.length) {
		text_clear(&input->pending);
		input->used = 0;
	}
	if (!input->gathering && !input->pending.length &&
	    is_burst(input, bytes, (size_t)size, now_us)) {
		/* A slow line delivers one paste in pieces; each is decoded again with those
		 * before. */
		if (!input->may_continue || now_us - input->latest_us >= CONTINUE_US)
			start_gathering(input, GATHER_GUESSED);
		input->gathering = GATHER_GUESSED;
	}
	input->may_continue = false;
	text_add_bytes(&input->pending, bytes, (size_t)size);
	input->latest_us = now_us;
	return true;
}

int64_t
input_due_us(const struct input *input)
{
	if (input->gathering == GATHER_BRACKETED)
		return input->latest_us +
		       SECOND; /* an end marker that never comes would swallow every key */
	if (input->gathering == GATHER_GUESSED || input->used < input->pending.length)
		return input->latest_us + SETTLE_US;
	return INT64_MAX;
}

static bool
next_paste(struct input *input, bool settled, struct input_event *event)
{
	bool ended = settled;

	while (input->used < input->pending.length) {
		const char *rest = input->pending.data + input->used;
		size_t left = input->pending.length - input->used;
		bool asked = input->gathering == GATHER_ASKED;

		if (*rest == KEY_ESCAPE && left < MARKER_SIZE && !settled)
			break;
		if (!strncmp(rest, PASTE_END, MARKER_SIZE) ||
		    !strncmp(rest, PASTE_START, MARKER_SIZE)) {
			input->used += MARKER_SIZE;
			if ((ended = !asked && rest[4] == '1'))
				break;
			continue;
		}
		input->used++;
		if (asked && (*rest == CTRL_C || *rest == KEY_ESCAPE))
			text_clear(&input->paste);
		if ((ended = asked ? *rest == CTRL_D || *rest == CTRL_C || *rest == KEY_ESCAPE
				   : ended) &&
		    asked)
			break;
		if (input->paste.length >= PASTE_LIMIT)
			input->too_long = true;
		else if (*rest != '\n' || !input->after_return)
			text_add_char(&input->paste, *rest == '\r' ? '\n' : *rest);
		input->after_return = *rest == '\r';
	}
	if (!ended)
		return false;
	*event = (struct input_event){ .kind = INPUT_PASTE,
				       .paste = &input->paste,
				       .too_long = input->too_long };
	input->may_continue = input->gathering == GATHER_GUESSED;
	input->gathering = GATHER_NOTHING;
	return true;
}

/* The length of the key at `bytes`, or 0 if more of it is to come. */
static size_t
sequence_length(const char *bytes, size_t size)
{
	unsigned char first = (unsigned char)bytes[0];
	size_t wanted = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;

	if (first != KEY_ESCAPE) {
		for (size_t i = 1; i < MIN(wanted, size); i++)
			if ((bytes[i] & 0xc0) != 0x80)
				return i;
		return size >= wanted ? wanted : 0;
	}
	if (size < 2)
		return 0;
	if (bytes[1] == 'O')
		return size >= 3 ? 3 : 0;
	if (bytes[1] != '[')
		return bytes[1] == KEY_ESCAPE ? 1 : 2;
	/* The Linux console's function keys, and the mouse of terminals that know no decimal form.
	 */
	if (size >= 3 && (bytes[2] == '[' || bytes[2] == 'M'))
		return wanted = bytes[2] == '[' ? 4 : 6, size >= wanted ? wanted : 0;
	for (size_t i = 2; i < size; i++)
		if (i + 1 == LONGEST_SEQUENCE || (bytes[i] >= '@' && bytes[i] <= '~'))
			return i + 1;
	return 0;
}

static int
key_of(const char *bytes)
{
	static const struct {
		const char *bytes;
		int key;
	} usual[] = {
		{ "\033[A", KEY_UP },	 { "\033[B", KEY_DOWN }, { "\033[C", KEY_RIGHT },
		{ "\033[D", KEY_LEFT },	 { "\033[H", KEY_HOME }, { "\033[F", KEY_END },
		{ "\033[1~", KEY_HOME }, { "\033[4~", KEY_END }, { "\033[Z", KEY_BTAB },
	};

	if (!bytes[0] || !bytes[1])
		return (unsigned char)bytes[0];
	for (size_t i = 0; i < COUNT(usual); i++)
		if (!strcmp(bytes, usual[i].bytes))
			return usual[i].key;
	return MAX(key_defined(bytes), 0);
}

/* False for what we do not use: releases, drags and other buttons. */
static bool
read_mouse(struct input_event *event)
{
	enum { OFFSET = 32, WHEEL_UP = 64, WHEEL_DOWN = 65 };
	const unsigned char *old = (const unsigned char *)event->bytes + 3;
	long numbers[3] = { old[0] - OFFSET, old[1] - OFFSET, old[2] - OFFSET };
	char *next = event->bytes + 2;

	for (int i = 0; i < 3 && event->bytes[2] == '<' && *next; i++)
		numbers[i] = strtol(next + 1, &next, 10);
	event->kind = numbers[0] ? INPUT_WHEEL : INPUT_CLICK;
	event->wheel = numbers[0] == WHEEL_UP ? -1 : 1;
	event->x = (int)numbers[1] - 1;
	event->y = (int)numbers[2] - 1;
	return *next == 'M' && (!numbers[0] || numbers[0] == WHEEL_UP || numbers[0] == WHEEL_DOWN);
}

bool
input_next(struct input *input, int64_t now_us, struct input_event *event)
{
	for (;;) {
		bool settled = now_us >= input_due_us(input);
		size_t left = input->pending.length - input->used;

		if (input->gathering)
			return next_paste(input, settled, event);
		if (!left)
			return false;

		const char *rest = input->pending.data + input->used;
		size_t length = sequence_length(rest, left);

		if (!length && !settled)
			return false;
		length = length ? length : MIN(left, LONGEST_SEQUENCE);
		/* Away from the prompt Alt means nothing, so this is Esc and a key, typed quickly.
		 */
		if (length == 2 && *rest == KEY_ESCAPE && !input->at_prompt)
			length = 1;
		*event = (struct input_event){ .kind = INPUT_KEY };
		memcpy(event->bytes, rest, length);
		input->used += length;
		if (!strcmp(event->bytes, PASTE_START))
			start_gathering(input, GATHER_BRACKETED);
		else if (strncmp(event->bytes, "\033[<", 3) && strncmp(event->bytes, "\033[M", 3))
			return event->key = key_of(event->bytes), true;
		else if (read_mouse(event))
			return true;
	}
}

void
input_free(struct input *input)
{
	text_free(&input->pending);
	text_free(&input->paste);
}
