#include "ui/batch.h"

#include <errno.h>
#include <langinfo.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command/mads/trace.h"
#include "job/table_options.h"

enum { LONGEST_WAIT_MS = 100 };
#define PROGRESS_AFTER_US (400 * MILLISECOND)
#define PROGRESS_EVERY_US (100 * MILLISECOND)

struct batch {
	struct job *job;
	struct printer printer;
	struct table_query query;
	bool shows_progress, progress_on_screen;
	int64_t progress_due_us;
	size_t notes_shown;
	uint64_t traced; /* how many entries --trace has printed */
};

static volatile sig_atomic_t is_signalled;

enum charset
batch_charset(const struct settings *settings)
{
	return !settings->ascii && !strcmp(nl_langinfo(CODESET), "UTF-8") ? CHARSET_TERMINAL
									  : CHARSET_ASCII;
}

bool
batch_wants_color(const struct settings *settings, int descriptor)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");

	if (settings->color != COLOR_AUTO)
		return settings->color == COLOR_ALWAYS;
	return isatty(descriptor) && !(no_color && *no_color) && term && strcmp(term, "dumb");
}

void
batch_complain(const struct settings *settings, const char *message)
{
	struct text line = { 0 };

	escape_text(&line, message, batch_charset(settings));
	fprintf(stderr, "ibscope: %s\n", text_string(&line));
	text_free(&line);
}

static void
clear_progress(struct batch *batch)
{
	if (batch->progress_on_screen)
		fputs("\r\033[K", stderr);
	batch->progress_on_screen = false;
}

static void
show_progress(struct batch *batch)
{
	struct text words = { 0 }, line = { 0 };

	if (!batch->shows_progress || system_clock() < batch->progress_due_us)
		return;
	job_describe_progress(batch->job, &words);
	escape_text(&line, text_string(&words), CHARSET_ASCII);
	fprintf(stderr, "\r\033[K%.70s", text_string(&line));
	batch->progress_on_screen = true;
	batch->progress_due_us = system_clock() + PROGRESS_EVERY_US;
	text_free(&words);
	text_free(&line);
}

static void
show_session_notes(struct batch *batch)
{
	const struct session *session = batch->job->session;

	while (batch->notes_shown < session->notes.count) {
		clear_progress(batch);
		batch_complain(&session->settings, session->notes.items[batch->notes_shown++]);
	}
}

static void
show_trace(struct batch *batch)
{
	const struct session *session = batch->job->session;
	struct text words = { 0 }, lines = { 0 };

	if (!session->settings.trace)
		return;
	if (batch->traced < trace_oldest(session->trace)) {
		text_printf(&lines, "(%llu entries came too fast to be printed)\n",
			    (unsigned long long)(trace_oldest(session->trace) - batch->traced));
		batch->traced = trace_oldest(session->trace);
	}
	for (; batch->traced < session->trace->total; text_add_char(&lines, '\n')) {
		text_clear(&words);
		trace_describe(&words, trace_get(session->trace, batch->traced++), session);
		escape_text(&lines, words.data, batch_charset(&session->settings));
	}
	fputs(text_string(&lines), stderr);
	text_free(&words);
	text_free(&lines);
}

/* Until every reply is in, or the time that the job asked for has come. */
static void
await(struct batch *batch)
{
	const struct job *job = batch->job;

	for (;;) {
		bool idle = ask_is_idle(job->fabric);
		int64_t left_us = job->wake_at_us ? job->wake_at_us - system_clock()
				  : idle	  ? 0
						  : LONGEST_WAIT_MS * MILLISECOND;
		int wait_ms = (int)MIN((left_us + 999) / 1000, LONGEST_WAIT_MS);

		if (left_us <= 0 || is_signalled)
			return;
		if (idle)
			usleep((useconds_t)wait_ms * 1000);
		else
			ask_pump(job->fabric, wait_ms);
		show_trace(batch);
		show_progress(batch);
	}
}

/* A command that writes a file until it is stopped goes on, even if nobody reads its log. */
static bool
print(struct batch *batch)
{
	struct job *job = batch->job;

	clear_progress(batch);

	bool ok = render_report(&batch->printer, &job->report, &job->err);
	bool is_lost = fflush(stdout) || ferror(stdout);
	bool goes_on = job->call.command->writes_file && job->call.command->stops_on_signal;

	if (is_lost && !goes_on)
		return fail(&job->err, ERROR_SYSTEM, "cannot write the answer: %s",
			    strerror(errno));
	return ok;
}

/* A mistyped field must not cost an hour of watching. */
static bool
check_query_early(struct batch *batch)
{
	struct job *job = batch->job;

	return !job->report.is_outline || table_query_is_empty(&batch->query) ||
	       table_query_check(&batch->query, &job->report, FOR_EVERYONE, &job->err);
}

static void
note_signal(int number)
{
	(void)number;
	is_signalled = true;
}

/* Under nohup, a hang-up stays ignored. */
static void
catch_signals(const struct command *command, int flags)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = flags }, old;

	if (!command->stops_on_signal)
		return;
	for (size_t i = 0; i < COUNT(stops); i++)
		if (stops[i] != SIGHUP ||
		    (!sigaction(SIGHUP, NULL, &old) && old.sa_handler != SIG_IGN))
			sigaction(stops[i], &action, NULL);
	if (command->writes_file)
		signal(SIGPIPE, SIG_IGN);
}

static enum run
finish(struct batch *batch)
{
	struct job *job = batch->job;

	/* The first step opens the files. A signal may end its wait for a pipe, but no later write.
	 */
	catch_signals(job->call.command, 0);
	for (bool is_first = true;; is_first = false) {
		job->must_stop = is_signalled;

		enum run result = job_step(job);

		if (is_first)
			catch_signals(job->call.command, SA_RESTART);
		show_trace(batch);
		show_session_notes(batch);
		if (result == RUN_DONE)
			return result;
		if ((job->report.is_part && !print(batch)) || result == RUN_FAILED)
			return RUN_FAILED;
		if (!check_query_early(batch))
			return RUN_FAILED;
		if (result == RUN_WAITING)
			await(batch);
		show_progress(batch);
	}
}

static struct printer
printer_for(const struct settings *settings)
{
	struct winsize size = { 0 };

	if (isatty(STDOUT_FILENO))
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct printer){ stdout, settings->format, batch_charset(settings),
				 batch_wants_color(settings, STDOUT_FILENO), .width = size.ws_col };
}

int
batch_refuse(const struct settings *settings, const struct error *err)
{
	struct printer printer = printer_for(settings);

	batch_complain(settings, err->message);
	return render_failure(&printer, err);
}

int
batch_run(struct session *session, struct invocation *call)
{
	const struct settings *settings = &session->settings;
	struct batch batch = { .job = job_new(session, call),
			       .printer = printer_for(settings),
			       .shows_progress = isatty(STDERR_FILENO) && !settings->trace,
			       .progress_due_us = system_clock() + PROGRESS_AFTER_US };
	struct job *job = batch.job;

	if (settings->trace && !session->trace)
		session->trace = xcalloc(1, sizeof *session->trace);

	batch.query.sorts_short_names = settings->format == FORMAT_TEXT;
	batch.printer.query = &batch.query;
	batch.printer.folds = !job_option(job, "all");

	bool ok = table_options_read(&job->call, &batch.query, &job->err) &&
		  finish(&batch) == RUN_DONE;

	ok = ok && print(&batch);
	clear_progress(&batch);
	if (settings->format == FORMAT_CSV)
		vec_each (note, &job->report.notes_beside_csv)
			batch_complain(settings, *note);
	vec_each (note, &job->report.notes)
		batch_complain(settings, *note);
	if (!ok)
		batch_complain(settings, job->err.message);

	int status = ok ? render_status(settings->format, &job->report)
			: render_failure(&batch.printer, &job->err);

	job_free(job);
	table_query_free(&batch.query);
	return status;
}
