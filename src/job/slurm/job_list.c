#include "job/slurm/job_list.h"

#include <ctype.h>

#include "base/natural_order.h"
#include "base/parse.h"
#include "fabric/name_match.h"

enum { ID, NUMBER, USER, STATE, START, END, HOSTS, NAME, FIELD_COUNT };
enum { LINES_BETWEEN_LOOKS_AT_CLOCK = 32 };

#define LATEST_SECOND (UINT64_C(1) << 36)
#define NO_HOSTS "None assigned"

struct job_list *
job_list_new(const char *program, const char *listing)
{
	struct job_list *list = xcalloc(1, sizeof *list);
	const char *bar = listing + strcspn(listing, "|\n");
	char *separator = xstrndup(bar, *bar == '|' ? strcspn(bar, "0123456789\n") : 0);

	list->program = program;
	list->separator = arena_string(&list->arena, *separator ? separator : "|");
	list->unread = arena_string(&list->arena, listing);
	list->holders = 1;
	free(separator);
	return list;
}

/* The name comes last, since it may hold anything. Returns how many fields there are. */
static size_t
split_fields(char *line, const char *separator, char **fields)
{
	size_t count = 0;

	for (char *end; count < NAME && (end = strstr(line, separator));) {
		*end = '\0';
		fields[count++] = trim(line);
		line = end + strlen(separator);
	}
	fields[count++] = line;
	return count;
}

/* An ID comes round again in the end, so it takes the user and the name to tell a job. */
static const struct slurm_job *
find_or_add_job(struct job_list *list, char *const *fields)
{
	struct text key = { 0 };

	text_printf(&key, "%s\n%s\n%s", fields[ID], fields[USER], fields[NAME]);

	struct slurm_job *job = text_map_get(&list->jobs, key.data, key.length);

	if (!job) {
		job = arena_alloc(&list->arena, sizeof *job);
		*job = (struct slurm_job){ fields[ID], fields[NUMBER], fields[USER], fields[NAME],
					   list->job_count++ };
		text_map_put(&list->jobs, key.data, key.length, job);
	}
	text_free(&key);
	return job;
}

/* It adds the list's latest run to the host. */
static void
add_host(void *context, const char *name, size_t length)
{
	struct job_list *list = context;
	const struct word *word = word_set_add(&list->host_names, name, length);
	struct slurm_host *host = map_get(&list->hosts, (uintptr_t)word);
	struct host_run *entry = arena_alloc(&list->arena, sizeof *entry);

	if (!host) {
		host = arena_alloc(&list->arena, sizeof *host);
		*host = (struct slurm_host){ word->text, list->hosts.count, NULL };
		map_put(&list->hosts, (uintptr_t)word, host);
	}
	*entry = (struct host_run){ *vec_last(&list->runs), host->runs };
	host->runs = entry;
}

static bool
read_time(const char *word, int64_t if_unset, int64_t *time_us)
{
	uint64_t seconds;

	*time_us = if_unset;
	if (!strcmp(word, "Unknown") || !strcmp(word, "None") || !strcmp(word, "N/A"))
		return true;
	if (!parse_number(word, LATEST_SECOND, &seconds))
		return false;
	*time_us = (int64_t)seconds * SECOND;
	return true;
}

static bool
add_run(struct job_list *list, char *const *fields, struct error *err)
{
	struct period period;

	if (!read_time(fields[START], STILL_RUNS, &period.from_us) ||
	    !read_time(fields[END], STILL_RUNS, &period.until_us))
		return fail(err, ERROR_INPUT,
			    "%s gave job %.40s the times \"%.40s\" and \"%.40s\", not seconds",
			    list->program, fields[ID], fields[START], fields[END]);
	if (period.from_us == STILL_RUNS || !*fields[HOSTS] || !strcmp(fields[HOSTS], NO_HOSTS))
		return true;
	period.until_us = MAX(period.until_us, period.from_us);

	struct slurm_run *run = arena_alloc(&list->arena, sizeof *run);

	/* "CANCELLED by 1001" */
	fields[STATE][strcspn(fields[STATE], " ")] = '\0';
	*run = (struct slurm_run){ find_or_add_job(list, fields), fields[STATE], fields[HOSTS],
				   period };
	vec_push(&list->runs, run);
	return host_list_visit(run->hosts, add_host, list) ||
	       fail(err, ERROR_INPUT, "%s gave \"%.100s\", which is no host list", list->program,
		    run->hosts);
}

static bool
read_line(struct job_list *list, char *line, struct error *err)
{
	char *fields[FIELD_COUNT];
	size_t count = split_fields(line, list->separator, fields);

	if (count == FIELD_COUNT && isdigit((unsigned char)*fields[ID])) {
		list->has_records = true;
		return add_run(list, fields, err);
	}
	/* A job's name may go on over several lines. */
	if (list->has_records || !*line)
		return true;
	return fail(err, ERROR_INPUT, "%s gave a line that is no job: \"%.100s\"", list->program,
		    line);
}

enum list_reading
job_list_read(struct job_list *list, struct time_slice slice, struct error *err)
{
	for (size_t lines = 1; list->unread; lines++) {
		if (!read_line(list, strsep(&list->unread, "\n"), err))
			return LIST_REFUSED;
		if (lines % LINES_BETWEEN_LOOKS_AT_CLOCK == 0 && slice_is_over(slice))
			return LIST_UNFINISHED;
	}
	return LIST_READ;
}

struct job_list *
job_list_hold(struct job_list *list)
{
	if (list)
		list->holders++;
	return list;
}

void
job_list_release(struct job_list *list)
{
	if (!list || --list->holders)
		return;
	vec_free(&list->runs);
	word_set_free(&list->host_names);
	map_free(&list->hosts);
	text_map_free(&list->jobs);
	arena_free(&list->arena);
	free(list);
}

const struct slurm_host *
job_list_host_of(const struct job_list *list, const struct node *node)
{
	const struct word *word = is_switch(node) ? NULL : name_match_host(&list->host_names, node);

	return word ? map_get(&list->hosts, (uintptr_t)word) : NULL;
}

static bool
has_job(const slurm_jobs *jobs, const struct slurm_job *job)
{
	vec_each (each, jobs)
		if (*each == job)
			return true;
	return false;
}

void
slurm_host_jobs(const struct slurm_host *host, struct period period, slurm_jobs *jobs)
{
	jobs->count = 0;
	for (const struct host_run *at = host->runs; at; at = at->next)
		if (periods_overlap(at->run->period, period) && !has_job(jobs, at->run->job))
			vec_push(jobs, at->run->job);
}

static int
compare_ids(const void *a, const void *b)
{
	return compare_naturally((*(const struct slurm_job *const *)a)->id,
				 (*(const struct slurm_job *const *)b)->id);
}

void
slurm_jobs_sort(slurm_jobs *jobs)
{
	vec_sort(jobs, compare_ids);
}
