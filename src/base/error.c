#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void
error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
	char message[sizeof err->message];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	memcpy(err->message, message, strlen(message) + 1);
	err->kind = kind;
}
