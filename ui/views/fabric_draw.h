/* Laying out the Fabric view. */
#pragma once

#include "ui/common/view.h"

void fabric_draw(struct view *view, struct box box);
