/* Incidents as the rows of a table. */
#pragma once

#include "diagnose/incidents/history.h"
#include "diagnose/incidents/incidents.h"
#include "job/named_jobs.h"

/* Those of the session's fabric, in the arena of `report`. */
bool incident_rows_find(struct session *session, enum history_reach reach, struct report *report,
			struct incidents *incidents, struct error *err);
/* Those in the scope that overlap the period, newest first. `named` may be NULL. */
void incident_rows_add(struct session *session, struct report *report,
		       const struct incidents *incidents, struct period period,
		       const struct named_jobs *named, const char *empty);
/* In which a job must have run for the incident to concern it. */
struct period incident_period(const struct fabric *fabric, const struct incident *incident);
