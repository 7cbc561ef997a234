#include "store/import/job_log/unwrap.h"

#include "base/memory.h"
#include "store/import/job_log/prefix.h"

/* An error's line is longer than this, and a message is wrapped into no more lines than that. */
enum { WIDEST_TERMINAL = 132, MOST_PIECES = 8 };

struct piece {
	const char *start;
	size_t width; /* as it was pasted */
	bool continues;
};

typedef VEC(struct piece) piece_list;

static bool
begins_a_message(const char *line)
{
	const char *end = line + strlen(line);
	struct job_error unused;

	return prefix_read_nccl(line, end, &unused) || prefix_read_ucx(line, end, &unused);
}

static piece_list
split(char *text)
{
	piece_list pieces = { 0 };
	unsigned room = 0;

	for (char *line; (line = strsep(&text, "\n"));) {
		struct piece piece = { line, .width = strlen(line) };

		if (line[strspn(line, " \t")] == '>')
			piece.start += strspn(line, "> \t");

		bool begins = begins_a_message(piece.start);

		piece.continues = !begins && room && *piece.start;
		if (piece.continues)
			room--;
		else if (begins || strstr(piece.start, "NET/IB"))
			room = MOST_PIECES;
		vec_push(&pieces, piece);
	}
	return pieces;
}

/* A terminal cuts every line at one column, even within a word. 0 if that was not done. */
static size_t
width_of_terminal(const piece_list *pieces)
{
	size_t widest = 0, joints = 0, full = 0;

	vec_each (piece, pieces)
		widest = MAX(widest, piece->width);
	vec_each (piece, pieces) {
		if (!piece->continues)
			continue;
		joints++;
		if (piece[-1].width == widest)
			full++;
	}
	return widest <= WIDEST_TERMINAL && 2 * full > joints ? widest : 0;
}

void
unwrap_job_messages(struct text *text)
{
	piece_list pieces = split(text->data);
	size_t width = width_of_terminal(&pieces);
	struct text joined = { 0 };

	vec_each (piece, &pieces) {
		if (!piece->continues) {
			text_add_char(&joined, '\n');
			text_add(&joined, piece->start);
		} else if (piece[-1].width == width) {
			text_add(&joined, piece->start);
		} else {
			while (joined.length && joined.data[joined.length - 1] == ' ')
				text_truncate(&joined, joined.length - 1);
			text_printf(&joined, " %s", piece->start + strspn(piece->start, " \t"));
		}
	}
	vec_free(&pieces);
	text_free(text);
	*text = joined;
}
