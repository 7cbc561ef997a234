/* Work in a child process. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/background.h"
#include "tests/unit/suite.h"

static int signal_pipe[2];

/* As the explorer's handler does. A child shares the pipe. */
static void
tell_main_loop(int number)
{
	char byte = (char)number;

	if (write(signal_pipe[1], &byte, 1) < 0)
		_exit(1);
}

static void
stop_at_once(void)
{
	raise(SIGTERM);
}

static bool
succeed(void *context, FILE *out, struct error *err)
{
	(void)context;
	(void)out;
	(void)err;
	return true;
}

static void
stopping_a_child_that_has_just_begun_does_not_stop_the_parent(void **state)
{
	struct background background = { 0 };
	struct error err;
	char byte;

	(void)state;
	assert_int_equal(pipe(signal_pipe), 0);
	signal(SIGTERM, tell_main_loop);
	pthread_atfork(NULL, NULL, stop_at_once);
	background_use_children();
	background_start(&background, succeed, NULL);

	bool has_finished = background_finish(&background, &err);

	background_free(&background);
	close(signal_pipe[1]);
	assert_int_equal(read(signal_pipe[0], &byte, 1), 0);
	assert_false(has_finished);
}

SUITE(background, cmocka_unit_test(stopping_a_child_that_has_just_begun_does_not_stop_the_parent))
