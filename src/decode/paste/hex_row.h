/* One line of a dump: where its hex is, among the prefixes, comments and text columns. */
#pragma once

#include "decode/paste/dump.h"
#include "decode/paste/token.h"

struct hex_row {
	const char *line;
	unsigned number;
	size_t first, count;	  /* of its words, in the list */
	const struct word *words; /* the same, once the list has stopped growing */
	size_t digits;		  /* of all its words */
	bool labelled;		  /* the first word ends with a colon, so it is no data */
	bool prefixed;		  /* other text comes first, as in a log */
	bool has_tail;		  /* other text follows */
	bool may_be_prose;	  /* it may as well be the start of a sentence */
	bool has_hex_comment;	  /* what was taken for a comment looks like hex */
	const char *typo; /* the first wrong character of what seems meant as hex, or NULL */

	enum boundary boundary; /* before it */
	bool after_star;	/* rows like the one before were left out */
};

/* Returns false if the line has no hex. `previous` is the row on the line above, or NULL. */
bool row_read(struct hex_row *row, hex_word_list *words, const char *line,
	      const struct hex_row *previous);

/* Whether the line is the text beside the latest words, which a mailer moved down. */
bool is_wrapped_text_column(const char *line, const hex_word_list *words);

struct hex_rows {
	VEC(struct hex_row) rows;
	hex_word_list words;
};
