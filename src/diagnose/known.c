/* A line is: ID [severity=WORD] [KIND=WEIGHT...] [places=SPOT,...] [until=TIME] [reason=]TEXT */
#include "diagnose/known.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <strings.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/moment.h"
#include "base/parse.h"
#include "base/plain_text.h"
#include "base/replacement.h"
#include "print/escape.h"

#define BLANKS " \t"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define REASON_KEY "reason="
#define ROUNDING 1.0001	    /* a weight is written with six digits */
#define COUNTER_TOLERANCE 2 /* counters creep up, so they are worse only once they have doubled */

enum { LARGEST_FILE = 16 << 20, SPOT_DIGITS = 8 };

struct entry {
	enum severity severity; /* the worst that it covers */
	bool has_kinds;		/* without them, it covers whatever is found under the ID */
	bool kinds[FINDING_KIND_COUNT];
	float weights[FINDING_KIND_COUNT];
	const char *places; /* spots in hex, between commas; NULL to cover any under the ID */
	int64_t until_us;
	const char *reason;
};

/* The ID that the text starts with, as a word of its own or before a colon; else -1. */
static int64_t
leading_id(const char *text)
{
	int64_t id = 0;

	for (size_t i = 0; i < FINDING_ID_DIGITS; i++) {
		int digit = hex_value(text[i]);

		if (digit < 0)
			return -1;
		id = id * 16 + digit;
	}
	return strchr(BLANKS ":\n", text[FINDING_ID_DIGITS]) ? id : -1;
}

static const char *
read_weight(struct entry *entry, enum finding_kind kind, const char *value)
{
	char *end;

	entry->weights[kind] = strtof(value, &end);
	entry->kinds[kind] = entry->has_kinds = true;
	return end == value || *end || isnan(entry->weights[kind]) ? "a kind takes a number" : NULL;
}

static const char *
read_places(struct entry *entry, const char *value)
{
	entry->places = value;
	do {
		if (strspn(value, HEX_DIGITS) != SPOT_DIGITS)
			return "places= takes groups of 8 hex digits, between commas";
		value += SPOT_DIGITS;
	} while (*value++ == ',');
	return value[-1] ? "places= takes only commas between its groups" : NULL;
}

static const char *
read_setting(struct entry *entry, const char *key, const char *value)
{
	struct error unused;

	if (!strcasecmp(key, "until")) {
		if (!parse_date_time(value, &entry->until_us, &unused))
			return "until= takes a time such as 2026-03-01 or 2026-03-01T03:00";
		return NULL;
	}
	if (!strcasecmp(key, "places"))
		return read_places(entry, value);
	if (!strcasecmp(key, "severity")) {
		for (entry->severity = 0; entry->severity < SEVERITY_COUNT; entry->severity++)
			if (!strcasecmp(value, severity_word(entry->severity)))
				return NULL;
		return "severity= takes error, warning or note";
	}
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (!strcasecmp(key, finding_words[kind].name))
			return read_weight(entry, kind, value);
	return "only severity, places, until, reason and the kinds of finding may stand before an "
	       "=";
}

static const char *
read_line(void *context, char *line)
{
	struct known *known = context;
	struct entry entry = { .severity = SEVERITY_ERROR };
	int64_t id = leading_id(line);

	if (id < 0)
		return "it does not start with the 8 hex digits of a finding's ID";
	line += FINDING_ID_DIGITS;
	line += strspn(line, BLANKS ":");
	while (strncasecmp(line, REASON_KEY, strlen(REASON_KEY))) {
		char *equals = line + strcspn(line, BLANKS "=");

		if (*equals != '=')
			break;

		char *end = equals + strcspn(equals, BLANKS), *next = end + strspn(end, BLANKS);

		*equals = *end = '\0';

		const char *fault = read_setting(&entry, line, equals + 1);

		if (fault)
			return fault;
		line = next;
	}
	if (!strncasecmp(line, REASON_KEY, strlen(REASON_KEY)))
		line += strlen(REASON_KEY);
	if (entry.places)
		entry.places = arena_string(&known->arena, entry.places);
	entry.reason = arena_string(&known->arena, *line ? line : "no reason given");
	map_put(&known->by_id, (uint64_t)id, arena_copy(&known->arena, &entry, sizeof entry));
	return NULL;
}

void
known_free(struct known *known)
{
	map_free(&known->by_id);
	complaints_free(&known->complaints);
	arena_free(&known->arena);
	*known = (struct known){ .path = known->path, .revision = known->revision };
}

static bool
is_unchanged(const struct stat *then, const struct stat *now)
{
	return then->st_ino == now->st_ino && then->st_size == now->st_size &&
	       then->st_mtim.tv_sec == now->st_mtim.tv_sec &&
	       then->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

void
known_refresh(struct known *known)
{
	if (!known->path) {
		known->revision = MAX(known->revision, 1);
		return;
	}

	struct complaints *complaints = &known->complaints;
	struct stat about = { 0 };
	bool is_absent = stat(known->path, &about) && errno == ENOENT;
	struct error err;

	/* A pipe can be read only once. */
	if (known->revision && (S_ISFIFO(about.st_mode) || is_unchanged(&known->as_read, &about)))
		return;
	known_free(known);
	known->as_read = about;
	known->revision++;
	if (!is_absent && !site_file_read(known->path, read_line, known, complaints, &err))
		vec_push(&complaints->list, arena_string(&complaints->arena, err.message));
}

/* Errors come in bursts, and a count that has stopped rising is no new fault. */
static enum finding_kind
covering_kind(const struct entry *entry, enum finding_kind kind)
{
	if (entry->kinds[kind])
		return kind;
	if (kind == FINDING_ERRORS_HIGH || kind == FINDING_ERRORS_SATURATED)
		return FINDING_ERRORS_RISING;
	return kind == FINDING_DISCARDS_HIGH ? FINDING_DISCARDS : kind;
}

static bool
is_worse(const struct finding *finding, const struct entry *entry)
{
	if (finding->severity < entry->severity)
		return true;
	for (enum finding_kind kind = 0; entry->has_kinds && kind < FINDING_KIND_COUNT; kind++) {
		double tolerance = finding_words[kind].in_counters ? COUNTER_TOLERANCE : ROUNDING;
		enum finding_kind listed = covering_kind(entry, kind);
		double then = entry->weights[listed];

		if (finding->kinds[kind] &&
		    (!entry->kinds[listed] ||
		     finding->weights[kind] - then > fabs(then) * (tolerance - 1)))
			return true;
	}
	return false;
}

static bool
lies_elsewhere(const struct finding *finding, const struct entry *entry)
{
	struct map covered = { 0 };
	bool is_new = false;

	if (!entry->places)
		return false;
	for (const char *at = entry->places; *at; at += strspn(at, ",")) {
		map_put(&covered, strtoul(at, NULL, 16), &covered);
		at += SPOT_DIGITS;
	}
	vec_each (spot, &finding->spots)
		is_new |= !map_get(&covered, *spot);
	map_free(&covered);
	return is_new;
}

static void
mark(struct findings *findings, struct finding *finding, const struct entry *entry, int64_t now_us)
{
	struct text remark = { 0 };

	if (entry->until_us && entry->until_us <= now_us) {
		text_printf(&remark, "Its acknowledgement expired at %s",
			    format_date(entry->until_us).text);
	} else if (is_worse(finding, entry)) {
		text_add(&remark, "It has got worse since it was acknowledged");
	} else if (lies_elsewhere(finding, entry)) {
		text_add(&remark, "What was acknowledged here was at another place");
	} else {
		finding->is_known = true;
		text_add(&remark, "Acknowledged");
		if (entry->until_us)
			text_printf(&remark, " until %s", format_date(entry->until_us).text);
	}
	text_printf(&remark, " (%s).", entry->reason);
	finding->known_reason = arena_string(&findings->arena, entry->reason);
	finding->known_remark = arena_take(&findings->arena, &remark);
	finding->known_until_us = entry->until_us;
}

static const struct entry *
entry_of(const struct known *known, const struct finding *finding)
{
	const struct entry *entry = map_get(&known->by_id, (uint64_t)leading_id(finding->id));

	if (entry || !finding->cause)
		return entry;
	entry = entry_of(known, finding->cause);
	return entry && !entry->has_kinds ? entry : NULL;
}

void
known_apply(const struct known *known, struct findings *findings, int64_t now_us)
{
	vec_each (each, &findings->list) {
		struct finding *finding = *each;
		const struct entry *entry = entry_of(known, finding);

		finding->is_known = false;
		finding->known_reason = finding->known_remark = NULL;
		finding->known_until_us = 0;
		if (entry)
			mark(findings, finding, entry, now_us);
	}
	vec_each (each, &findings->list) {
		struct finding *cause = (*each)->cause;

		if (!cause || !cause->is_known || (*each)->is_known ||
		    (*each)->severity == SEVERITY_NOTE)
			continue;
		cause->is_known = false;
		cause->known_remark =
			arena_printf(&findings->arena,
				     "It was acknowledged (%s), but not all of its symptoms are.",
				     cause->known_reason);
	}
	findings->known_revision = known->revision;
	findings_arrange(findings);
}

static void
add_places(struct text *out, const struct finding *finding)
{
	struct map written = { 0 };
	const char *before = " places=";

	vec_each (spot, &finding->spots) {
		if (map_get(&written, *spot))
			continue;
		map_put(&written, *spot, &written);
		text_printf(out, "%s%08" PRIx32, before, *spot);
		before = ",";
	}
	map_free(&written);
}

static void
add_entry(struct text *out, const struct finding *finding, const struct acknowledgement *ack)
{
	text_printf(out, "# %s: ", finding->id);
	escape_text(out, finding->message, CHARSET_FILE);
	text_printf(out, "\n%s severity=%s", finding->id, severity_word(finding->severity));
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (finding->kinds[kind])
			text_printf(out, " %s=%g", finding_words[kind].name,
				    (double)finding->weights[kind]);
	add_places(out, finding);
	if (ack->until_us) {
		time_t seconds = (time_t)(ack->until_us / SECOND);
		char date[32];

		strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&seconds));
		text_printf(out, " until=%s", date);
	}
	text_add(out, " " REASON_KEY);
	escape_text(out, ack->reason, CHARSET_FILE);
	text_add_char(out, '\n');
}

/* The comment that add_entry() wrote goes with its line. */
static void
add_other_lines(struct text *out, const char *old, const struct acknowledgement *ack)
{
	struct map replaced = { 0 };

	vec_each (finding, &ack->findings)
		map_put(&replaced, (uint64_t)leading_id((*finding)->id), &replaced);
	for (size_t length; *old; old += length + (old[length] == '\n')) {
		const char *words = old + strspn(old, BLANKS);

		length = strcspn(old, "\n");
		if (!strncmp(words, "# ", 2) && leading_id(words + 2) >= 0 &&
		    words[2 + FINDING_ID_DIGITS] == ':')
			words += 2;
		if (map_get(&replaced, (uint64_t)leading_id(words)))
			continue;
		text_add_bytes(out, old, length);
		text_add_char(out, '\n');
	}
	map_free(&replaced);
}

/* So that a slip such as --known for --baseline spoils no other kind of file. */
static bool
is_list_of_findings(struct text *contents)
{
	struct error unused;
	bool has_other_lines = false;

	if (!text_make_plain(contents, "", &unused) ||
	    strlen(text_string(contents)) < contents->length)
		return false;
	for (const char *line = text_string(contents); *(line += strspn(line, BLANKS "\n"));
	     line += strcspn(line, "\n")) {
		if (leading_id(line) >= 0)
			return true;
		has_other_lines |= *line != '#';
	}
	return !has_other_lines;
}

const struct file_kind known_file_kind = { "list of known findings", is_list_of_findings, true };

static bool
rewrite(const char *path, const struct acknowledgement *ack, struct error *err)
{
	struct text old = { 0 }, fresh = { 0 };
	struct replacement file;
	bool ok = access(path, F_OK) ||
		  (file_read(path, LARGEST_FILE, &old, err) && text_make_plain(&old, path, err));

	if (!old.length)
		text_add(&fresh, "# Findings that ibscope does not count until they expire or get "
				 "worse.\n# Delete a line to make its finding count again.\n");
	add_other_lines(&fresh, text_string(&old), ack);
	vec_each (finding, &ack->findings)
		add_entry(&fresh, *finding, ack);
	if (ok && fresh.length > LARGEST_FILE)
		ok = fail(err, ERROR_INPUT, "%s would pass the limit of %d MiB", path,
			  LARGEST_FILE >> 20);
	if (ok && (ok = replacement_open(&file, path, err))) {
		fputs(text_string(&fresh), file.stream);
		ok = replacement_commit(&file, err);
	}
	text_free(&old);
	text_free(&fresh);
	return ok;
}

void
known_add_in_memory(struct known *known, const struct acknowledgement *ack)
{
	struct text lines = { 0 };

	vec_each (finding, &ack->findings)
		add_entry(&lines, *finding, ack);
	/* Comments are no entries, so they are passed over. */
	for (char *rest = lines.data; rest;)
		read_line(known, strsep(&rest, "\n"));
	known->revision++;
	text_free(&lines);
}

bool
known_add(const char *path, const struct acknowledgement *ack, struct error *err)
{
	char *copy = xstrdup(path);
	/* The file is replaced, so it is its folder that keeps two writers apart. */
	int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0)
		flock(folder, LOCK_EX);

	bool ok = rewrite(path, ack, err);

	if (folder >= 0)
		close(folder);
	free(copy);
	return ok;
}
