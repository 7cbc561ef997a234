/* The pages of the Fabric view, and which of them suit the selection. */
#pragma once

#include "ui/views/node_tree.h"

/* The rows of fabric_pages, in their order on the screen. */
enum {
	PAGE_LINKS,
	PAGE_PORT_INFO,
	PAGE_COMPARE, /* only while something else is pinned */
	PAGE_COUNTERS,
	PAGE_CABLE,
	PAGE_NODE,
	PAGE_SWITCH,
	PAGE_LFT,
	PAGE_MFT,
	PAGE_PKEY,
	PAGE_QOS,
	PAGE_VLARB,
	PAGE_SL2VL,
	PAGE_GUIDS,
	PAGE_RFT,
	PAGE_MAP, /* from here on, they are about a group rather than a node */
	PAGE_OVERVIEW,
	PAGE_COUNT
};

enum page_subject { SUBJECT_GROUP, SUBJECT_NODE, SUBJECT_PORT, SUBJECT_COUNT };

struct fabric_page {
	const char *title, *command;
	const char *compared; /* its word for `compare --only`; NULL if a pin does not change it */
	bool needs_switch, takes_port;
	bool is_of_one_port;	       /* so on a switch's own row it shows port 0 */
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
/* Whether the page sets the selected node or port beside the pinned one. */
bool fabric_pages_compares(const struct node_tree *tree, size_t page);
/* Adds the command that fills the page. */
void fabric_pages_add_command(const struct node_tree *tree, size_t page, struct text *line);
