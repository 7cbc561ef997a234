/* Whether a command may write a file that exists. */
#pragma once

#include "base/overwrite.h"
#include "job/command.h"

#define FORCE_OPTION \
	{ \
		"force", 0, NULL, "replace a file of another kind, or an input", \
		{ \
			0 \
		} \
	}

/*
 * Applies overwrite_check(), unless --force is given. The prompt is stricter, and also spares a
 * file of the same kind. Only the inputs that have been opened by now are known as such.
 */
bool job_may_write(struct job *job, const char *path, const struct file_kind *kind);
/* For a kind that is added to: empties the file if it is of another kind and --force is given. */
bool job_make_way(struct job *job, const char *path, const struct file_kind *kind);
/* For a `path` that stands for standard output: fails if an answer is to be printed there too. */
bool job_may_take_output(struct job *job, const char *path, const char *what);
/* The same, and fails unless the bytes would arrive as they are. */
bool job_may_print_binary(struct job *job, const char *path, const struct file_kind *kind);
