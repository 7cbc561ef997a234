/* The subnet managers: the ports that claim one, and what each says of itself. */
#pragma once

#include "live/ask.h"

/* Adds the end ports that have IsSM set. False if no port's capabilities are known. */
bool managers_find(const struct fabric *fabric, port_list *ports);
void managers_want(struct fabric *fabric, const port_list *ports, struct need *need);

/* A field of its SMInfo; -1 if that is unknown, or the latest try failed. */
int64_t manager_field(const struct port *port, unsigned bit, unsigned width);
/* "got no reply" and so on, or NULL. */
const char *manager_failure(const struct port *port);
/* Of the port that set ours up: whether it is known to have no SM now. */
bool manager_has_stopped(const struct port *port);
