/* A transport that answers from a made-up fabric, with no hardware and no other program. */
#pragma once

#include "base/clock.h"
#include "transport/transport.h"

struct transport *demo_transport_open(clock_fn *clock);
