/* The topology as ibnetdiscover prints it. */
#pragma once

#include "fabric/scope/scope.h"

/* The local node is first, since ibsim attaches its clients there. */
void ibnetdiscover_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
