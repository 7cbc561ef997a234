#include "diagnose/missing_hosts.h"

#include <ctype.h>
#include <string.h>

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

/* A name with one zero for each number. */
static void
set_form(struct text *form, const char *name)
{
	text_clear(form);
	for (const char *at = name; *at; at++) {
		if (!isdigit((unsigned char)*at))
			text_add_char(form, *at);
		else if (!isdigit((unsigned char)at[1]))
			text_add_char(form, '0');
	}
}

/* Each with its domain, and without. */
static void
add_forms_of_hosts(struct word_set *forms, const struct fabric *fabric)
{
	struct text form = { 0 };

	vec_each (node, &fabric->nodes) {
		if (!(*node)->host || (*node)->type != NODE_CA)
			continue;
		set_form(&form, (*node)->host);
		word_set_add(forms, text_string(&form), form.length);
		word_set_add(forms, text_string(&form), strcspn(text_string(&form), "."));
	}
	text_free(&form);
}

/*
 * A typed name may be a switch's, or a typo. This sets `found` in those that differ from a host's
 * name in its numbers at most.
 */
static void
mark_names_like_hosts(struct word_set *missing, const struct fabric *fabric,
		      const struct fabric *baseline)
{
	struct word_set forms = { 0 };
	struct text form = { 0 };

	add_forms_of_hosts(&forms, fabric);
	if (baseline)
		add_forms_of_hosts(&forms, baseline);
	vec_each (word, &missing->words) {
		set_form(&form, (*word)->text);
		if (word_set_find(&forms, text_string(&form), form.length))
			(*word)->found = true;
	}
	text_free(&form);
	word_set_free(&forms);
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
		mark_names_like_hosts(&missing, fabric, baseline);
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
