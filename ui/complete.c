/* Tab at the prompt. */
#include <readline/readline.h>
#include <string.h>

#include "command/complete.h"
#include "command/options.h"
#include "ui/prompt.h"

/* Readline takes its choices one at a time, from a function without a context. */
static struct choices choices;
static size_t given;

static char *
next_choice(const char *word, int state)
{
	(void)word;
	given = state ? given : 0;
	return given < choices.words.count ? xstrdup(choices.words.items[given++]) : NULL;
}

char **
complete_word(struct explorer *explorer, const char *word, int start)
{
	char *before = start < 0 ? xstrdup("ports ") : xstrndup(rl_line_buffer, (size_t)start);
	word_list words = { 0 };

	/* An opening quote belongs to the word that is being typed. */
	if (start > 0 && strchr("'\"", before[start - 1]))
		before[start - 1] = '\0';
	split_words(before, &choices.arena, &words);
	choices.prefix = word;
	complete_arguments(&choices, explorer->fabric, words.items, words.count);
	for (size_t i = 0; !words.count && explorer_command_name(i); i++)
		choices_offer(&choices, explorer_command_name(i));
	choices.wants_files |= words.count == 1 && !strncmp(words.items[0], "write", 5);

	/* Names with spaces are quoted as file names are. A search takes them as they stand. */
	rl_filename_quote_characters = start < 0 ? "" : " ";
	rl_filename_completion_desired = !choices.wants_files && start >= 0;
	rl_completion_suppress_append = start < 0;
	rl_attempted_completion_over = !choices.wants_files;

	char **matches = choices.wants_files ? NULL : rl_completion_matches(word, next_choice);

	free(before);
	vec_free(&words);
	choices_free(&choices);
	return matches;
}
