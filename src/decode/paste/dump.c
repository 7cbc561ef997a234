#include "decode/paste/dump.h"

#include <string.h>

void
dump_add(struct dump *dump, const void *bytes, size_t size)
{
	text_add_bytes(&dump->bytes, bytes, size);
	memset(text_extend(&dump->known, size), 0xff, size);
}

void
dump_add_gap(struct dump *dump, size_t size)
{
	memset(text_extend(&dump->bytes, size), 0, size);
	memset(text_extend(&dump->known, size), 0, size);
}

void
dump_truncate(struct dump *dump, size_t size)
{
	text_truncate(&dump->bytes, size);
	text_truncate(&dump->known, size);
}

struct mark *
dump_mark(struct dump *dump, enum boundary boundary, unsigned line)
{
	struct mark mark = { dump->bytes.length, line, boundary, 1, false, dump->hint };

	/* One that has no bytes gives way, but not its boundary. */
	if (dump->marks.count && vec_last(&dump->marks)->at == mark.at) {
		dump->marks.count--;
		mark.boundary = MAX(boundary, dump->marks.items[dump->marks.count].boundary);
	}
	if (mark.hint.bare || !mark.at)
		mark.boundary = AT_START;
	dump->hint = (struct hint){ 0 };
	vec_push(&dump->marks, mark);
	return vec_last(&dump->marks);
}

void
dump_note(struct dump *dump, const char *format, ...)
{
	size_t length = dump->bytes.length;
	bool at_mark = !length || vec_last(&dump->marks)->at == length;

	vec_push(&dump->notes, (struct dump_note){ at_mark ? length : length - 1,
						   arena_arguments(&dump->arena, format) });
}

bool
dump_has_room(const struct dump *dump, uint64_t more, unsigned line, struct error *err)
{
	return (more <= PASTE_LIMIT && dump->bytes.length + more <= PASTE_LIMIT) ||
	       fail(err, ERROR_INPUT, "line %u: the dump stands for more than the limit of %d MiB",
		    line, PASTE_LIMIT >> 20);
}

void
dump_free(struct dump *dump)
{
	text_free(&dump->bytes);
	text_free(&dump->known);
	vec_free(&dump->marks);
	vec_free(&dump->notes);
	arena_free(&dump->arena);
}
