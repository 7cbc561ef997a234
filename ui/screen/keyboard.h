/* Bytes from the terminal, split into keys, clicks and pastes. Nothing here waits. */
#pragma once

#include "base/text.h"

enum { CTRL_C = 3, KEY_ESCAPE = 27, LONGEST_SEQUENCE = 32 };

enum input_kind { INPUT_KEY, INPUT_CLICK, INPUT_WHEEL, INPUT_PASTE };

struct input_event {
	enum input_kind kind;
	int key;			  /* a byte, or a KEY_ code of curses; 0 if unknown */
	char bytes[LONGEST_SEQUENCE + 1]; /* as the key was sent */
	int y, x, wheel;		  /* wheel is -1 for up, 1 for down */
	const struct text *paste;	  /* valid until the next call */
	bool too_long;			  /* the paste passed the limit, and is not kept */
};

enum paste_mode { PASTE_NONE, PASTE_BRACKETED, PASTE_GUESSED, PASTE_ASKED };

struct keyboard { /* all zeroes is ready */
	struct text pending, paste;
	size_t used; /* of `pending` */
	enum paste_mode paste_mode;
	bool too_long, may_continue, after_return;
	size_t marker_begun; /* the latest key was this much of a paste's start marker */
	int64_t latest_us;
	bool at_prompt; /* the caller keeps this current */
};

/* False when the terminal has gone. */
bool keyboard_read(struct keyboard *keyboard, int descriptor, int64_t now_us);
bool keyboard_next(struct keyboard *keyboard, int64_t now_us, struct input_event *event);
/* Whether the next key has come already, and is a plain character. */
bool keyboard_has_character(const struct keyboard *keyboard);
/* When silence will have settled something; INT64_MAX if nothing is open. */
int64_t keyboard_due_us(const struct keyboard *keyboard);
/* Takes everything up to Ctrl-D as one paste, for terminals that deliver it slowly. */
void keyboard_start_paste(struct keyboard *keyboard);
void keyboard_free(struct keyboard *keyboard);
