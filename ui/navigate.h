/* Going from view to view, and back. */
#pragma once

#include "ui/common/explorer.h"

/* Does what a view has asked for. False if it ignored the action. */
bool navigate_react(struct explorer *explorer, struct reaction reaction);

void navigate_to_tab(struct explorer *explorer, enum tab tab);	  /* and forgets the way back */
void navigate_push(struct explorer *explorer, struct view *view); /* owns it, unless it is a tab */
void navigate_to_place(struct explorer *explorer, struct place place);
bool navigate_back(struct explorer *explorer); /* false if there is nowhere to go */
void navigate_close_retired(struct explorer *explorer);
void navigate_close_all(struct explorer *explorer);
