/* Long work that cannot be cut into slices, done while keys are answered. Neither kind waits. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

/* A child process does it, so it sees the model as it stood, and cannot change it. */
struct child_work { /* all zeroes has not begun */
	pid_t child;
	struct child_result *result;
	size_t room;
};

/* `out` leads to child_work_bytes(), which have one address in both processes. */
typedef bool child_fn(void *context, FILE *out, struct error *err);

bool child_work_start(struct child_work *work, child_fn *run, void *context, size_t room,
		      struct error *err);
bool child_work_has_ended(struct child_work *work);
/* Waits for the end. False if the work failed. */
bool child_work_finish(struct child_work *work, struct error *err);
const char *child_work_bytes(const struct child_work *work);
size_t child_work_length(const struct child_work *work); /* at most the room */
void child_work_free(struct child_work *work);		 /* kills a child that has not ended */

/* A thread does it, so it may touch only what nothing else does meanwhile. */
struct thread_work { /* all zeroes is idle */
	pthread_t thread;
	bool is_running;
};

void thread_work_start(struct thread_work *work, void *(*run)(void *context), void *context);
bool thread_work_has_ended(struct thread_work *work);
void thread_work_finish(struct thread_work *work);
/* In place of waiting for it: another thread calls `then` when it has ended. */
void thread_work_abandon(struct thread_work *work, void (*then)(void *context), void *context);
bool abandoned_work_has_ended(void); /* until then, what it may read must not be freed */
