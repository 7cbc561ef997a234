/* What could come next on a command line, for the prompt and for the shells. */
#pragma once

#include "command/options.h"

struct choices {	    /* set `prefix`, and zero the rest */
	const char *prefix; /* what has been typed of the word */
	word_list words;
	bool wants_files;
	bool with_global_options;
	struct arena arena;
};

/* `before` holds the whole words so far. Without `fabric`, no node names are offered. */
void complete_arguments(struct choices *choices, struct fabric *fabric, const char *const *before,
			size_t count);
void choices_offer(struct choices *choices, const char *word); /* if it starts with the prefix */
void choices_free(struct choices *choices);
