/* Values as the bytes that work in the background hands back. Both ends are the same program. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define pack_value(out, value) fwrite(&(value), sizeof(value), 1, (out))
#define unpack_value(at, value) unpack_bytes((at), &(value), sizeof(value))

static inline void
unpack_bytes(const char **at, void *value, size_t size)
{
	memcpy(value, *at, size);
	*at += size;
}

/* It may be NULL. */
static inline void
pack_string(FILE *out, const char *string)
{
	bool is_present = string;

	pack_value(out, is_present);
	if (is_present)
		fwrite(string, strlen(string) + 1, 1, out);
}

/* The string stays where it is. */
static inline const char *
unpack_string(const char **at)
{
	bool is_present;

	unpack_value(at, is_present);
	if (!is_present)
		return NULL;

	const char *string = *at;

	*at += strlen(string) + 1;
	return string;
}
