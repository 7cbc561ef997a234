/* Events as the rows of a table, and as lines that are printed while they happen. */
#pragma once

#include "job/command.h"
#include "store/recording/recording.h"

/* Adds those of the live fabric from `*next` on, and moves that past them. */
void events_list_live(struct job *job, uint64_t *next, int64_t shift_us, past_event_list *list);

/* Newest first. It takes over `list`. */
void events_add_table(struct job *job, past_event_list *list, const char *empty);
/* The same, oldest first, as a part of the answer that is printed at once. */
void events_add_log(struct job *job, past_event_list *list);
