/* Events as the rows of a table, and as lines that are printed while they happen. */
#pragma once

#include "diagnose/incidents/incidents.h"
#include "job/named_jobs.h"

/* Adds those of the live fabric from `*next` on, and moves that past them. */
void events_list_live(struct job *job, uint64_t *next, int64_t shift_us, past_event_list *list);

/* Those in the scope and the period, newest first, each with its incident. `named` may be NULL. */
void events_add_table(struct job *job, const struct incidents *incidents, struct period period,
		      const struct named_jobs *named, const char *empty);
/* The events of one incident, as a page that owns them. */
void events_add_those_of(struct report *report, const struct incident *incident,
			 struct guessed_years guessed);
/* Oldest first, as a part of the answer that is printed at once. It takes over `list`. */
void events_add_log(struct job *job, past_event_list *list);

void row_event_time(struct row *row, struct guessed_years guessed, int64_t at_us, bool with_date);
/* Otherwise a pane leaves out dates: it gives the selected row's, and needs the room. */
bool events_span_days(int64_t first_us, int64_t last_us);
