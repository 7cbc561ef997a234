/* What keys, clicks and pastes do, where the view has no use of its own for them. */
#pragma once

#include "ui/common/explorer.h"

void actions_take(struct explorer *explorer, const struct input_event *event);
