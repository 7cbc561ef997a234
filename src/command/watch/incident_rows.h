/* Incidents as the rows of a table. */
#pragma once

#include "diagnose/incidents/history.h"
#include "diagnose/incidents/incidents.h"
#include "job/command.h"

/* Those of the session's fabric, in the arena of `report`. */
bool incident_rows_find(struct session *session, enum history_reach reach, struct report *report,
			struct incidents *incidents, struct error *err);
/* Those in the scope that lasted until `since_us` or later, newest first. Enter opens one. */
void incident_rows_add(struct session *session, struct report *report,
		       const struct incidents *incidents, int64_t since_us, const char *empty);
