/* A line of a paste, cut at its separators, and the hex words in the pieces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define JOINTS ":-._" /* what may join the words of one token */
#define DECIMAL_DIGITS "0123456789"
#define HEX_TEXT "0123456789abcdefABCDEFx,: \t"

struct word {
	const char *digits;
	uint32_t length;
	bool has_0x;
};

typedef VEC(struct word) hex_word_list;

struct token {
	const char *start, *end;
	unsigned gap; /* the white space before it */
};

enum token_kind { TOKEN_OTHER, TOKEN_HEX, TOKEN_LABEL };

/* The start is NULL at the end of the line. */
struct token token_after(const char *at);
/* Adds the token's words, if it is hex: one, or several that are joined as in 01:81:01:81. */
enum token_kind read_token(const struct token *token, hex_word_list *words);

const char *word_start(const struct word *word); /* with its 0x */
const char *skip_0x(const char *at);
const char *skip_hex(const char *at);
