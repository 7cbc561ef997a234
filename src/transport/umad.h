/* The transport over a real port, through libibumad. */
#pragma once

#include "transport/transport.h"

/* `device` may be NULL and `number` 0 or less, for the best port there is. NULL on failure. */
struct transport *umad_transport_open(const char *device, int number, struct error *err);
