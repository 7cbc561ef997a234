#include "diagnose/missing_hosts.h"

#include <ctype.h>
#include <string.h>

#include "base/text_map.h"
#include "base/units.h"
#include "fabric/name_match.h"

/* Past this, the list is more likely a slip than an outage, and one finding does for the rest. */
enum { MOST_HOSTS_NAMED = 2000 };

static void
collect(struct word_set *missing, struct fabric *fabric, const char *words)
{
	struct error unused; /* the words were good when the scope was made from them */
	struct filter *filter = words ? filter_new(fabric, words, &unused) : NULL;

	if (filter)
		filter_list_missing(filter, missing);
	filter_free(filter);
}

/* Sets `found` in the names that Slurm gave, as the hosts of a job. */
static void
mark_hosts_of_jobs(struct word_set *missing, struct fabric *fabric, const char *words)
{
	struct word_set ids = { 0 }, of_jobs = { 0 };

	filter_list_jobs(words, &ids);
	vec_each (id, &ids.words)
		collect(&of_jobs, fabric, arena_printf(&ids.arena, "job:%s", (*id)->text));
	vec_each (host, &of_jobs.words)
		word_set_add(missing, (*host)->text, strlen((*host)->text))->found = true;
	word_set_free(&of_jobs);
	word_set_free(&ids);
}

/* The lowest and highest of the hosts whose names differ only in their digits. */
struct span {
	const char *first, *last;
};

/* A name without its domain, and with a zero for each digit. */
static const char *
form_of(struct arena *arena, const char *name)
{
	char *form = arena_prefix(arena, name, strcspn(name, "."));

	for (char *at = form; *at; at++)
		if (isdigit((unsigned char)*at))
			*at = '0';
	return form;
}

static void
add_spans(struct text_map *spans, const struct fabric *fabric)
{
	vec_each (node, &fabric->nodes) {
		const char *host = (*node)->host;

		if (!host || (*node)->type != NODE_CA)
			continue;

		const char *form = form_of(&spans->arena, host);
		struct span *span = text_map_get(spans, form, strlen(form));

		if (!span)
			text_map_put(spans, form, strlen(form),
				     arena_copy(&spans->arena, &(struct span){ host, host },
						sizeof *span));
		else if (strcmp(host, span->first) < 0)
			span->first = host;
		else if (strcmp(host, span->last) > 0)
			span->last = host;
	}
}

/*
 * A typed name may be a switch's, or a typo. This sets `found` in those that a host had, and in
 * those that fill a gap in the hosts' numbers.
 */
static void
mark_hosts_in_series(struct word_set *missing, const struct fabric *fabric,
		     const struct fabric *baseline)
{
	struct text_map spans = { 0 };

	add_spans(&spans, fabric);
	if (baseline)
		add_spans(&spans, baseline);
	vec_each (word, &missing->words) {
		const char *name = (*word)->text, *form = form_of(&spans.arena, name);
		size_t length = strlen(form);
		const struct span *span = text_map_get(&spans, form, length);

		if (span && strncmp(span->first, name, length) <= 0 &&
		    strncmp(name, span->last, length) <= 0)
			(*word)->found = true;
	}
	text_map_free(&spans);
}

static struct finding *
report(struct findings *findings, const char *place, size_t unnamed)
{
	struct finding *finding =
		finding_add(findings, FINDING_MISSING_HOST, SEVERITY_WARNING, "not on the fabric");

	finding->place = arena_printf(&findings->arena, "%.100s", place);
	finding->key = hash_name(place, SIZE_MAX);
	if (unnamed)
		finding_explain(findings, finding,
				"%s adapter%s no host's name, and may belong to it.",
				format_count(unnamed).text, unnamed == 1 ? " has" : "s have");
	return finding;
}

void
findings_add_missing_hosts(struct findings *findings, struct fabric *fabric,
			   const struct fabric *baseline, const char *scope, const char *filter)
{
	struct word_set missing = { 0 };

	collect(&missing, fabric, scope);
	collect(&missing, fabric, filter);
	if (missing.words.count) {
		mark_hosts_of_jobs(&missing, fabric, scope);
		mark_hosts_of_jobs(&missing, fabric, filter);
		mark_hosts_in_series(&missing, fabric, baseline);
	}

	size_t count = missing.words.count, unnamed = count ? count_unnamed_adapters(fabric) : 0;

	for (size_t i = 0; i < MIN(count, MOST_HOSTS_NAMED); i++) {
		const struct word *word = missing.words.items[i];

		report(findings, word->text, unnamed)->is_of_a_host = word->found;
	}
	if (count > MOST_HOSTS_NAMED)
		report(findings,
		       arena_printf(&findings->arena, "%s more hosts",
				    format_count(count - MOST_HOSTS_NAMED).text),
		       unnamed);
	word_set_free(&missing);
}
