/* Trees as JSON. A capture has millions of fields, so these are spelled out and never built. */
#pragma once

#include "print/report.h"

/* Adds the object of a field or a remark. */
void json_tree_add_item(struct text *out, const struct tree *tree, const struct item *item);
/* Writes the object of a MAD. `buffer` is for its own use. */
void json_tree_write(FILE *out, const struct tree *tree, struct tree_form form,
		     struct text *buffer);
