#include "job/may_write.h"

#include <unistd.h>

#include "base/replacement.h"

bool
job_may_write(struct job *job, const char *path, const struct file_kind *kind)
{
	if (job_option(job, "force"))
		return true;
	if (!job->session->owns_terminal || kind->is_added_to)
		return overwrite_check(path, kind, "--force", &job->err);
	return overwrite_check(
		path, NULL, arena_printf(&job->report.arena, "`%s! FILE`", job->call.command->name),
		&job->err);
}

bool
job_make_way(struct job *job, const char *path, const struct file_kind *kind)
{
	struct replacement empty;

	if (!job_option(job, "force") || overwrite_is_of_kind(path, kind))
		return job_may_write(job, path, kind);
	return replacement_open(&empty, path, &job->err) && replacement_commit(&empty, &job->err);
}

bool
job_may_take_output(struct job *job, const char *path, const char *what)
{
	return job->session->settings.format == FORMAT_TEXT ||
	       fail(&job->err, ERROR_INPUT, "%s takes the %s, or --json or --csv; not both", path,
		    what);
}

bool
job_may_print_binary(struct job *job, const char *path, const struct file_kind *kind)
{
	const struct session *session = job->session;

	if (!session->owns_terminal && !isatty(STDOUT_FILENO) &&
	    session->settings.format == FORMAT_TEXT)
		return true;
	return fail(&job->err, ERROR_INPUT,
		    "a %s is binary, so `%s %s` needs a pipe, without --json or --csv", kind->name,
		    job->call.command->name, path);
}
