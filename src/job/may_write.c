#include "job/may_write.h"

#include "base/file.h"

bool
job_may_write(struct job *job, const char *path, const struct file_kind *kind)
{
	if (job_option(job, "force"))
		return true;
	if (!job->on_screen || kind->is_added_to)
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
