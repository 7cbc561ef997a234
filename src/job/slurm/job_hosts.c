#include "job/slurm/job_hosts.h"

#include <ctype.h>

#include "base/parse.h"
#include "base/subprocess.h"
#include "job/slurm/slurm.h"

/* The fields of SQUEUE_FORMAT. An array's task has a plain number as well as its ID. */
#define SQUEUE_FORMAT "%i|%u|%N|%A"
enum { FIELD_ID, FIELD_USER, FIELD_HOSTS, FIELD_NUMBER, FIELD_COUNT };

static bool
is_job_id(const char *word)
{
	return isdigit((unsigned char)*word) && !word[strspn(word, "0123456789_+")];
}

/* Job 123 takes in the tasks of its array, 123_4, and the parts of a heterogeneous job, 123+1. */
static bool
is_part_of(const char *listed, const char *id)
{
	size_t length = strlen(id);

	return !strncmp(listed, id, length) && (!listed[length] || strchr("_+", listed[length]));
}

static void
add_hosts(struct text *hosts, char *line, const char *id)
{
	const char *fields[FIELD_COUNT];

	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields[i] = line ? trim(strsep(&line, "|")) : "";
	if (!*fields[FIELD_HOSTS])
		return;
	if (is_part_of(fields[FIELD_ID], id) || !strcmp(fields[FIELD_NUMBER], id)) {
		text_separate(hosts, ",");
		text_add(hosts, fields[FIELD_HOSTS]);
	}
}

static bool
write_hosts(void *context, FILE *out, struct error *err)
{
	const char *id = context;
	const char *argv[] = { "squeue", "-h", "-t", "R", "-j", id, "-o", SQUEUE_FORMAT, NULL };
	struct text listing = { 0 }, hosts = { 0 };
	/* SQUEUE_USERS, SQUEUE_PARTITION and their kin are filters, which would hide the job. */
	bool ok = subprocess_read(argv, "SQUEUE_", SLURM_TIMEOUT_S, &listing, err);

	for (char *rest = listing.data; ok && rest;)
		add_hosts(&hosts, strsep(&rest, "\n"), id);
	if (!ok)
		error_set(err, err->kind, "job:%.40s: %s", id, err->message);
	else if (!hosts.length)
		ok = fail(err, ERROR_INPUT, "squeue lists no running job %.40s", id);
	fputs(text_string(&hosts), out);
	text_free(&listing);
	text_free(&hosts);
	return ok;
}

const char *
slurm_job_hosts(void *slurm, const char *id, struct error *err)
{
	if (is_job_id(id))
		return slurm_ask(slurm, write_hosts, id, err);
	error_set(err, ERROR_INPUT,
		  "\"%.40s\" is not the ID of a Slurm job: write job:1234 or job:1234_7", id);
	return NULL;
}
