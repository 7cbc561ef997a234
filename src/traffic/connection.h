/* What the communication manager's messages mean for pairing. It sends them all with one method. */
#pragma once

#include "traffic/listed_mad.h"
#include "traffic/recent.h"

struct recent connection_new_ends(void); /* for connection_join() */
bool connection_is_message(const struct listed_mad *mad);
enum mad_role connection_role(const struct listed_mad *mad);
/* What a reply makes of its request. An MRA only asks for more time. */
enum mad_outcome connection_outcome(const struct listed_mad *reply);
/* The port that a REQ asks RDMA CM for; 0 for any other request. */
uint16_t connection_service_port(const struct listed_mad *request);
/* Whether it is a REJ with which the request's own sender gives up. */
bool connection_withdraws(const struct listed_mad *mad, const struct listed_mad *request);
/* Sets the conversation of a message. */
void connection_join(struct recent *connections, struct listed_mad *mad);
