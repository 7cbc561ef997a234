#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/replacement.h"
#include "command/complete.h"
#include "ui/batch.h"
#include "ui/loop.h"

static const struct settings *current_settings; /* for give_up() */

/* As in infiniband-diags, so that the key need not stand in the list of processes. */
static bool
ask_for_m_key(struct settings *settings, struct error *err)
{
	char *typed = getpass("M_Key: ");
	bool ok = typed && parse_number(trim(typed), UINT64_MAX, &settings->keys.m_key);

	if (typed)
		explicit_bzero(typed, strlen(typed));
	return ok || fail(err, ERROR_INPUT, "an M_Key is a number, such as 0x1234");
}

static int
show_help(struct session *session, struct invocation *call)
{
	call->arguments.count = call->options.count = 0;
	if (call->command)
		vec_push(&call->arguments, call->command->name);
	call->command = command_find("help");
	session->settings.format = FORMAT_TEXT;
	return batch_run(session, call);
}

/* For the shells' completion scripts: the last word is the one being typed. Nothing is sent. */
static enum exit_status
list_completions(const char *const *words, size_t count)
{
	struct choices choices = { .prefix = words[count - 1], .with_global_options = true };

	complete_arguments(&choices, NULL, words, count - 1);
	vec_each (word, &choices.words)
		puts(*word);

	bool wants_files = choices.wants_files;

	choices_free(&choices);
	return wants_files ? EXIT_PARTIAL : EXIT_ANSWERED;
}

static int
run(struct session *session, struct invocation *call, int argc, char **argv)
{
	struct settings *settings = &session->settings;
	struct error err;

	if (argc > 2 && !strcmp(argv[1], "--complete"))
		return list_completions((const char *const *)argv + 2, (size_t)argc - 2);

	settings->has_terminal = isatty(STDOUT_FILENO);

	size_t count = (size_t)MAX(argc - 1, 0);
	bool is_parsed = options_parse((const char *const *)argv + 1, count, settings, call, &err);

	options_hide_keys(argv + 1, count);
	if (!is_parsed || (settings->ask_for_m_key && !ask_for_m_key(settings, &err)))
		return batch_refuse(settings, &err);
	if (settings->version)
		return puts("ibscope " PACKAGE_VERSION) < 0 ? EXIT_REFUSED : EXIT_ANSWERED;
	if (settings->help)
		return show_help(session, call);
	vec_each (note, &settings->complaints.list)
		vec_push(&session->notes, *note);
	return call->command ? batch_run(session, call) : loop_run(session);
}

static void
give_up(void)
{
	fputs("ibscope: out of memory; see `ulimit -a`, and the limit of this job or container\n",
	      stderr);
	replacement_remove_unfinished();
	exit(render_out_of_memory(stdout, current_settings->format));
}

/* Else the next file that is opened would get what is printed. Writes still fail. */
static void
hold_closed_outputs(void)
{
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		int null = fcntl(fd, F_GETFD) < 0 ? open("/dev/null", O_RDONLY) : fd;

		if (null != fd && null >= 0) {
			dup2(null, fd);
			close(null);
		}
	}
}

int
main(int argc, char **argv)
{
	struct session session = { .settings = settings_default() };
	struct invocation call = { 0 };

	/* Only characters follow the locale: numbers in JSON must not. */
	setlocale(LC_CTYPE, "");
	/* A write past the limit on file sizes then fails like any other. */
	signal(SIGXFSZ, SIG_IGN);
	current_settings = &session.settings;
	on_out_of_memory = give_up;
	hold_closed_outputs();

	int status = run(&session, &call, argc, argv);

	invocation_free(&call);
	session_close(&session);
	return status;
}
