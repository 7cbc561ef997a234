/* The pages of the Fabric view, and which of them suit the selection. */
#pragma once

#include "ui/views/node_tree.h"

/* The rows of fabric_pages. The first few are named in explorer.h. */
enum {
	PAGE_CABLE = 3,
	PAGE_NODE,
	PAGE_SWITCH,
	PAGE_COUNT = 15,
	PAGE_MAP = PAGE_COUNT - 2,
	PAGE_OVERVIEW
};

enum page_subject { SUBJECT_GROUP, SUBJECT_NODE, SUBJECT_PORT, SUBJECT_COUNT };

struct fabric_page {
	const char *title, *command;
	bool needs_switch, takes_port;
	const struct attribute *needs; /* a file without this cannot fill it; may be NULL */
};

extern const struct fabric_page fabric_pages[PAGE_COUNT];

enum page_subject fabric_pages_subject(const struct node_tree *tree);
/* Whether the page suits the selection, and the source can fill it. */
bool fabric_pages_has(const struct node_tree *tree, size_t page);
/* Adds a sentence that names the pages which the source cannot fill, as many as fit. */
void fabric_pages_add_absent(const struct node_tree *tree, int width, struct text *out);
/* The page that shows a surveyed attribute. */
size_t fabric_pages_of_attribute(const struct attribute *attribute);
/* Adds the command that fills the page. */
void fabric_pages_add_command(const struct node_tree *tree, size_t page, struct text *line);
