#include "base/background.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

struct background_result {
	bool ok;
	struct error err;
};

static bool uses_children;

void
background_use_children(void)
{
	uses_children = true;
}

static void
run_here(struct background *background, background_fn *work, void *context)
{
	FILE *out = text_stream(&background->output);

	background->result->ok = work(context, out, &background->result->err);
	fclose(out);
}

/* What the parent does on exit, such as giving back the terminal, is not for the child. */
static void
leave(void)
{
	_exit(0);
}

/* The child drops the explorer's handlers, and lets background_free() stop it. */
static void
reset_signals(void)
{
	for (int number = 1; number < SIGRTMIN; number++)
		if (signal(number, SIG_DFL) == SIG_IGN && number != SIGTERM)
			signal(number, SIG_IGN);
}

/*
 * The explorer's handlers write to a pipe that the child shares. Signals wait until the child has
 * dropped them, or one meant for the child would end the explorer.
 */
static pid_t
fork_without_handlers(void)
{
	sigset_t all, blocked;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &blocked);

	pid_t child = fork();

	if (!child) {
		reset_signals();
		sigdelset(&blocked, SIGTERM);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	return child;
}

static _Noreturn void
run_in_child(struct background *background, background_fn *work, void *context)
{
	struct background_result *result = background->result;

	uses_children = false;
	atexit(leave);
	setpgid(0, 0);

	FILE *out = must_have(fdopen(background->output_file, "w"));
	bool ok = work(context, out, &result->err);

	if (fflush(out) || ferror(out))
		ok = fail(&result->err, ERROR_SYSTEM, "cannot keep the answer: %s",
			  strerror(errno));
	result->ok = ok;
	_exit(0);
}

static void
start_child(struct background *background, background_fn *work, void *context)
{
	struct error *err = &background->result->err;

	error_set(err, ERROR_SYSTEM,
		  "that was not finished: its process was killed, or ran out of memory");
	background->output_file = memfd_create("output", MFD_CLOEXEC);

	pid_t child = background->output_file < 0 ? -1 : fork_without_handlers();

	if (!child)
		run_in_child(background, work, context);
	if (child < 0) {
		error_set(err, ERROR_SYSTEM, "cannot start a process: %s", strerror(errno));
		close(background->output_file);
		return;
	}
	/* It leads a process group, so that the programs that it runs are stopped with it. */
	setpgid(child, child);
	background->child = child;
}

void
background_start(struct background *background, background_fn *work, void *context)
{
	background->result = mmap(NULL, sizeof *background->result, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (background->result == MAP_FAILED)
		out_of_memory();
	if (uses_children)
		start_child(background, work, context);
	else
		run_here(background, work, context);
}

bool
background_has_begun(const struct background *background)
{
	return background->result;
}

static void
collect_output(struct background *background)
{
	int file = background->output_file;
	off_t size = lseek(file, 0, SEEK_END);

	if (size > 0 &&
	    pread(file, text_extend(&background->output, (size_t)size), (size_t)size, 0) != size)
		background->result->ok =
			fail(&background->result->err, ERROR_SYSTEM, "cannot read the answer back");
	close(file);
	background->child = 0;
}

bool
background_has_ended(struct background *background)
{
	if (background->child && waitpid(background->child, NULL, WNOHANG))
		collect_output(background);
	return !background->child;
}

bool
background_finish(struct background *background, struct error *err)
{
	if (background->child) {
		while (waitpid(background->child, NULL, 0) < 0 && errno == EINTR)
			continue;
		collect_output(background);
	}
	if (!background->result->ok)
		*err = background->result->err;
	return background->result->ok;
}

void
background_free(struct background *background)
{
	struct error unused;

	if (!background_has_begun(background))
		return;
	/* Not SIGKILL: a file that is being replaced is finished first, and leaves no litter. */
	if (background->child)
		kill(-background->child, SIGTERM);
	background_finish(background, &unused);
	munmap(background->result, sizeof *background->result);
	text_free(&background->output);
	*background = (struct background){ 0 };
}
