#include "base/background.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

struct child_result {
	bool ok;
	struct error err;
	size_t length;
	char bytes[];
};

/* What the parent does on exit, such as giving back the terminal, is not for the child. */
static void
leave(void)
{
	_exit(0);
}

static _Noreturn void
run_in_child(struct child_result *result, child_fn *run, void *context, size_t room)
{
	FILE *out = fmemopen(result->bytes, room, "w");

	for (int number = 1; number < SIGRTMIN; number++)
		if (signal(number, SIG_DFL) == SIG_IGN)
			signal(number, SIG_IGN);
	atexit(leave);
	if (out) {
		result->ok = run(context, out, &result->err);
		result->length = fflush(out) || ferror(out) ? room : (size_t)ftell(out);
	}
	_exit(0);
}

bool
child_work_start(struct child_work *work, child_fn *run, void *context, size_t room,
		 struct error *err)
{
	struct child_result *result = mmap(NULL, sizeof *result + room + 1, PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (result == MAP_FAILED)
		return fail(err, ERROR_SYSTEM, "there is not enough memory for that");
	error_set(&result->err, ERROR_SYSTEM,
		  "that was not finished: its process was killed, or ran out of memory");
	*work = (struct child_work){ fork(), result, room };
	if (!work->child)
		run_in_child(result, run, context, room);
	if (work->child > 0)
		return true;
	error_set(err, ERROR_SYSTEM, "cannot start a process: %s", strerror(errno));
	work->child = 0;
	child_work_free(work);
	return false;
}

bool
child_work_has_ended(struct child_work *work)
{
	if (work->child && waitpid(work->child, NULL, WNOHANG))
		work->child = 0;
	return !work->child;
}

bool
child_work_finish(struct child_work *work, struct error *err)
{
	while (work->child && waitpid(work->child, NULL, 0) < 0 && errno == EINTR)
		continue;
	work->child = 0;
	if (!work->result->ok)
		*err = work->result->err;
	return work->result->ok;
}

const char *
child_work_bytes(const struct child_work *work)
{
	return work->result->bytes;
}

size_t
child_work_length(const struct child_work *work)
{
	return work->result->length;
}

void
child_work_free(struct child_work *work)
{
	struct error unused;

	if (!work->result)
		return;
	if (work->child)
		kill(work->child, SIGKILL);
	child_work_finish(work, &unused);
	munmap(work->result, sizeof *work->result + work->room + 1);
	*work = (struct child_work){ 0 };
}

void
thread_work_start(struct thread_work *work, void *(*run)(void *context), void *context)
{
	if (pthread_create(&work->thread, NULL, run, context))
		out_of_memory();
	work->is_running = true;
}

bool
thread_work_has_ended(struct thread_work *work)
{
	if (work->is_running && !pthread_tryjoin_np(work->thread, NULL))
		work->is_running = false;
	return !work->is_running;
}

void
thread_work_finish(struct thread_work *work)
{
	if (work->is_running)
		pthread_join(work->thread, NULL);
	work->is_running = false;
}

struct abandoned_work {
	struct thread_work earlier, work;
	void (*then)(void *context);
	void *context;
};

static struct thread_work latest_abandoned; /* which waits for all before it */

static void *
finish_abandoned(void *context)
{
	struct abandoned_work *abandoned = context;

	thread_work_finish(&abandoned->work);
	abandoned->then(abandoned->context);
	thread_work_finish(&abandoned->earlier);
	free(abandoned);
	return NULL;
}

void
thread_work_abandon(struct thread_work *work, void (*then)(void *context), void *context)
{
	struct abandoned_work *abandoned = xcalloc(1, sizeof *abandoned);

	*abandoned = (struct abandoned_work){ latest_abandoned, *work, then, context };
	thread_work_start(&latest_abandoned, finish_abandoned, abandoned);
}

bool
abandoned_work_has_ended(void)
{
	return thread_work_has_ended(&latest_abandoned);
}
