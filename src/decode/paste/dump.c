#include "decode/paste/dump.h"

#include "decode/frame.h"

void
dump_add(struct dump *dump, const void *bytes, size_t size)
{
	if (bytes)
		text_add_bytes(&dump->bytes, bytes, size);
	else
		text_repeat(&dump->bytes, 0, (int)size);
	memset(text_extend(&dump->known, size), bytes ? 0xff : 0, size);
}

void
dump_add_number(struct dump *dump, uint64_t number, size_t size)
{
	while (size--)
		dump_add(dump, &(uint8_t){ (uint8_t)(number >> 8 * size) }, 1);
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
	struct mark mark = { dump->bytes.length, line, boundary, 1, false, .hint = dump->hint };

	/* A mark with no bytes after it is replaced, and the stronger boundary is kept. */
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
dump_has_room(struct dump *dump, uint64_t more, const char *at)
{
	if (!dump->refused && (more > PASTE_LIMIT || dump->bytes.length + more > PASTE_LIMIT)) {
		dump->damage = (struct damage){ TOO_LARGE, at };
		dump->refused = true;
	}
	return !dump->refused;
}

void
dump_damage(struct dump *dump, enum damage_kind kind, const char *at)
{
	if (kind > dump->block_damage.kind)
		dump->block_damage = (struct damage){ kind, at };
}

void
dump_end_block(struct dump *dump, size_t start, bool has_full_rows)
{
	size_t size = dump->bytes.length - start, rival;
	struct frame frame;

	if (dump->block_damage.kind == SOUND || dump->refused)
		return;
	dump->refused = has_full_rows || (size >= MAD_HEADER_SIZE &&
					  frame_find(&frame, (uint8_t *)dump->bytes.data + start,
						     size, &rival) >= LIKELY);
	if (dump->refused || size >= dump->damaged_size) {
		dump->damage = dump->block_damage;
		dump->damaged_size = size + 1;
	}
	dump->block_damage.kind = SOUND;
	dump_truncate(dump, start);
	while (dump->marks.count && vec_last(&dump->marks)->at >= start)
		dump->marks.count--;
	while (dump->notes.count && vec_last(&dump->notes)->at >= start)
		dump->notes.count--;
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
