/* A growing buffer of bytes, always terminated so that it also serves as a string. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

struct text { /* all zeroes is empty */
	char *data;
	size_t length, capacity;
};

void text_add_decimal(struct text *text, uint64_t number);
void text_add_hex(struct text *text, uint64_t number, unsigned least_digits); /* without 0x */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));
/* Within a function that takes `format, ...`: adds what they make. */
#define text_add_arguments(text, format) \
	do { \
		va_list args_; \
		va_start(args_, format); \
		text_vprintf(text, format, args_); \
		va_end(args_); \
	} while (0)
/* Adds `separator` unless the text is empty. */
void text_separate(struct text *text, const char *separator);
void text_grow(struct text *text, size_t size); /* for text_extend() */
void text_free(struct text *text);
/* A stream that adds to the text. open_memstream() drops bytes in silence if memory runs out. */
FILE *text_stream(struct text *text);

/* Makes room for `size` more bytes and counts them in; the caller fills them. */
static inline char *
text_extend(struct text *text, size_t size)
{
	if (!text->data || text->length + size >= text->capacity)
		text_grow(text, size);

	char *room = text->data + text->length;

	text->length += size;
	room[size] = '\0';
	return room;
}

static inline void
text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	if (size)
		memcpy(text_extend(text, size), bytes, size);
}

static inline void
text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

static inline void
text_add_char(struct text *text, char c)
{
	*text_extend(text, 1) = c;
}

static inline void
text_repeat(struct text *text, char c, int times)
{
	if (times > 0)
		memset(text_extend(text, (size_t)times), c, (size_t)times);
}

static inline void
text_truncate(struct text *text, size_t length)
{
	if (length < text->length) {
		text->length = length;
		text->data[length] = '\0';
	}
}

static inline const char *
text_string(const struct text *text)
{
	return text->data ? text->data : "";
}

static inline void
text_clear(struct text *text)
{
	text_truncate(text, 0);
}

/* "" or "s", for a count. */
static inline const char *
plural(size_t count)
{
	return count == 1 ? "" : "s";
}
