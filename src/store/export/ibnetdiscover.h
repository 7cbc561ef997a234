/* The topology as ibnetdiscover prints it. */
#pragma once

#include "fabric/fabric.h"

/* The local node is first, since ibsim attaches its clients there. */
void ibnetdiscover_write(struct fabric *fabric, struct text *out);
