/* How an incident is told. */
#pragma once

#include "diagnose/incidents/incidents.h"

const char *incident_kind_name(const struct incident *incident); /* "switch-outage" and so on */
enum tone incident_tone(const struct incident *incident);
/* Of the switch or host, for an incident that has a node. */
const char *incident_device_name(const struct incident *incident);
/* "spine07 was down, and with it 48 links". It is made once, in the arena of the incident. */
const char *incident_message(struct incident *incident, struct arena *arena);
