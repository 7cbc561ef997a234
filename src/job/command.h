/* Commands: one table serves batch use, the prompt, help and completion. */
#pragma once

#include "base/background.h"
#include "fabric/target.h"
#include "job/session.h"
#include "live/ask.h"
#include "print/report.h"

/*
 * A command never waits. Its run() is called again and again, each time with an empty report and a
 * fresh tally in job->need, until it is done. The explorer shows the report of every call.
 */
enum run {
	RUN_DONE,
	RUN_WAITING, /* for replies, or until job->wake_at_us */
	RUN_BUSY,    /* it has done a slice of some milliseconds, and has more to do */
	RUN_FAILED,  /* job->err says why */
};

enum requirement {
	NEEDS_NOTHING,	/* it may still call job_await_topology() */
	NEEDS_FABRIC,	/* opened, but perhaps not discovered: job_target() sees to that */
	NEEDS_TOPOLOGY, /* run() is first called once discovery has ended */
};

/* What Tab offers for an argument or an option's value. */
enum completion { COMPLETE_NOTHING, COMPLETE_TARGET, COMPLETE_FILE, COMPLETE_WORDS };

struct argument {
	enum completion completion;
	const char *(*word)(size_t index); /* for COMPLETE_WORDS; NULL after the last */
};

struct command_option {
	const char *name;  /* the long form; two commands that share one must agree on the rest */
	char letter;	   /* or 0 */
	const char *value; /* "S", for the usage; NULL if it takes none */
	const char *help;
	struct argument argument;
};

/* Where the explorer shows the answer. */
enum own_view { VIEW_PAGE, VIEW_TOP, VIEW_CHANGES, VIEW_DECODE, VIEW_MESSAGE, VIEW_HELP };

struct job;

struct command {
	const char *name;
	const char *usage;	   /* of the arguments: "TARGET [PORT]" */
	const char *summary;	   /* one short line */
	const char *details;	   /* for `help COMMAND`; may be NULL */
	const char *diags_command; /* the infiniband-diags command nearest to it; may be NULL */
	int least_arguments, most_arguments; /* the most is -1 for any number */
	const char *if_too_many;	     /* advice on a likely surplus argument; may be NULL */
	struct argument arguments[4];
	const struct command_option *options; /* ends with a NULL name; may be NULL */
	enum requirement needs;
	bool needs_only_targets; /* so a path to each may replace discovery: see job/targets.h */
	bool live;	      /* the explorer runs it again every interval, with its state kept */
	bool takes_filter;    /* its one argument is a FILTER, which the explorer's `/` sets */
	bool follows_scope;   /* its answer depends on --scope, so it is made again for another */
	bool writes_file;     /* so it goes on to its end when its page is left */
	bool replaces_file;   /* its first argument; in the explorer only after "!" */
	bool of_one_port;     /* marks on its rows would all be the same */
	bool stops_on_signal; /* in batch use, a signal sets job->must_stop rather than kill it */
	enum own_view view;
	enum run (*run)(struct job *job);
};

struct given_option {
	const char *name, *value; /* the value is "" for an option that takes none */
};

/* A command line, parsed. All zeroes is empty. */
struct invocation {
	const struct command *command;
	VEC(const char *) arguments;
	VEC(struct given_option) options;
	struct arena arena;
};

void invocation_free(struct invocation *call);
const char *invocation_option(const struct invocation *call, const char *name); /* or NULL */

/* The state of job_add_generated(). */
struct generated {
	void (*write)(void *job, FILE *out);
	const char *beginning; /* in the job's arena; NULL until it is made */
};

struct job {
	struct session *session;
	struct fabric *fabric; /* NULL if none is open, which only NEEDS_NOTHING can meet */
	struct invocation call;

	/* Set by whoever runs the job. */
	struct text input; /* what was pasted, in the explorer; it stands in for standard input */
	const struct findings *findings; /* those that the explorer shows, for the first step */
	bool searches; /* the explorer's `/` set its FILTER, which then finds any part of a name */
	bool must_stop;

	/* Set by run(), since they depend on its arguments. */
	bool reads_once;  /* though the command is live, the watch does not renew this answer */
	bool is_timeless; /* the answer is not about the moment that a recording shows */
	bool omits_scope_note; /* it is about one target, or itself names the scope's missing hosts
				*/
	const char *written;   /* what it says once its file is written; this outlasts a refresh */

	/* What a step comes to. */
	struct need need;
	struct report report;
	struct error err;
	int64_t wake_at_us;	   /* set it before RUN_WAITING, to wait for a time as well */
	char progress[96];	   /* "auditing, 120 of 666 switches"; else the tally is shown */
	const char *diags_command; /* the command's, with these very arguments if run() sets it */

	void *state;	    /* the command's own, kept between calls, and dropped by a refresh */
	struct arena arena; /* for what the state points to; dropped with it */
	void (*free_state)(void *state); /* NULL for free() */
	struct background background;	 /* of job_await_background(); stopped with the state */
	struct generated generated;
	struct answer_hosts *answer_hosts; /* for --hostlist, of the answer so far; or NULL */
	struct named_jobs *named_jobs;	   /* of Slurm, for this step's report; or NULL */
	struct job_span *span;		   /* NULL unless a job:ID was given in batch use */
};

/* Takes over `call`. */
struct job *job_new(struct session *session, struct invocation *call);
enum run job_step(struct job *job);
void job_refresh(struct job *job);     /* the next step reads everything again */
void job_begin_again(struct job *job); /* the same, but what has been read will do */
void job_free(struct job *job);
/* What an unfinished job is doing, in a few words. */
void job_describe_progress(const struct job *job, struct text *out);

void job_describe_diags_command(const struct job *job, struct text *out); /* if it has one */

/* For run(). */
const char *job_argument(const struct job *job, size_t index);	 /* or NULL */
const char *job_option(const struct job *job, const char *name); /* NULL if not given */
/* The job's state, zeroed at first. */
void *job_state(struct job *job, size_t size, void (*free_state)(void *state));

/* Whether the session's watch keeps counters and states current, so that run() need not. */
static inline bool
job_is_watched(const struct job *job)
{
	return job->session->watch.fabric;
}

/* The same, and not paused: what the watch leaves out may be read again unasked. */
static inline bool
job_is_renewed(const struct job *job)
{
	return job_is_watched(job) && !job->session->watch.paused;
}

/* Opens the fabric and discovers it. Anything but RUN_DONE is for run() to return. */
enum run job_await_topology(struct job *job);
/* The same for a health check, which pays more probes so that no duplicate GUID hides a switch. */
enum run job_await_checked_topology(struct job *job);
/* Resolves TARGET and, unless `port_word` is NULL, PORT. The same goes for what it returns. */
enum run job_target(struct job *job, const char *word, const char *port_word, struct target *out);
/* Resolves a TARGET to its end ports: several, for a host or an adapter with several cables. */
enum run job_end_ports(struct job *job, const char *word, port_list *ports);
/* The same, and adds every port of the node. For a host of several, `target` is left empty. */
enum run job_ports(struct job *job, const char *word, const char *port_word, struct target *target,
		   port_list *ports);
/*
 * Has `work` done in the background, with the job as its context. Call it at every step until it
 * gives RUN_DONE, and with that the `output`, for the caller to free. A later call begins anew.
 */
enum run job_await_background(struct job *job, background_fn *work, const char *doing,
			      struct text *output);
/* The usual end of run(): waits while anything is, and else notes what did not reply. */
enum run job_conclude(struct job *job);

#define job_fail(job, ...) (error_set(&(job)->err, __VA_ARGS__), RUN_FAILED)

/* Copies a vector's items into the report, for a table's context, and frees the originals. */
#define report_keep(report, vec) \
	report_keep_items((report), (vec)->items, (vec)->count * sizeof *(vec)->items)
#define ROWS_KEPT(report, vec) .row_count = (vec)->count, .context = report_keep((report), (vec))
void *report_keep_items(struct report *report, void *items, size_t size);
