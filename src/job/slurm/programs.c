#include "job/slurm/programs.h"

#include <sys/random.h>
#include <time.h>

#include "base/subprocess.h"

enum { TIMEOUT_S = 10, SEPARATOR_LETTERS = 12 };

#define SACCT_FIELDS "JobID,JobIDRaw,User,State,Start,End,NodeList,JobName"
/* All users, no steps, every run of a requeued job, no heading, and no padding. */
#define SACCT_COMMAND "sacct", "-a", "-X", "-D", "-n", "-P", "-o", SACCT_FIELDS

struct separator {
	char text[SEPARATOR_LETTERS + sizeof "||"];
};

/* A job's name may hold line breaks. With a separator that nobody knows, it cannot forge a job. */
static bool
make_separator(struct separator *separator, struct error *err)
{
	uint8_t bytes[SEPARATOR_LETTERS];
	char letters[SEPARATOR_LETTERS + 1] = "";

	if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
		return fail(err, ERROR_SYSTEM, "the system gives no random bytes");
	for (size_t i = 0; i < SEPARATOR_LETTERS; i++)
		letters[i] = (char)('a' + bytes[i] % 26);
	snprintf(separator->text, sizeof separator->text, "|%s|", letters);
	return true;
}

/* SQUEUE_USERS, SQUEUE_PARTITION and their kin are filters, which would hide jobs. */
static bool
run(const char *const *argv, FILE *out, struct error *err)
{
	/* In UTC no hour comes twice. */
	static const char *const settings[] = { "SLURM_TIME_FORMAT=%s", "TZ=UTC", NULL };
	struct text listing = { 0 };
	bool ok = subprocess_read(argv, "SQUEUE_", settings, TIMEOUT_S, &listing, err);

	fputs(text_string(&listing), out);
	text_free(&listing);
	return ok;
}

bool
squeue_list(void *context, FILE *out, struct error *err)
{
	/* squeue's own end of a job is only its time limit. */
	static const char *const fields[] = { "%i", "%A", "%u", "%T", "%S", "Unknown", "%N", "%j" };
	const char *id = context;
	struct separator separator;
	struct text format = { 0 };

	if (!make_separator(&separator, err))
		return false;
	for (size_t i = 0; i < COUNT(fields); i++) {
		text_separate(&format, separator.text);
		text_add(&format, fields[i]);
	}

	const char *argv[] = { "squeue",	  "-h", "-a", "-t", "R", "-o", format.data,
			       *id ? "-j" : NULL, id,	NULL };
	bool ok = run(argv, out, err);

	text_free(&format);
	return ok;
}

/* `choice` has two words or four, and is filled up with NULL. */
static bool
run_sacct(const char *const choice[4], FILE *out, struct error *err)
{
	struct separator separator;
	char option[sizeof "--delimiter=" + sizeof separator];

	if (!make_separator(&separator, err))
		return false;
	snprintf(option, sizeof option, "--delimiter=%s", separator.text);

	const char *argv[] = { SACCT_COMMAND, option,	 choice[0], choice[1],
			       choice[2],     choice[3], NULL };

	return run(argv, out, err);
}

bool
sacct_list(void *id, FILE *out, struct error *err)
{
	return run_sacct((const char *[4]){ "-j", id }, out, err);
}

bool
sacct_list_period(void *words, FILE *out, struct error *err)
{
	char *from = xstrdup(words), *until = from;

	strsep(&until, " ");

	bool ok = run_sacct((const char *[4]){ "-S", from, "-E", until }, out, err);

	free(from);
	return ok;
}

static void
add_time(struct text *words, int64_t time_us)
{
	time_t seconds = (time_t)(time_us / SECOND);
	struct tm parts = { 0 };
	char word[40] = "now";

	if (time_us != STILL_RUNS && gmtime_r(&seconds, &parts))
		strftime(word, sizeof word, "%Y-%m-%dT%H:%M:%S", &parts);
	text_separate(words, " ");
	text_add(words, word);
}

void
sacct_period_words(struct period period, struct text *words)
{
	add_time(words, period.from_us);
	add_time(words, period.until_us);
}
