/* One page of the MADs tab: a list, the selected MAD, and the ways from one MAD to another. */
#pragma once

#include "command/mads/mad_rows.h"
#include "ui/common/page.h"

struct mads_page { /* all zeroes has not been opened */
	struct page
		*list; /* a command's: for one MAD alone it has a tree, and perhaps only words */
	struct page *tree; /* of the MAD that is shown; NULL until there has been one */
	bool tree_has_focus;

	uint64_t shown;	      /* the number of that MAD, or 0 */
	unsigned shown_step;  /* the list's, when the tree was made */
	uint64_t hidden_pair; /* is shown in place of the selected MAD, as the filter hides it */

	bool keeps_to_conversation;
	char *filter_before; /* that; or NULL */
};

struct mad_rows *mads_page_rows(const struct mads_page *page); /* NULL unless it has a list */
/* Makes the tree that of the MAD which is to be shown, and returns that; or NULL. */
const struct listed_mad *mads_page_renew(struct mads_page *page);

void mads_page_go_to_pair(struct mads_page *page);
void mads_page_go_to_failure(struct mads_page *page);
void mads_page_toggle_conversation(struct mads_page *page);
void mads_page_free(struct mads_page *page); /* leaves all zeroes */
