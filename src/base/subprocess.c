#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/parse.h"

enum { LONGEST_OUTPUT = 16 << 20, LONGEST_COMPLAINT = 300 };

typedef VEC(const char *) variable_list;

static bool
is_replaced(const char *variable, const char *const *settings)
{
	for (; *settings; settings++)
		if (!strncmp(variable, *settings, strcspn(*settings, "=") + 1))
			return true;
	return false;
}

static variable_list
make_environment(const char *dropped_prefix, const char *const *settings)
{
	variable_list variables = { 0 };

	for (char **variable = environ; *variable; variable++)
		if (!starts_with(*variable, dropped_prefix) && !is_replaced(*variable, settings))
			vec_push(&variables, *variable);
	for (; *settings; settings++)
		vec_push(&variables, *settings);
	vec_push(&variables, NULL);
	return variables;
}

/* Returns 0 or an errno. The explorer blocks signals, which the child must not inherit. */
static int
spawn(const char *const *argv, const char *const *variables, int output, int complaints,
      pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	union {
		const char *const *given;
		char *const *as_posix_wants;
	} words = { argv }, environment = { variables };

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);

	int failure = posix_spawnp(child, argv[0], &actions, &attributes, words.as_posix_wants,
				   environment.as_posix_wants);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

/* Reads both pipes to their ends. False if the time or the room ran out first. */
static bool
drain(struct pollfd pipes[2], struct text *const texts[2], int64_t ends_us)
{
	char bytes[4096];

	while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
		int64_t left_ms = (ends_us - system_clock()) / MILLISECOND;

		if (left_ms <= 0 || texts[0]->length + texts[1]->length > LONGEST_OUTPUT)
			return false;
		if (poll(pipes, 2, (int)left_ms) <= 0)
			continue;
		for (size_t i = 0; i < 2; i++) {
			if (!pipes[i].revents)
				continue;

			ssize_t size = read(pipes[i].fd, bytes, sizeof bytes);

			if (size > 0)
				text_add_bytes(texts[i], bytes, (size_t)size);
			else
				pipes[i].fd = -1;
		}
	}
	return true;
}

static bool
await_child(const char *name, pid_t child, struct pollfd pipes[2], int timeout_s, struct text *out,
	    struct error *err)
{
	struct text complaint = { 0 };
	bool ended = drain(pipes, (struct text *const[]){ out, &complaint },
			   system_clock() + timeout_s * SECOND);
	const char *reason = complaint.length ? complaint.data : "it gave no reason";
	int status = 0;

	if (!ended)
		kill(child, SIGKILL);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	if (!ended)
		error_set(err, ERROR_SYSTEM, "%s did not finish within %d s and 16 MiB", name,
			  timeout_s);
	else if (status)
		error_set(err, ERROR_SYSTEM, "%s failed: %.*s", name,
			  (int)MIN(strcspn(reason, "\n"), LONGEST_COMPLAINT), reason);
	text_free(&complaint);
	return ended && !status;
}

bool
subprocess_read(const char *const *argv, const char *dropped_prefix, const char *const *settings,
		int timeout_s, struct text *out, struct error *err)
{
	int output[2] = { -1, -1 }, complaints[2] = { -1, -1 };
	pid_t child = 0;
	variable_list variables = make_environment(dropped_prefix, settings);
	int failure;

	if (pipe2(output, O_CLOEXEC) || pipe2(complaints, O_CLOEXEC))
		failure = errno;
	else
		failure = spawn(argv, variables.items, output[1], complaints[1], &child);
	vec_free(&variables);

	struct pollfd pipes[] = { { output[0], POLLIN, 0 }, { complaints[0], POLLIN, 0 } };

	close(output[1]);
	close(complaints[1]);

	bool ok = !failure && await_child(argv[0], child, pipes, timeout_s, out, err);

	if (failure)
		error_set(err, ERROR_SYSTEM, "cannot run %s: %s", argv[0], strerror(failure));
	close(output[0]);
	close(complaints[0]);
	return ok;
}
