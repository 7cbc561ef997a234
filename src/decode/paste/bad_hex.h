/*
 * Telling damaged hex from text. A typo that passed for text would drop a word, and shift every
 * field after it in silence. The first three return the first wrong character, or NULL.
 */
#pragma once

#include "decode/paste/hex_row.h"

enum { ENOUGH_TOKENS = 3 };

/* A token that is hex but for one character, or for half of them if it has `usual_length`. */
const char *bad_hex_in(const struct token *token, size_t usual_length);
/* In the token before the first word of a row, which would otherwise pass for a prefix. */
const char *bad_hex_before(const char *line, struct token before, const struct word *word);
/* An escape of quoted-printable or HTML in a dump, which would pass for the start of a comment. */
const char *bad_hex_escape(const char *text);

/* Whether a line next to `row` has a typo among words in the same columns. The row takes it on. */
bool bad_hex_beside(const char *line, struct hex_row *row, const hex_word_list *words);
/* Whether the line has a long word with a typo, which then makes a row alone. */
bool bad_long_word(const char *line, struct hex_row *row, hex_word_list *words);

/* How many hex words follow, up to ENOUGH_TOKENS. They must have `length` digits unless it is 0. */
size_t hex_tokens_after(struct token token, size_t length);
