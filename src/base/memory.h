/* Allocation. Every input has a stated limit, so running out of memory ends the program. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/text.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define NEVER_NULL __attribute__((returns_nonnull))

/* Calls `on_out_of_memory`, which says so and ends the program; without that, it aborts. */
_Noreturn void out_of_memory(void);
extern void (*on_out_of_memory)(void);

/* Returns what a library allocated, or ends the program if that is NULL. */
void *must_have(void *memory) NEVER_NULL;

void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *old, size_t size) NEVER_NULL;
char *xstrdup(const char *string) NEVER_NULL;
char *xstrndup(const char *string, size_t length) NEVER_NULL;

/* A growing array. All zeroes is empty; pushing may move the items. */
#define VEC(type) \
	struct { \
		__typeof__(type) *items; \
		size_t count, capacity; \
	}

void *vec_room(void *items, size_t count, size_t *capacity, size_t item_size) NEVER_NULL;

#define vec_push(vec, ...) \
	do { \
		__typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
		(vec)->items = \
			vec_room((vec)->items, (vec)->count, &(vec)->capacity, sizeof pushed_); \
		(vec)->items[(vec)->count++] = pushed_; \
	} while (0)

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* Declares `item` as a pointer to each element in turn. */
#define vec_each(item, vec) \
	for (__typeof__(*(vec)->items) *(item) = (vec)->items; \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* Drops the elements for which `condition`, on the pointer `item`, does not hold. */
#define vec_keep(item, vec, condition) \
	do { \
		size_t kept_ = 0; \
		vec_each (item, vec) \
			if (condition) \
				(vec)->items[kept_++] = *(item); \
		(vec)->count = kept_; \
	} while (0)

#define vec_sort(vec, compare) \
	((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

/* Gives back the room for more items. */
#define vec_fit(vec) \
	((vec)->capacity = (vec)->count, \
	 (vec)->items = xrealloc((vec)->items, (vec)->count * sizeof *(vec)->items))

#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* For qsort: -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Many allocations with one lifetime. All zeroes is empty. */
struct arena {
	struct arena_block *blocks;
};

void *arena_alloc(struct arena *arena, size_t size) NEVER_NULL; /* zeroed */
void *arena_room(struct arena *arena, size_t size) NEVER_NULL;	/* not zeroed */
void *arena_copy(struct arena *arena, const void *data, size_t size) NEVER_NULL;
char *arena_string(struct arena *arena, const char *string) NEVER_NULL;
/* The first `length` bytes, or fewer if the string ends before. */
char *arena_prefix(struct arena *arena, const char *string, size_t length) NEVER_NULL;
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2) NEVER_NULL;
char *arena_take(struct arena *arena, struct text *text) NEVER_NULL; /* and frees the text */
/* Within a function that takes `format, ...`: what they make. */
#define arena_arguments(arena, format) \
	__extension__({ \
		struct text made_ = { 0 }; \
		text_add_arguments(&made_, format); \
		arena_take(arena, &made_); \
	})
void arena_clear(struct arena *arena); /* empties it, but keeps some room to use again */
void arena_free(struct arena *arena);
