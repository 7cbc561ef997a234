#include "diagnose/missing_hosts.h"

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

static void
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
}

void
findings_add_missing_hosts(struct findings *findings, struct fabric *fabric, const char *scope,
			   const char *filter)
{
	struct word_set missing = { 0 };

	collect(&missing, fabric, scope);
	collect(&missing, fabric, filter);

	size_t count = missing.words.count, unnamed = count ? count_unnamed_adapters(fabric) : 0;

	for (size_t i = 0; i < MIN(count, MOST_HOSTS_NAMED); i++)
		report(findings, missing.words.items[i]->text, unnamed);
	if (count > MOST_HOSTS_NAMED)
		report(findings,
		       arena_printf(&findings->arena, "%s more hosts",
				    format_count(count - MOST_HOSTS_NAMED).text),
		       unnamed);
	word_set_free(&missing);
}
