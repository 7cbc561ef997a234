/* Failures as values: the caller chooses between the status line and standard error. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum error_kind {
	ERROR_INPUT,	   /* bad usage or bad data */
	ERROR_CUT_SHORT,   /* a gzipped file ends early; what came before that has been read */
	ERROR_NOT_FOUND,   /* no known node is meant by a word */
	ERROR_NOT_IN_FILE, /* the saved fabric lacks what is asked for */
	ERROR_SYSTEM,	   /* a file or device refused */
	ERROR_NO_ADAPTER,  /* this machine has no InfiniBand port at all */
	ERROR_NO_REPLY,	   /* the fabric did not answer */
};

struct error {
	enum error_kind kind;
	char message[1024]; /* one line; may quote untrusted bytes, so escape it to show it */
};

/* The arguments may point into err->message, to add context to an earlier failure. */
void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);

/* Records the failure and yields false. A macro, so that the analyser sees the false. */
#define fail(...) (error_set(__VA_ARGS__), false)
