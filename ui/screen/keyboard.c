#include "ui/screen/keyboard.h"

#include <curses.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/parse.h"
#include "decode/paste/paste.h"

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"
#define SETTLE_US (50 * MILLISECOND)
#define CONTINUE_US (700 * MILLISECOND)

enum { MARKER_SIZE = sizeof PASTE_START - 1, SHORTEST_BURST = 16, CTRL_D = 4 };

/* A line break at the very end begins no new line. */
static bool
has_several_lines(const char *bytes, size_t size)
{
	for (size_t i = 0; i + 1 < size; i++)
		if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n'))
			return true;
	return false;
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
is_burst(const struct keyboard *keyboard, const char *bytes, size_t size, int64_t now_us)
{
	for (size_t i = 0; i < size; i++)
		if ((unsigned char)bytes[i] < ' ' && !strchr("\t\r\n", bytes[i]))
			return false;
	if (keyboard->may_continue && size > 1 && now_us - keyboard->latest_us < CONTINUE_US)
		return true;
	if (size < SHORTEST_BURST || is_key_repeat(bytes, size))
		return false;
	if (has_several_lines(bytes, size))
		return true;
	if (!keyboard->at_prompt)
		return bytes[0] != ':' && bytes[0] != '/';

	char *line = xstrndup(bytes, size);
	bool is_hex = looks_like_paste(line);

	free(line);
	return is_hex;
}

static void
start_paste(struct keyboard *keyboard, enum paste_mode how)
{
	text_clear(&keyboard->paste);
	keyboard->paste_mode = how;
	keyboard->too_long = keyboard->may_continue = false;
}

void
keyboard_start_paste(struct keyboard *keyboard)
{
	start_paste(keyboard, PASTE_ASKED);
}

bool
keyboard_read(struct keyboard *keyboard, int descriptor, int64_t now_us)
{
	char bytes[1 << 16];
	ssize_t size = read(descriptor, bytes, sizeof bytes);

	if (size <= 0)
		return size < 0 && (errno == EINTR || errno == EAGAIN);
	if (keyboard->used == keyboard->pending.length) {
		text_clear(&keyboard->pending);
		keyboard->used = 0;
	}
	/* Ctrl-C follows the whole of a paste down the line, so no tail can come after it. */
	if (keyboard->paste_mode == PASTE_BRACKETED && bytes[0] == CTRL_C &&
	    !memcmp(bytes, bytes + 1, (size_t)size - 1)) {
		keyboard->used = keyboard->pending.length;
		keyboard->paste_mode = PASTE_NONE;
		return true;
	}

	size_t begun = keyboard->marker_begun;

	keyboard->marker_begun = 0;
	if (begun && (size_t)size >= MARKER_SIZE - begun &&
	    !memcmp(bytes, &PASTE_START[begun], MARKER_SIZE - begun)) {
		text_add_bytes(&keyboard->pending, PASTE_START, begun);
	} else if (!keyboard->paste_mode && !keyboard->pending.length &&
		   is_burst(keyboard, bytes, (size_t)size, now_us)) {
		/* A slow line delivers one paste in pieces; each is decoded again with those
		 * before. */
		if (!keyboard->may_continue || now_us - keyboard->latest_us >= CONTINUE_US)
			start_paste(keyboard, PASTE_GUESSED);
		keyboard->paste_mode = PASTE_GUESSED;
	}
	keyboard->may_continue = false;
	text_add_bytes(&keyboard->pending, bytes, (size_t)size);
	keyboard->latest_us = now_us;
	return true;
}

bool
keyboard_has_character(const struct keyboard *keyboard)
{
	if (keyboard->paste_mode || keyboard->used == keyboard->pending.length)
		return false;

	char next = keyboard->pending.data[keyboard->used];

	return next >= ' ' && next <= '~';
}

int64_t
keyboard_due_us(const struct keyboard *keyboard)
{
	if (keyboard->paste_mode == PASTE_BRACKETED)
		return INT64_MAX; /* however long it stalls, the rest is not keys */
	if (keyboard->paste_mode == PASTE_GUESSED || keyboard->used < keyboard->pending.length)
		return keyboard->latest_us + SETTLE_US;
	return INT64_MAX;
}

static void
add_to_paste(struct keyboard *keyboard, char byte)
{
	if (keyboard->paste.length >= PASTE_LIMIT)
		keyboard->too_long = true;
	else if (byte != '\n' || !keyboard->after_return)
		text_add_char(&keyboard->paste, byte == '\r' ? '\n' : byte);
	keyboard->after_return = byte == '\r';
}

/* Moves the pending bytes into the paste. Returns whether the paste has ended. */
static bool
read_paste(struct keyboard *keyboard, bool settled)
{
	bool was_asked_for = keyboard->paste_mode == PASTE_ASKED;

	while (keyboard->used < keyboard->pending.length) {
		const char *rest = keyboard->pending.data + keyboard->used;
		size_t left = keyboard->pending.length - keyboard->used;
		bool is_end_marker = !strncmp(rest, PASTE_END, MARKER_SIZE);

		if (*rest == KEY_ESCAPE && left < MARKER_SIZE && !settled)
			return false; /* it may be the start of a marker */
		if (is_end_marker || !strncmp(rest, PASTE_START, MARKER_SIZE)) {
			keyboard->used += MARKER_SIZE;
			if (is_end_marker && !was_asked_for)
				return true;
			continue;
		}
		keyboard->used++;
		if (was_asked_for && *rest == CTRL_D)
			return true;
		if (was_asked_for && (*rest == CTRL_C || *rest == KEY_ESCAPE)) {
			text_clear(&keyboard->paste);
			return true;
		}
		add_to_paste(keyboard, *rest);
	}
	return settled && !was_asked_for;
}

static bool
next_paste(struct keyboard *keyboard, bool settled, struct input_event *event)
{
	if (!read_paste(keyboard, settled))
		return false;
	*event = (struct input_event){ .kind = INPUT_PASTE,
				       .paste = &keyboard->paste,
				       .too_long = keyboard->too_long };
	keyboard->may_continue = keyboard->paste_mode == PASTE_GUESSED;
	keyboard->paste_mode = PASTE_NONE;
	return true;
}

static size_t
utf8_length(unsigned char first)
{
	if (first >= 0xf0)
		return 4;
	if (first >= 0xe0)
		return 3;
	return first >= 0xc0 ? 2 : 1;
}

static size_t
if_complete(size_t length, size_t size)
{
	return size >= length ? length : 0;
}

/* The length of the key at `bytes`, or 0 if more of it is to come. */
static size_t
sequence_length(const char *bytes, size_t size)
{
	unsigned char first = (unsigned char)bytes[0];
	size_t wanted = utf8_length(first);

	if (first != KEY_ESCAPE) {
		for (size_t i = 1; i < MIN(wanted, size); i++)
			if ((bytes[i] & 0xc0) != 0x80)
				return i;
		return if_complete(wanted, size);
	}
	if (size < 2)
		return 0;
	if (bytes[1] == 'O')
		return if_complete(3, size);
	if (bytes[1] != '[')
		return bytes[1] == KEY_ESCAPE ? 1 : 2;
	if (size >= 3 && bytes[2] == '[') /* a function key of the Linux console */
		return if_complete(4, size);
	if (size >= 3 && bytes[2] == 'M') /* the mouse, on a terminal without the decimal form */
		return if_complete(6, size);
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

static bool
is_mouse_report(const char *bytes)
{
	return !strncmp(bytes, "\033[<", 3) || !strncmp(bytes, "\033[M", 3);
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
keyboard_next(struct keyboard *keyboard, int64_t now_us, struct input_event *event)
{
	for (;;) {
		bool settled = now_us >= keyboard_due_us(keyboard);
		size_t left = keyboard->pending.length - keyboard->used;

		if (keyboard->paste_mode)
			return next_paste(keyboard, settled, event);
		if (!left)
			return false;

		const char *rest = keyboard->pending.data + keyboard->used;
		size_t length = sequence_length(rest, left);

		if (!length && !settled)
			return false;
		if (!length && !strncmp(rest, PASTE_START, left))
			keyboard->marker_begun = left;
		if (!length)
			length = MIN(left, LONGEST_SEQUENCE);
		/* Alt is used only at the prompt. Elsewhere this is Esc and then a key. */
		if (length == 2 && *rest == KEY_ESCAPE && !keyboard->at_prompt &&
		    !keyboard->marker_begun)
			length = 1;
		*event = (struct input_event){ .kind = INPUT_KEY };
		memcpy(event->bytes, rest, length);
		keyboard->used += length;
		if (!strcmp(event->bytes, PASTE_START)) {
			start_paste(keyboard, PASTE_BRACKETED);
		} else if (!is_mouse_report(event->bytes)) {
			event->key = key_of(event->bytes);
			return true;
		} else if (read_mouse(event)) {
			return true;
		}
	}
}

void
keyboard_free(struct keyboard *keyboard)
{
	text_free(&keyboard->pending);
	text_free(&keyboard->paste);
}
