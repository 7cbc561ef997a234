#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

char *
text_extend(struct text *text, size_t size)
{
	if (!text->data || text->length + size >= text->capacity) {
		text->capacity = MAX(64, MAX(text->capacity * 2, text->length + size + 1));
		text->data = xrealloc(text->data, text->capacity);
	}
	text->length += size;
	text->data[text->length] = '\0';
	return text->data + text->length - size;
}

void
text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	if (size)
		memcpy(text_extend(text, size), bytes, size);
}

void
text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

void
text_add_char(struct text *text, char c)
{
	*text_extend(text, 1) = c;
}

void
text_repeat(struct text *text, char c, int times)
{
	if (times > 0)
		memset(text_extend(text, (size_t)times), c, (size_t)times);
}

/* These two avoid printf, which would take most of the time of decoding a capture. */
void
text_add_decimal(struct text *text, uint64_t number)
{
	char digits[20], *first = digits + sizeof digits;

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	text_add_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

void
text_add_hex(struct text *text, uint64_t number, unsigned least_digits)
{
	unsigned needed = number ? (67 - (unsigned)__builtin_clzll(number)) / 4 : 1;
	unsigned count = MAX(needed, least_digits);
	char *digits = text_extend(text, count);

	for (; count--; number >>= 4)
		digits[count] = "0123456789abcdef"[number & 15];
}

void
text_vprintf(struct text *text, const char *format, va_list args)
{
	char brief[256];
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(brief, sizeof brief, format, args);

	if (length >= (int)sizeof brief)
		vsnprintf(text_extend(text, (size_t)length), (size_t)length + 1, format, again);
	else if (length > 0)
		text_add_bytes(text, brief, (size_t)length);
	va_end(again);
}

void
text_printf(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vprintf(text, format, args);
	va_end(args);
}

void
text_separate(struct text *text, const char *separator)
{
	if (text->length)
		text_add(text, separator);
}

void
text_truncate(struct text *text, size_t length)
{
	if (length < text->length) {
		text->length = length;
		text->data[length] = '\0';
	}
}

void
text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}
