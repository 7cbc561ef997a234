#include "fabric/scope/slurm_job.h"

#include <ctype.h>

#include "base/parse.h"
#include "base/subprocess.h"

enum { SQUEUE_TIMEOUT_S = 10 };

/* Job 123 takes in the tasks of its array, 123_4, and the parts of a heterogeneous job, 123+1. */
static bool
is_part_of(const char *listed, const char *id)
{
	size_t length = strlen(id);

	return !strncmp(listed, id, length) && (!listed[length] || strchr("_+", listed[length]));
}

/* A line has the ID, the user, the hosts, and the plain number that an array's task also has. */
static void
add_hosts(struct text *hosts, char *line, const char *id)
{
	char *fields[4] = { 0 };

	for (size_t i = 0; i < COUNT(fields) && line; i++)
		fields[i] = trim(strsep(&line, "|"));
	if (fields[2] && *fields[2] &&
	    (is_part_of(fields[0], id) || (fields[3] && !strcmp(fields[3], id)))) {
		text_separate(hosts, ",");
		text_add(hosts, fields[2]);
	}
}

const char *
slurm_job_hosts(struct fabric *fabric, const char *id, struct error *err)
{
	const char *argv[] = { "squeue", "-h", "-t", "R", "-j", id, "-o", "%i|%u|%N|%A", NULL };
	char *known = map_get(&fabric->job_hosts, hash_string(id));
	struct text listing = { 0 }, hosts = { 0 };

	if (known)
		return known;
	if (!isdigit((unsigned char)*id) || id[strspn(id, "0123456789_+")]) {
		error_set(err, ERROR_INPUT,
			  "\"%.40s\" is not the ID of a Slurm job: write job:1234 or job:1234_7",
			  id);
		return NULL;
	}
	/* SQUEUE_USERS, SQUEUE_PARTITION and their kin are filters, which would hide the job. */
	if (!subprocess_read(argv, "SQUEUE_", SQUEUE_TIMEOUT_S, &listing, err)) {
		error_set(err, err->kind, "job:%.40s: %s", id, err->message);
	} else {
		for (char *rest = listing.data; rest;)
			add_hosts(&hosts, strsep(&rest, "\n"), id);
		if (hosts.length)
			map_put(&fabric->job_hosts, hash_string(id),
				known = arena_take(&fabric->arena, &hosts));
		else
			error_set(err, ERROR_INPUT, "squeue lists no running job %.40s", id);
	}
	text_free(&listing);
	return known;
}
