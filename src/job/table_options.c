#include "job/table_options.h"

#include "base/parse.h"

const struct command_option table_options[] = {
	{ "where", .value = "EXPR", .help = "keep only rows such as 'speed<NDR and name~leaf'" },
	{ "sort", .value = "COLUMN", .help = "numbers largest first, text from A to Z" },
	{ "reverse", .help = "the other way round" },
	{ "limit", .value = "N", .help = "only the first N rows" },
	{ "all", .help = "every row, where plain text would fold them" },
	{ "hostlist", .help = "only their hosts, as one list for Slurm" },
	{ 0 },
};

/* Several --where options must all hold, since to drop one would widen the answer in silence. */
static bool
read_where(const struct invocation *call, struct expression *where, struct error *err)
{
	struct text joined = { 0 };
	bool ok = true;

	vec_each (given, &call->options) {
		if (!ok || strcmp(given->name, "where"))
			continue;

		bool is_first = !where->top;

		expression_free(where);
		ok = expression_parse(where, given->value, err);
		text_separate(&joined, " and ");
		text_printf(&joined, "(%s)", given->value);
		if (ok && !is_first) {
			expression_free(where);
			ok = expression_parse(where, joined.data, err);
		}
	}
	text_free(&joined);
	return ok || fail(err, ERROR_INPUT, "--where: %s", err->message);
}

bool
table_options_read_for_rows(const struct invocation *call, struct table_query *query,
			    struct error *err)
{
	const char *sort = invocation_option(call, "sort"),
		   *limit = invocation_option(call, "limit");
	uint64_t most_rows = 0;

	if (limit && (!parse_number(limit, UINT32_MAX, &most_rows) || !most_rows))
		return fail(err, ERROR_INPUT, "--limit takes a number from 1 up, not \"%.40s\"",
			    limit);
	query->limit = most_rows;
	query->sort = sort ? xstrdup(sort) : NULL;
	query->reverse = invocation_option(call, "reverse");
	return read_where(call, &query->where, err);
}

bool
table_options_read(const struct invocation *call, struct table_query *query, struct error *err)
{
	bool ok = table_options_read_for_rows(call, query, err);

	if (invocation_option(call, "hostlist")) {
		table_query_free(query);
		*query = table_query_for_every_row;
	}
	return ok;
}
