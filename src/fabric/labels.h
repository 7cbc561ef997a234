/* Front-panel labels by the fixed rules of Quantum and Quantum-2 switches. */
#pragma once

#include "fabric/fabric.h"

/* Goes by what is known of the node now. A label that a file gave stays. */
void labels_apply_rule(struct fabric *fabric, struct node *node);
