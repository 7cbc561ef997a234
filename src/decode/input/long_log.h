/* OpenSM's log, read a message at a time: it has no limit, and damage costs only its own dump. */
#pragma once

#include "decode/input/capture.h"
#include "decode/paste/paste.h"

/* A shorter one is a paste, in which a slip of the hand is worth a refusal that points to it. */
enum { LONG_LOG_SIZE = 64 << 10 };

bool is_long_log(const char *start, size_t size);

/* Takes over the stream. `name` is for messages. */
struct long_log *long_log_open(FILE *stream, const char *name, const struct paste_options *options);
/* As capture_next(). */
enum capture_step long_log_next(struct long_log *log, struct found *found, struct error *err);
void long_log_close(struct long_log *log);
