/* Command lines, from the shell and from the prompt. */
#pragma once

#include "command/table.h"

/* Ends with a NULL name. One without help is left out of the usage. */
extern const struct command_option global_options[];

typedef VEC(const char *) word_list;

/*
 * `words` holds no program name. With `settings`, global options are taken, over those of
 * ibdiag.conf, and the command may be missing. Free `call` whether or not it fails.
 */
bool options_parse(const char *const *words, size_t count, struct settings *settings,
		   struct invocation *call, struct error *err);
/* Overwrites the keys in the program's own arguments, which `ps` shows to every user. */
void options_hide_keys(char **words, size_t count);

/* Splits at spaces, with quotes and backslashes as in a shell. False if a quote is left open. */
bool split_words(const char *line, struct arena *arena, word_list *words);
/* Adds `word` so that split_words(), or a shell, gives it back. */
void quote_word(struct text *out, const char *word);

bool options_parse_line(const char *line, struct invocation *call, struct error *err);
