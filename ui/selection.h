/* Keys that start a command on what is selected. */
#pragma once

#include "ui/common/explorer.h"

void selection_ask_about(struct explorer *explorer, enum action action); /* route or impact */
void selection_acknowledge(struct explorer *explorer);

/* Pins the selected node or port for comparison, or unpins the one that is pinned. */
void selection_pin(struct explorer *explorer);
void selection_survey(struct explorer *explorer);
void selection_copy(struct explorer *explorer);
