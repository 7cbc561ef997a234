/* The lower part of the Problems view: all that is known about the selected finding. */
#pragma once

#include "diagnose/finding.h"
#include "ui/common/page.h"

struct evidence {	   /* all zeroes is before the first drawing */
	struct page *page; /* points into the findings, so renew it before each use */
	char id[FINDING_ID_DIGITS + 1];
	struct box box;
	bool has_focus;
};

/* The finding under the page's cursor, or NULL. Valid until the page's next step. */
const struct finding *evidence_selected_finding(const struct page *page);

bool evidence_suits(const struct page *page); /* it is an answer of `problems` */

/* Makes the page for the selection of the list. False if there is nothing to show. */
bool evidence_renew(struct evidence *evidence, struct explorer *explorer, struct page *list);
/* Draws it in the room that the list does not need, and takes that out of `box`. */
void evidence_draw(struct evidence *evidence, struct explorer *explorer, struct page *list,
		   struct box *box);
