/* `decode --summary`: what became of the requests, by attribute and by node, and the slowest. */
#pragma once

#include "command/mads/mad_rows.h"

struct mad_summary;

struct mad_summary *mad_summary_new(const struct session *session, struct mad_list *list);
void mad_summary_add(struct mad_summary *summary, const struct listed_mad *mad); /* a settled one */
void mad_summary_report(struct mad_summary *summary, struct report *report);
void mad_summary_free(struct mad_summary *summary);
