#include "command/watch/record_start.h"

#include "base/units.h"

#define NEXT_TRY_US (250 * MILLISECOND)

#define tell(job, ...) \
	vec_push(&(job)->session->notes, arena_printf(&(job)->session->settings.arena, __VA_ARGS__))

static enum run
wait_out(struct record_start *start, struct job *job, const struct error *obstacle)
{
	if (job->must_stop || system_clock() >= start->give_up_us)
		return job_fail(job, obstacle->kind, "%s, so nothing was recorded",
				obstacle->message);
	if (strcmp(start->told.message, obstacle->message))
		tell(job, "%s; waiting", obstacle->message);
	start->told = *obstacle;
	job->wake_at_us = MIN(job->wake_at_us, start->give_up_us);
	snprintf(job->progress, sizeof job->progress, "waiting");
	return RUN_WAITING;
}

static enum run
find_fabric(struct record_start *start, struct job *job)
{
	enum run result = port_search_step(&start->search, job);

	if (result == RUN_WAITING && !start->search.is_trying)
		return wait_out(start, job, &start->search.obstacle);
	if (result == RUN_WAITING && job->must_stop)
		return job_fail(
			job, ERROR_NO_REPLY,
			"stopped before the fabric had been discovered, so nothing was recorded");
	start->has_fabric = result == RUN_DONE;
	return result;
}

static void
tell_limit(struct job *job, const struct size_limit *limit, const char *path)
{
	if (limit->bytes == NO_SIZE_LIMIT)
		tell(job, "%s remembers no size limit, so it grows until --keep gives it one",
		     path);
	else if (limit->size_before > limit->bytes && limit->size < limit->size_before)
		tell(job, "cut %s from %s to %s to fit --keep, oldest traffic first", path,
		     format_bytes((double)limit->size_before).text,
		     format_bytes((double)limit->size).text);
}

static enum run
prepare_file(struct record_start *start, struct live_file *file, struct job *job)
{
	struct error obstacle;

	if (!size_limit_apply(&start->limit, file, &job->err)) {
		if (file->db->cause != SQLITE_BUSY)
			return RUN_FAILED;
		error_set(&obstacle, ERROR_SYSTEM, "another program holds %s open", file->db->path);
		job->wake_at_us = system_clock() + NEXT_TRY_US;
		return wait_out(start, job, &obstacle);
	}
	if (start->limit.is_applied) {
		tell_limit(job, &start->limit, file->db->path);
		return RUN_DONE;
	}
	if (job->must_stop)
		return job_fail(job, ERROR_NO_REPLY,
				"stopped while %s was being cut, so nothing was recorded",
				file->db->path);
	snprintf(job->progress, sizeof job->progress, "cutting to --keep: now %s",
		 format_bytes((double)start->limit.size).text);
	return RUN_BUSY;
}

enum run
record_start_step(struct record_start *start, struct live_file *file, struct job *job)
{
	if (!live_file_check(file, &job->err))
		return RUN_FAILED;

	enum run result = start->has_fabric ? RUN_DONE : find_fabric(start, job);

	return result == RUN_DONE ? prepare_file(start, file, job) : result;
}
