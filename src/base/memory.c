#include "base/memory.h"

#include <stdint.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4096, LARGEST_BLOCK = 256 * 1024, ALIGNMENT = sizeof(uint64_t) };

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	uint64_t space[];
};

void (*on_out_of_memory)(void);

void
out_of_memory(void)
{
	if (on_out_of_memory)
		on_out_of_memory();
	abort();
}

void *
must_have(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *
xcalloc(size_t count, size_t size)
{
	return must_have(calloc(MAX(count, 1), MAX(size, 1)));
}

void *
xrealloc(void *old, size_t size)
{
	return must_have(realloc(old, MAX(size, 1)));
}

char *
xstrdup(const char *string)
{
	return must_have(strdup(string));
}

char *
xstrndup(const char *string, size_t length)
{
	return must_have(strndup(string, length));
}

void *
vec_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
	if (items && count < *capacity)
		return items;
	*capacity = MAX(4, count + count / 2);
	return xrealloc(items, *capacity * item_size);
}

void *
arena_room(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->blocks;

	size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!block || block->size - block->used < size) {
		size_t usual = block ? MIN(block->size * 2, LARGEST_BLOCK) : SMALLEST_BLOCK;

		block = xrealloc(NULL, sizeof *block + MAX(usual, size));
		block->next = arena->blocks;
		block->used = 0;
		block->size = MAX(usual, size);
		arena->blocks = block;
	}
	block->used += size;
	return (char *)block->space + block->used - size;
}

void *
arena_alloc(struct arena *arena, size_t size)
{
	return memset(arena_room(arena, size), 0, size);
}

void *
arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_room(arena, size);

	if (size)
		memcpy(copy, data, size);
	return copy;
}

char *
arena_string(struct arena *arena, const char *string)
{
	return arena_copy(arena, string, strlen(string) + 1);
}

char *
arena_prefix(struct arena *arena, const char *string, size_t length)
{
	length = strnlen(string, length);
	return memcpy(arena_alloc(arena, length + 1), string, length);
}

char *
arena_take(struct arena *arena, struct text *text)
{
	char *string = arena_string(arena, text_string(text));

	text_free(text);
	return string;
}

char *
arena_printf(struct arena *arena, const char *format, ...)
{
	return arena_arguments(arena, format);
}

void
arena_clear(struct arena *arena)
{
	struct arena_block *latest = arena->blocks;

	if (!latest)
		return;
	arena_free(&(struct arena){ latest->next });
	latest->next = NULL;
	latest->used = 0;
}

void
arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
}
