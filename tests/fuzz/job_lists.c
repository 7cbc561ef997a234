/* What squeue and sacct print. */
#include "job/named_jobs.h"
#include "tests/fuzz/fuzzer.h"

void
fuzz_job_list(const uint8_t *data, size_t size)
{
	char *listing = xstrndup(size ? (const char *)data : "", size);
	struct job_list *list = job_list_new("sacct", listing);
	struct error err = { 0 };
	struct text names = { 0 };
	slurm_jobs jobs = { 0 };

	if (job_list_read(list, (struct time_slice){ INT64_MAX }, &err) == LIST_REFUSED)
		require(err.message[0], "a failure has no reason");
	vec_each (run, &list->runs) {
		require((*run)->job->index < list->job_count, "a job is not counted");
		require((*run)->period.from_us <= (*run)->period.until_us, "a run ends too soon");
		vec_push(&jobs, (*run)->job);
	}
	slurm_jobs_sort(&jobs);
	add_job_names(&names, &jobs, size % 4);
	text_free(&names);
	vec_free(&jobs);
	job_list_release(list);
	free(listing);
}
