#include "command/diags.h"

#include "base/memory.h"
#include "command/options.h"

static const struct translation {
	const char *theirs, *ours;
	const char *usage; /* of ours, if their arguments are ours too; else NULL */
} translations[] = {
	{ "smpquery", "show", "ATTRIBUTE TARGET [PORT]" },
	{ "perfquery", "show counters", "TARGET [PORT]" },
	{ "ibroute", "show lft", "TARGET" },
	{ "ibtracert", "route", "FROM TO" },
	{ "ibportstate", "show portinfo", "TARGET PORT" },
	{ "ibaddr", "show portinfo", "TARGET" },
	{ "ibstat", "show portinfo 0", NULL },
	{ "ibstatus", "show portinfo 0", NULL },
	{ "ibnodes", "nodes", NULL },
	{ "ibhosts", "nodes", NULL },
	{ "ibswitches", "nodes", NULL },
	{ "ibrouters", "nodes", NULL },
	{ "iblinkinfo", "links", NULL },
	{ "ibnetdiscover", "export ibnetdiscover", NULL },
	{ "ibqueryerrors", "problems", NULL },
	{ "ibdiagnet", "problems", NULL },
	{ "sminfo", "managers", NULL },
	{ "saquery", "sa RECORD", NULL },
	{ "dump_fts", "routes", NULL },
	{ "dump_lfts", "routes", NULL },
	{ "smpdump", "show ATTRIBUTE TARGET", NULL },
	{ "mlxlink", "cables TARGET PORT", NULL },
};

/* As many as the usage has words. Their options go, with the values of the common ones. */
static size_t
add_arguments(struct text *line, const char *usage, const char *const *words, size_t count)
{
	size_t added = 0, most = 1;

	for (; *usage; usage++)
		most += *usage == ' ';
	for (size_t i = 0; i < count && added < most; i++) {
		if (words[i][0] == '-') {
			i += words[i][1] && !words[i][2] && strchr("CPtysz", words[i][1]);
			continue;
		}
		text_add_char(line, ' ');
		quote_word(line, words[i]);
		added++;
	}
	return added;
}

bool
refuse_diags_command(const char *const *words, size_t count, struct error *err)
{
	const struct translation *found = NULL;
	struct text line = { 0 };

	for (size_t i = 0; count && i < COUNT(translations); i++)
		if (!strcmp(words[0], translations[i].theirs))
			found = &translations[i];
	if (!found)
		return true;
	text_add(&line, found->ours);
	if (found->usage && !add_arguments(&line, found->usage, words + 1, count - 1))
		text_printf(&line, " %s", found->usage);
	error_set(err, ERROR_INPUT, "for %s, use `%.400s`%s", found->theirs, line.data,
		  strcmp(found->theirs, "ibportstate") ? "" : "; ibscope only reads");
	text_free(&line);
	return false;
}
