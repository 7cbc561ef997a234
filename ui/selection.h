/* Keys that start a command on what is selected. */
#pragma once

#include "ui/explorer.h"

void ask_about_selection(struct explorer *explorer, enum action action); /* route or impact */
void ask_to_acknowledge(struct explorer *explorer);
void ask_for_scope(struct explorer *explorer);
void survey_selection(struct explorer *explorer);
void copy_selection(struct explorer *explorer);
