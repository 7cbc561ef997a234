/* The topology in other programs' formats. */
#pragma once

#include "fabric/fabric.h"

/* As ibnetdiscover prints it. The local node is first, since ibsim attaches its clients there. */
void ibnetdiscover_write(struct fabric *fabric, struct text *out);
/* For Graphviz's dot, with the switches in tiers above the hosts. */
void dot_write(struct fabric *fabric, struct text *out);
