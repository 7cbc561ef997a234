/*
 * Telling damaged hex from text. A typo that passed for text would drop a word, and shift every
 * field after it in silence. Each of these returns the first wrong character, or NULL.
 */
#pragma once

#include "decode/paste/hex_row.h"

enum { ENOUGH_TOKENS = 3 };

/* A token that is hex but for one character, or for half of them if it has `usual_length`. */
const char *bad_hex_in(const struct token *token, size_t usual_length);
/* In the token before the first word of a row, which would otherwise pass for a prefix. */
const char *bad_hex_before(const char *line, struct token before, const struct word *word);
/* In a line that has its words in the same columns as a row next to it. */
const char *bad_hex_beside(const char *line, const struct hex_row *row, const hex_word_list *words);
const char *bad_hex_in_long_word(const char *line);

/* How many hex words follow, up to ENOUGH_TOKENS. They must have `length` digits unless it is 0. */
size_t hex_tokens_after(struct token token, size_t length);

/* Fails with the line and column. */
bool bad_hex_fail(struct error *err, unsigned number, const char *line, const char *typo);
