/* What the commands that read many ports' counters share. */
#pragma once

#include "job/command.h"

/* Adds the linked ports of the nodes that `filter_words` match, in the order of their names. */
enum run sweep_choose(struct job *job, const char *filter_words, port_list *ports);

/* Notes which of the ports have no current reading, and why. That makes the answer partial. */
void sweep_report_unread(struct job *job, const port_list *ports);
