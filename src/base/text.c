#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void
text_grow(struct text *text, size_t size)
{
	text->capacity = MAX(64, MAX(text->capacity * 2, text->length + size + 1));
	text->data = xrealloc(text->data, text->capacity);
}

/* These two avoid printf, which would take most of the time of decoding a capture. */
void
text_add_decimal(struct text *text, uint64_t number)
{
	enum { MOST_DIGITS = 20 }; /* of 64 bits */
	size_t count = 3;

	if (number < 10) {
		text_add_char(text, (char)('0' + number));
		return;
	}
	if (number < 100) {
		char *digits = text_extend(text, 2);

		digits[0] = (char)('0' + (unsigned)number / 10);
		digits[1] = (char)('0' + (unsigned)number % 10);
		return;
	}
	for (uint64_t bound = 1000; count < MOST_DIGITS && number >= bound; bound *= 10)
		count++;
	for (char *digits = text_extend(text, count); count--; number /= 10)
		digits[count] = (char)('0' + number % 10);
}

void
text_add_hex(struct text *text, uint64_t number, unsigned least_digits)
{
	unsigned bits = number ? 64 - (unsigned)__builtin_clzll(number) : 1;
	unsigned count = MAX((bits + 3) / 4, least_digits);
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
	text_add_arguments(text, format);
}

void
text_separate(struct text *text, const char *separator)
{
	if (text->length)
		text_add(text, separator);
}

void
text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

static ssize_t
write_to_text(void *text, const char *bytes, size_t size)
{
	text_add_bytes(text, bytes, size);
	return (ssize_t)size;
}

FILE *
text_stream(struct text *text)
{
	FILE *stream = must_have(
		fopencookie(text, "w", (cookie_io_functions_t){ .write = write_to_text }));

	/* Unbuffered, so that an exit for lack of memory does not flush into the text again. */
	setbuf(stream, NULL);
	return stream;
}
