/* Taking over the terminal, and giving it back on every way out. */
#pragma once

#include "base/text.h"

struct terminal {
	int keys;	  /* the descriptor to read */
	int signals;	  /* readable when a signal has come */
	int stray_errors; /* what libraries write to standard error */
};

bool terminal_open(struct terminal *terminal, bool stdin_is_taken, struct error *err);
void terminal_close(void);
void terminal_suspend(void);
/* Handles resizing and suspension. Returns a signal that asks us to end, or 0. */
int terminal_take_signals(void);
/* Readline expects the arrow keys in their plain form. */
void terminal_set_keypad(bool on);
void terminal_copy(const char *text); /* to the clipboard, by OSC 52 */
