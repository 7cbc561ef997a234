#include "command/diagnose/finding_jobs.h"

#include "diagnose/jams/jam.h"

enum { MOST_JAMS_TOLD = 3, MOST_JAMS_TRIED = 20, MOST_JOBS_IN_HEADLINE = 2 };

struct jam_jobs {
	struct job_set root, held;
	slurm_jobs others; /* those that are held up, and not at the root themselves */
	bool held_is_guessed;
};

/* A jam is of the moment shown, even where other findings are of a span. */
static struct jam_jobs
jobs_of_jam(const struct named_jobs *named, const struct jam *jam)
{
	struct period moment = { named->period.until_us, named->period.until_us };
	struct jam_jobs jobs = { named_jobs_set(named, moment),
				 .held = named_jobs_set(named, moment),
				 .held_is_guessed = jam->hosts_are_guessed };

	job_set_add_ports(&jobs.root, &jam->root_hosts);
	job_set_add_ports(&jobs.held, &jam->held_hosts);
	slurm_jobs_sort(&jobs.root.jobs);
	slurm_jobs_sort(&jobs.held.jobs);
	vec_each (job, &jobs.held.jobs)
		if (!job_set_has(&jobs.root, *job))
			vec_push(&jobs.others, *job);
	return jobs;
}

static void
free_jam_jobs(struct jam_jobs *jobs)
{
	job_set_free(&jobs->root);
	job_set_free(&jobs->held);
	vec_free(&jobs->others);
}

static void
tell_jam(struct text *out, const struct jam_jobs *jobs, size_t most)
{
	if (!jobs->root.jobs.count && !jobs->held.jobs.count)
		return;
	text_separate(out, " ");
	if (jobs->root.jobs.count) {
		text_add(out, "At its root: ");
		add_job_names(out, &jobs->root.jobs, most);
		text_add(out, ".");
	} else {
		text_add(out, "No job runs at its root.");
	}
	if (jobs->others.count) {
		text_add(out, jobs->held_is_guessed ? " Perhaps held up: " : " Held up: ");
		add_job_names(out, &jobs->others, most);
		text_add(out, jobs->root.jobs.count ? "." : ", which may also be what fills it.");
	}
	add_sharing_sentence(out, jobs->root.shared ? &jobs->root : &jobs->held);
}

static struct job_set
jobs_at_ends(const struct named_jobs *named, const struct finding *finding)
{
	struct job_set set = named_jobs_set(named, named->period);

	vec_each (end, &finding->ends)
		job_set_add_place(&set, end->node, end->port);
	slurm_jobs_sort(&set.jobs);
	return set;
}

void
finding_tell_jobs(struct text *out, const struct named_jobs *named, const struct finding *finding,
		  size_t most)
{
	if (finding->jam) {
		struct jam_jobs jobs = jobs_of_jam(named, finding->jam);

		tell_jam(out, &jobs, most);
		free_jam_jobs(&jobs);
	} else if (finding->severity != SEVERITY_NOTE) {
		struct job_set set = jobs_at_ends(named, finding);

		add_jobs_sentence(out, &set, most);
		if (!set.is_by_cabling && finding_words[finding->kind].in_counters)
			add_sharing_sentence(out, &set);
		job_set_free(&set);
	}
}

static void
add_jam(struct row *row, const struct named_jobs *named, const struct jam *jam)
{
	struct jam_jobs jobs = jobs_of_jam(named, jam);

	row_jobs(row, &jobs.root);
	if (jam->is_traced)
		row_jobs(row, &jobs.held);
	else
		row_unknown(row);
	job_set_add_ports(&jobs.root, &jam->held_hosts);
	row_jobs(row, &jobs.root);
	free_jam_jobs(&jobs);
}

void
row_finding_jobs(struct row *row, const struct named_jobs *named, const struct finding *finding)
{
	if (finding->jam) {
		add_jam(row, named, finding->jam);
		return;
	}
	row_absent(row);
	row_absent(row);
	if (!row_wants_next(row)) {
		row_absent(row);
		return;
	}

	struct job_set set = jobs_at_ends(named, finding);

	row_jobs(row, &set);
	job_set_free(&set);
}

static bool
report_jam(struct report *report, const struct named_jobs *named, const struct finding *finding)
{
	struct jam_jobs jobs = jobs_of_jam(named, finding->jam);
	bool sets_jobs_against_others = jobs.root.jobs.count && jobs.others.count;
	struct text line = { 0 };

	if (sets_jobs_against_others) {
		text_add(&line, "A jam at ");
		add_job_names(&line, &jobs.root.jobs, MOST_JOBS_IN_HEADLINE);
		text_add(&line, finding->jam->hosts_are_guessed ? " may hold up " : " holds up ");
		add_job_names(&line, &jobs.others, MOST_JOBS_IN_HEADLINE);
		report_line(report, severity_tone(finding->severity), "%s: it %s at %s.", line.data,
			    finding->jam->root_is_guessed ? "may start" : "starts", finding->place);
	}
	text_free(&line);
	free_jam_jobs(&jobs);
	return sets_jobs_against_others;
}

void
report_jobs_in_jams(struct report *report, const struct named_jobs *named,
		    const struct findings *findings)
{
	size_t told = 0, tried = 0;

	vec_each (finding, &findings->list) {
		if (told == MOST_JAMS_TOLD || tried == MOST_JAMS_TRIED)
			return;
		if (!(*finding)->jam || (*finding)->is_known)
			continue;
		tried++;
		if (report_jam(report, named, *finding))
			told++;
	}
}
