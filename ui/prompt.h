/* The prompt: GNU readline, fed one key at a time so that the loop never waits in it. */
#pragma once

#include "ui/common/explorer.h"

enum prompt_kind { PROMPT_CLOSED, PROMPT_COMMAND, PROMPT_SEARCH };
enum prompt_result { PROMPT_EDITING, PROMPT_ENTERED, PROMPT_CANCELLED };

/* Readline's state is global, and so there is one prompt. */
void prompt_start(struct explorer *explorer);
void prompt_stop(void);

void prompt_open(enum prompt_kind kind, const char *text);
/* Opens it with the start of a command, and says what is to follow. */
void prompt_ask(const char *start, const char *hint);
enum prompt_kind prompt_kind(void);
/* Anything but PROMPT_EDITING closes it. */
enum prompt_result prompt_key(const struct input_event *event);
void prompt_insert(const char *text);
void prompt_cancel(void);
const char *prompt_line(void); /* the latest, even once it is closed */
/* Returns the column of the cursor. */
int prompt_draw(struct pen pen);

/* Adds a line to the history and its file, unless it could hold a key. */
void prompt_remember(const char *line);
